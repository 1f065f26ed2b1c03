"""read_table: a file of any supported kind to a Table."""

import os
import re
from dataclasses import replace
from typing import Any, BinaryIO

import pandas as pd

from regcore.limits import LIMITS
from regcore.notices import Notice, RegcoreError, Severity
from regcore.tables.categories import as_strings
from regcore.tables.cells import Grid, check_size
from regcore.tables.columns import type_columns
from regcore.tables.delimited import read_delimited, split_lines
from regcore.tables.encoding import to_utf8
from regcore.tables.layout import HEAD_ROWS, find_table, name_columns
from regcore.tables.markup import MARKUP, read_markup
from regcore.tables.options import Reading, ReadOptions
from regcore.tables.table import Table
from regcore.tables.totals import find_totals

Source = str | os.PathLike | bytes | BinaryIO

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[')


def read_table(source: Source, options: ReadOptions | None = None, **overrides: Any) -> Table:
    """Read a path, bytes or a binary file object, whose format is told from its content.

    Keywords override fields of `options`, as in `read_table(path, decimal=",", types={"zip": "category"})`.
    """
    return _read(source, (options or ReadOptions()).replace(**overrides))[0]


def read_cells(source: Source, options: ReadOptions | None = None, **overrides: Any) -> Table:
    """The same rows and columns as read_table gives, with every cell as the text that was typed."""
    return read_both(source, (options or ReadOptions()).replace(**overrides))[1]


def read_both(source: Source, options: ReadOptions) -> tuple[Table, Table]:
    """What read_table and read_cells give, from one reading."""
    table, grid = _read(source, options)
    cells = {name: as_strings(column.text) for name, column in zip(table.frame, grid.columns, strict=True)}
    return table, replace(table, frame=pd.DataFrame(cells, copy=False), notices=grid.notices)


def _read(source: Source, options: ReadOptions) -> tuple[Table, Grid]:
    names, grid, reading = _find_cells(_bytes_of(source), options)
    check_size(len(grid), len(names))
    table = type_columns(names, grid, options, reading)
    totals, notices = find_totals(table.frame, grid)
    grid = grid.without(totals).noting(*notices)
    if totals.any():  # A total can sway a column's type, so the columns are read again without it.
        return type_columns(names, grid, options, reading), grid
    return replace(table, notices=(*table.notices, *notices)), grid


def _find_cells(data: bytes, options: ReadOptions) -> tuple[list[str], Grid, Reading]:
    # Each format's library is imported only for a file of that format.
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200]):
        from regcore.tables.parquet import read_parquet

        return *name_columns(*read_parquet(data)), Reading("parquet")
    if data.startswith(_WORKBOOK):
        from regcore.tables.workbooks import read_workbook

        grid, reading = read_workbook(data, options.sheet)
    else:
        text, encoding = to_utf8(data, options.encoding)
        if not text or text.isspace():
            raise RegcoreError("The file is empty. Export it again, or choose another.")
        if _JSON.match(text):
            raise RegcoreError("This is a JSON file. Save the data as CSV, Excel (xlsx) or Parquet.")
        grid, separator = (
            (read_markup(text), None) if MARKUP.match(text) else read_delimited(text, options.separator)
        )
        reading = Reading("text" if separator else "html", separator=separator, encoding=encoding)
        if not options.encoding and not encoding.startswith("utf") and not text.isascii():
            message = f"The text was read as {encoding}. If letters look wrong, choose another encoding."
            grid = grid.noting(Notice(message, Severity.NOTABLE))
    check_size(len(grid), 1, HEAD_ROWS)
    grid = grid if options.separator else split_lines(grid)
    names, grid, header_row = find_table(grid, options.header_row, reading.separator)
    return names, grid, replace(reading, header_row=header_row)


def _bytes_of(source: Source) -> bytes:
    limit = LIMITS.max_file_mb << 20
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as file:
                return _bytes_of(file)
        except (OSError, UnicodeEncodeError) as error:
            reason = getattr(error, "strerror", None) or "not a valid path"
            raise RegcoreError(
                f"Cannot open {os.fspath(source)[:200]!r}: {reason}. Check the path."
            ) from None
    if isinstance(source, bytes | bytearray | memoryview):
        data, size = source, len(source)
    elif not hasattr(source, "read"):
        raise RegcoreError(f"Give read_table a path, bytes or a binary file, not {type(source).__name__}.")
    elif getattr(source, "seekable", bool)():
        size = source.seek(0, os.SEEK_END)
        source.seek(0)
        data = source.read() if size <= limit else b""
    else:
        data = source.read(limit + 1)
        size = len(data)
    if size > limit:
        raise RegcoreError(
            f"The file is larger than the limit of {LIMITS.max_file_mb:,} MB. Keep only the rows and columns "
            "that you need, or ask the host to raise REGCORE_MAX_FILE_MB."
        )
    if isinstance(data, str):
        raise RegcoreError('The file was opened as text. Open it in binary mode, with "rb".')
    return bytes(data)
