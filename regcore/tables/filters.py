"""Keeping some of a table's rows. A filter is a plain value, so a shared link can carry it."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import Struct

from regcore.notices import Notice, RegcoreError, Severity, counted, named, quoted
from regcore.tables.table import Table


class RowFilter(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, repr_omit_defaults=True):
    """Keeps the rows whose `column` is one of `values`, or else lies from `low` to `high`, both included.

    Bounds are numbers, or days such as "2024-03-01". `exclude` leaves those rows out instead.
    An empty cell matches nothing.
    """

    column: str
    values: tuple[str, ...] = ()
    low: float | str | None = None
    high: float | str | None = None
    exclude: bool = False

    def __post_init__(self) -> None:
        if bool(self.values) == (self.low is not None or self.high is not None):
            raise RegcoreError(f"The filter on {quoted(self.column)} needs either values or a range.")

    def __str__(self) -> str:
        low, high = (f"{end:,.15g}" if isinstance(end, float | int) else end for end in (self.low, self.high))
        if self.values:
            test = f"{'one of ' if len(self.values) > 1 else ''}{named(self.values)}"
        elif low and high:
            test = f"from {low} to {high}"
        else:
            test = f"at least {low}" if low else f"at most {high}"
        return f"{quoted(self.column)} is {'not ' if self.exclude else ''}{test}"


def filter_rows(table: Table, filters: Iterable[RowFilter]) -> Table:
    """The rows that pass every filter, under their spreadsheet row numbers."""
    filters = tuple(filters)
    if not filters:
        return table
    keep = np.logical_and.reduce([_matches(table.frame, rule) != rule.exclude for rule in filters])
    conditions = " and ".join(map(str, filters))
    if not keep.any():
        raise RegcoreError(f"There is no row where {conditions}. Widen or remove a filter.")
    frame = table.frame[keep].reset_index(drop=True)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    notice = Notice(
        f"The filter keeps {keep.sum():,} of {counted(len(keep), 'row')}: those where {conditions}.",
        Severity.NOTABLE,
        rows=table.row_numbers[~keep],
    )
    kept = replace(table, frame=frame, row_numbers=table.row_numbers[keep], notices=(*table.notices, notice))
    return replace(kept, filters=table.filters + filters)


def _matches(frame: pd.DataFrame, rule: RowFilter) -> np.ndarray:
    if rule.column not in frame:
        raise RegcoreError(f"The data has no column {quoted(rule.column)} to filter on. Remove that filter.")
    column = frame[rule.column]
    is_date = pd.api.types.is_datetime64_any_dtype(column)
    is_ordered = is_date or pd.api.types.is_numeric_dtype(column)
    mismatch = RegcoreError(f"The filter where {rule} does not suit that column's type. Remove that filter.")
    if bool(rule.values) == is_ordered:
        raise mismatch
    if rule.values:
        return column.isin(rule.values).to_numpy()
    keep = column.notna()
    for end, within in ((rule.low, "ge"), (rule.high, "le")):
        if end is None:
            continue
        if isinstance(end, str) != is_date or (not isinstance(end, str) and math.isnan(end)):
            raise mismatch
        try:
            keep &= getattr(column.dt.normalize() if is_date else column, within)(end)
        except (TypeError, ValueError):
            raise mismatch from None
    return keep.to_numpy()
