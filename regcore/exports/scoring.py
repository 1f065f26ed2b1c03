"""Scoring a file: its own cells, as typed, with the predictions beside them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regcore.design.cells import Categories, level_label
from regcore.design.encoding import Input, distinct
from regcore.design.spellings import made_from, recognised
from regcore.exports.csv import to_csv
from regcore.limits import LIMITS
from regcore.model import Model
from regcore.notices import Notice, RegcoreError, Severity, counted, in_rows, named
from regcore.tables.categories import category_key
from regcore.tables.options import Reading, ReadOptions
from regcore.tables.read import Source, read_both
from regcore.tables.shapes import NO_VALUE, is_missing
from regcore.tables.table import Table

_EMPTY = {"", "na", "n/a", "n.a."}
_REASONS_TOLD = 8
_NO_DATA = "the row is empty, or was not read as data"


@dataclass(frozen=True, eq=False)
class Scored:
    """`cells` are the file's, as text. `results` has a row for each of their rows."""

    model: Model
    cells: Table
    results: pd.DataFrame
    notices: list[Notice]

    @property
    def frame(self) -> pd.DataFrame:
        return beside(self.cells.frame, self.results)

    def at(self, threshold: float) -> "Scored":
        """The same predictions, with their classes decided at another threshold."""
        if self.model.family != "logistic":
            return self
        classes = self.model.classes(self.results["prediction"].to_numpy(), threshold)
        return replace(self, results=self.results.assign(predicted_class=classes))

    def to_csv(self) -> bytes:
        """With the file's own separator and decimal mark, so that it opens where the file did."""
        reading = self.cells.reading
        if reading is None or reading.separator not in (",", ";", "\t"):
            return to_csv(self.frame)
        return to_csv(
            self.frame, reading.separator, reading.decimal or ("," if reading.separator == ";" else ".")
        )


def score_file(
    model: Model, source: Source, threshold: float = 0.5, like: Reading | None = None, **options: Any
) -> Scored:
    """Read a file with the model's column types, and predict each row. `options` are read_table's.

    like: how the fitted file was read. It settles a decimal mark or date order that this file leaves open.
    """
    if hasattr(source, "read") and not getattr(source, "seekable", bool)():
        source = source.read()
    types = {name: _type_of(learnt) for name, learnt in model.inputs.items()}
    types |= {name: "number" for name in _weights(model) if name not in types}
    table, cells = _read(model, source, ReadOptions().replace(**options | {"types": types}), like)
    frame = table.frame.copy(deep=False)
    for name, learnt in model.inputs.items():
        if learnt.levels:
            frame[name] = _categories(cells.frame[name], frame[name], learnt)
        elif learnt.kind == "number":
            frame[name] = _numbers(cells.frame[name], frame[name])
    cells, results = _lined_up(cells, results_for(model, frame, threshold))
    relevant = [notice for notice in table.notices if notice.column is None or notice.column in types]
    return Scored(model, cells, results, [*_notices(results, cells.row_numbers), *relevant])


def results_for(model: Model, frame: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Model.predict's columns, with the class and the inputs that lie outside the fitted range."""
    results = model.predict(frame, intervals=model.uncertainty is not None)
    if model.family == "logistic":
        results.insert(1, "predicted_class", model.classes(results["prediction"].to_numpy(), threshold))
    # Rows with the same inputs out of range share a code, and so one text.
    codes = np.zeros(len(frame), np.int64)
    labels: list[list[str]] = [[]]
    for name, mask in model.outside(frame).items():
        codes, kept = pd.factorize(2 * codes + mask)
        labels = [labels[code // 2] + [name] * (code % 2) for code in kept.tolist()]
    position, texts = pd.factorize(np.array([", ".join(names) or None for names in labels], object))
    outside = np.where(results["reason"].isna(), position[codes], -1)
    results.insert(results.shape[1] - 1, "outside_range", pd.Categorical.from_codes(outside, texts))
    return results


def beside(frame: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The user's columns keep their names; a result of the same name is numbered."""
    names = distinct([*frame.columns, *results.columns])
    return pd.concat([frame, results], axis=1).set_axis(names, axis=1)


def _lined_up(cells: Table, results: pd.DataFrame) -> tuple[Table, pd.DataFrame]:
    """Rows that reading skips come back empty, so that the predictions can be pasted beside the file's."""
    first, last = cells.row_numbers[[0, -1]]
    if not len(results) < last - first + 1 <= min(LIMITS.max_rows, LIMITS.max_cells // cells.frame.shape[1]):
        return cells, results
    numbers = np.arange(first, last + 1)
    frame, results = (
        each.set_axis(cells.row_numbers).reindex(numbers).reset_index(drop=True)
        for each in (cells.frame, results)
    )
    reasons = (
        results["reason"].cat.add_categories(_NO_DATA).where(np.isin(numbers, cells.row_numbers), _NO_DATA)
    )
    return replace(cells, frame=frame, row_numbers=numbers), results.assign(reason=reasons)


def _weights(model: Model) -> list[str]:
    return [model.uncertainty.weights] if model.uncertainty and model.uncertainty.weights else []


def _type_of(learnt: Input) -> str:
    return made_from(learnt.levels).replace("category", "text") if learnt.levels else learnt.kind


def _read(model: Model, source: Source, options: ReadOptions, like: Reading | None) -> tuple[Table, Table]:
    table, cells = read_both(source, options)
    assert table.reading is not None
    if not options.sheet and not model.inputs.keys() <= set(table.frame):
        for sheet in table.reading.sheets:
            try:
                return _read(model, source, options.replace(sheet=sheet), like)
            except RegcoreError:
                continue
    try:
        model.require(table.frame.columns)
    except RegcoreError as error:
        raise RegcoreError(f"{error} The file has {named(table.frame.columns)}.") from None
    if habits := {name: habit for name in table.reading.ambiguous if (habit := getattr(like, name, None))}:
        return read_both(source, options.replace(**habits))
    return table, cells


def _categories(text: pd.Series, parsed: pd.Series, learnt: Input) -> pd.Categorical:
    """The fitted levels decide what a cell means, and not the other cells of this file."""
    codes, typed = pd.factorize(text)
    example = np.zeros(len(typed) + 1, np.intp)
    example[codes] = np.arange(len(codes))
    levels, is_parsed = set(learnt.levels), parsed.dtype.kind in "fiM"
    matches = recognised(Categories(codes, typed.tolist()), learnt.levels).labels
    labels: list[str | None] = []
    for cell, match, value in zip(typed, matches, parsed.iloc[example[:-1]], strict=True):
        if is_parsed and cell not in levels and not pd.isna(value):
            labels.append(level_label(value))
        elif match in levels:
            labels.append(match)
        else:
            empty = category_key(cell) in _EMPTY or NO_VALUE.fullmatch(cell.strip())
            labels.append(None if empty or (is_parsed and is_missing(cell)) else cell)
    position, found = pd.factorize(np.array([*labels, None], object))
    return pd.Categorical.from_codes(position[codes], found)


def _numbers(text: pd.Series, parsed: pd.Series) -> pd.Series:
    """A word among the numbers is unusable rather than missing, so it is never filled in."""
    unread = text[parsed.isna()].dropna()
    words = [cell for cell in unread.unique() if category_key(cell) and not is_missing(cell)]
    return parsed.mask(text.isin(words), np.inf) if words else parsed


def _notices(results: pd.DataFrame, row_numbers: np.ndarray) -> list[Notice]:
    notices, reasons = [], results["reason"]
    counts = reasons.value_counts()
    told = counts[counts > 0].index[:_REASONS_TOLD]
    groups = {f"because {reason}": reasons == reason for reason in told}
    groups["for other reasons"] = reasons.notna() & ~reasons.isin(told)
    for why, mask in groups.items():
        if len(rows := row_numbers[mask.to_numpy()]):
            message = f"No prediction for {counted(len(rows), 'row')} {why}: {in_rows(rows)}."
            notices.append(Notice(message, Severity.NOTABLE, rows=rows))
    if len(rows := row_numbers[results["outside_range"].notna().to_numpy()]):
        message = f"Extrapolated for {counted(len(rows), 'row')} outside the fitted range: {in_rows(rows)}."
        # First, since these rows do have a prediction, and it can be far off.
        notices.insert(0, Notice(message, Severity.NOTABLE, rows=rows))
    return notices
