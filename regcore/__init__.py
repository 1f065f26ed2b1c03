"""A regression workbench for spreadsheets."""

from regcore.tables.read import read_table as read_table
