"""Rows of totals. A label alone proves nothing (Total is also a company), so the numbers are checked."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regcore.notices import Notice, Severity, in_rows, quoted
from regcore.tables.cells import Grid, flags

_SUM = (
    r"(grand |sub-? ?|sous-|overall )?totaa?l(s|e|es|t|en|aux)?|sum|summe?|summa|suma|somme|soma|\w*summe"
    r"|(ins)?gesamt\w*|ergebnis|razem|celkem|toplam|итого|всего|合計|合计|总计|總計|総計|小計|小计|합계"
)
_OTHER = r"all|overall|average|avg|mean|median|min(imum)?|max(imum)?|count|std\.? ?dev\.?|sd|mittelwert|moyenne|promedio"
_LABEL = rf"(?i)^[\s*]*({_SUM})([\s:(].*)?$|\s({_SUM})[\s:]*$|^\s*({_OTHER})[\s:.]*$"
_PLAIN_LABEL = rf"(?i)^[\s*]*({_SUM})[\s:]*$"
_FOOT_ROWS = 8


def find_totals(frame: pd.DataFrame, grid: Grid) -> tuple[np.ndarray, list[Notice]]:
    """Flag the rows that sum up other rows."""
    totals = np.zeros(len(frame), bool)
    numbers = [frame[name].to_numpy() for name in frame if frame[name].dtype == float]
    if len(frame) < 3 or not numbers:
        return totals, []
    labels = _labelled_rows(frame, grid)
    data = np.ones(len(frame), bool)
    data[list(labels)] = False
    notices = []
    if labels and data.sum() >= 2:
        at = np.array(sorted(labels))
        adds_up = _adds_up(numbers, data, at)
        # A word on many rows is a category, and a few of those rows add up by chance.
        words = pd.Series(adds_up).groupby([labels[row] for row in at.tolist()])
        totals[at] = adds_up & (words.transform("mean") > 0.5)
        at_edge = (at > np.flatnonzero(data)[-1]) & (at >= len(frame) - _FOOT_ROWS) | (at == 0)
        for row in at[at_edge & ~totals[at] & (words.transform("size") == 1)].tolist():
            is_plain = pc.match_substring_regex(labels[row], _PLAIN_LABEL).as_py()
            if _is_summary(frame, numbers, data, row, is_plain) or (
                row and totals[row - 1] and not is_plain and _in_foot(labels[row])
            ):
                totals[row] = True
            elif is_plain:
                message = (
                    f"Row {grid.rows[row]} is labelled {quoted(labels[row])} but does not add up the other rows, "
                    "so it was kept as data."
                )
                notices.append(Notice(message, Severity.NOTABLE, rows=grid.rows[row : row + 1]))
    if data[-1] and _is_bare_total(numbers, data, has_holes=bool(frame.iloc[-1:].isna().to_numpy().any())):
        totals[-1] = True
    if totals.any():
        rows, first = grid.rows[totals], labels.get(int(totals.argmax()))
        label = f", labelled {quoted(first)}{' or the like' if len(rows) > 1 else ''}," if first else ","
        message = f"Left out {in_rows(rows)}{label} as a total or summary of other rows."
        notices.append(Notice(message, Severity.NOTABLE, rows=rows))
    return totals, notices


def _in_foot(label: str) -> bool:
    return pc.match_substring_regex(label, rf"(?i)^({_OTHER})[\s:.]*$").as_py()


def _labelled_rows(frame: pd.DataFrame, grid: Grid) -> dict[int, str]:
    """The rows with a word such as "Total" in one of their first cells, and that cell."""
    labels: dict[int, str] = {}
    for name, column in zip(frame.columns[:4], grid.columns, strict=False):
        values = frame[name]
        if isinstance(values.dtype, pd.CategoricalDtype):
            matches = flags(pc.match_substring_regex(pa.array(values.cat.categories, pa.string()), _LABEL))
            at = np.flatnonzero(np.append(matches, False)[values.cat.codes] if matches.any() else [])
        elif values.dtype.kind in "fM":
            at = np.flatnonzero(values.isna())
            at = at[flags(pc.match_substring_regex(column[at].text, _LABEL))] if len(at) else at
        else:
            at = np.flatnonzero(flags(pc.match_substring_regex(column.text, _LABEL)))
        if 0 < len(at) <= len(frame) / 2:
            labels = dict(zip(at.tolist(), map(str.strip, column[at].text.to_pylist()), strict=True)) | labels
    return labels


def _adds_up(numbers: list[np.ndarray], data: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Whether each row at these positions is the sum of the rows since the last one, or of all rows."""
    previous = np.concatenate([[0], at[:-1]])
    matched, present = np.zeros(len(at)), np.zeros(len(at))
    for values in numbers:
        running = np.cumsum(np.where(data & ~np.isnan(values), values, 0))
        since_start = running[at]
        sums = (since_start - np.where(at == at[0], 0, running[previous]), since_start, running[-1])
        tolerance = 1e-3 * np.abs(values[at])  # Figures saved as displayed are rounded.
        matched += np.logical_or.reduce([np.abs(values[at] - total) < tolerance for total in sums])
        present += np.abs(values[at]) > 0
    return (matched >= 2) | ((matched == 1) & (present <= 3))


def _is_summary(
    frame: pd.DataFrame, numbers: list[np.ndarray], data: np.ndarray, row: int, is_plain: bool
) -> bool:
    """Whether a labelled row at the edge holds means or the like, or totals of more rows than the file has."""
    columns = [
        (values[row], values[data & ~np.isnan(values)]) for values in numbers if not np.isnan(values[row])
    ]
    columns = [(value, others) for value, others in columns if len(others)]
    if not columns:
        return is_plain

    def share(test: object) -> float:
        return float(np.mean([test(value, others) for value, others in columns]))  # type: ignore[operator]

    if any(
        share(lambda value, others, of=of: np.isclose(value, of(others), rtol=0.01)) > 0.5
        for of in _STATISTICS
    ):
        return True
    holes = frame.iloc[row].isna() & frame[data].notna().all()
    return is_plain and (
        bool(holes.any()) or share(lambda value, others: value > 2 * np.abs(others).max()) >= 0.5
    )


_STATISTICS = (np.mean, np.median, np.min, np.max, len)


def _is_bare_total(numbers: list[np.ndarray], data: np.ndarray, has_holes: bool) -> bool:
    """Whether the last row, with no label that is known here, is the sum of the rest beyond coincidence."""
    present = [values for values in numbers if abs(values[-1]) > 0]
    matched, addends = 0, 0
    for values in present:
        others = values[:-1] if data.all() else values[:-1][data[:-1]]
        total = others.sum()
        if np.isclose(values[-1], np.nansum(others) if np.isnan(total) else total, rtol=1e-6, atol=0):
            count = np.count_nonzero(np.abs(others) > 0)
            matched, addends = matched + (count >= 3), max(addends, count)
    return (
        matched >= 2 and addends >= 4 or (matched == 1 and addends >= 8 and (has_holes or len(present) == 1))
    )
