"""How a model does on rows that it has not seen: validation, the choice of a penalty, and comparison."""
