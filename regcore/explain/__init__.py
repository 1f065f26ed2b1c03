"""A Fit in the analyst's terms: effects, curves, the equation and plain sentences."""
