"""Design + Solution to tidy tables: per coefficient, per model and per row."""
