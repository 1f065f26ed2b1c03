"""A regression workbench for spreadsheets."""
