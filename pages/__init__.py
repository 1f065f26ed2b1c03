"""One short script a page: widgets in, regcore calls, figures out."""
