"""Bytes to Table: a typed frame, each row's number in the file, and notices."""

from regcore.tables.table import Table, as_table, is_label

__all__ = ["Table", "as_table", "is_label"]
