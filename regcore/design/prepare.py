"""Spec + Table -> the rows used, their target and weights, and the Encoding learnt from them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from regcore.design.cells import Categories, Kind, column_of, kind_of, level_label, read
from regcore.design.columns import centre, expand
from regcore.design.encoding import MISSING_LEVEL, Column, Encoding, Input, take
from regcore.design.faults import faults
from regcore.design.matrix import Design
from regcore.design.spec import Clustered, Spec
from regcore.design.target import Target, encode_target
from regcore.design.terms import Category, Interaction, Log, Polynomial, Term, columns_of
from regcore.notices import Notice, RegcoreError, Severity, counted, in_rows, named, quoted
from regcore.tables.table import Table, is_label


@dataclass(frozen=True, eq=False)
class Prepared:
    """Every array holds the rows used, which stand at `positions` in the table."""

    spec: Spec
    kept_rows: np.ndarray | None
    target: Target
    weights: np.ndarray | None
    clusters: np.ndarray | None
    cells: Mapping[str, Any]
    inputs: dict[str, Input]
    columns: list[Column]
    notices: tuple[Notice, ...]
    dropped: frozenset[int] = frozenset()

    @cached_property
    def positions(self) -> np.ndarray:
        return np.arange(len(self.target.values)) if self.kept_rows is None else self.kept_rows

    @cached_property
    def encoding(self) -> Encoding:
        columns = [column for index, column in enumerate(self.columns) if index not in self.dropped]
        variables = {(power.column, power.transform) for column in columns for power in column.powers}
        shifts = {
            (name, transform): middle(self.inputs[name].numbers(spaced(self.cells[name], 255), transform))
            for name, transform in variables
        }
        used = {name for name, _ in variables}
        inputs = {name: i for name, i in self.inputs.items() if name in used or i.kind == "category"}
        return Encoding(inputs, centre(columns, shifts, products=self.spec.penalty is None))

    @cached_property
    def design(self) -> Design:
        return self.encoding.design(self.cells, len(self.target.values))

    def described_inputs(self) -> dict[str, Input]:
        """The encoding's inputs, with their typical values and ranges."""
        described = {}
        for name, learnt in self.encoding.inputs.items():
            cells = self.cells[name]
            if learnt.kind == "category":
                commonest = np.bincount(
                    learnt.codes(Categories(spaced(cells.codes, 20_000), cells.labels))
                ).argmax()
                described[name] = structs.replace(learnt, typical=learnt.levels[commonest])
            else:
                values = learnt.numbers(cells, "value")
                low, typical, high = float(values.min()), middle(spaced(values, 20_000)), float(values.max())
                described[name] = structs.replace(learnt, typical=typical, low=low, high=high)
        return described

    def without(self, dropped: Iterable[int], notices: Iterable[Notice]) -> "Prepared":
        return replace(self, dropped=frozenset(dropped), notices=(*self.notices, *notices))


def spaced(values: np.ndarray, count: int) -> np.ndarray:
    """Between `count` and twice as many values from all along the array, or all of a short one."""
    return values[:: max(1, len(values) // count)]


def middle(values: np.ndarray) -> float:
    """A median that is one of the values, so that subtracting it is usually exact."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def prepare(table: Table, spec: Spec) -> Prepared:
    target = column_of(table.frame, spec.target_column)
    if not spec.features:
        raise RegcoreError(f"Choose at least one feature to explain {quoted(spec.target_column)} with.")
    if spec.target_column in spec.feature_columns:
        raise RegcoreError(f"{quoted(spec.target_column)} is the target, so it cannot also be a feature.")
    parts = [part for term in spec.features for part in _parts(term)]
    baselines = {str(part.column): part.baseline for part in parts if isinstance(part, Category)}
    kinds: dict[str, Kind] = {}
    cells: dict[str, Any] = {}
    for name in spec.feature_columns:
        column = column_of(table.frame, name)
        kinds[name] = "category" if name in baselines else kind_of(column)
        cells[name] = read(column, kinds[name])

    notices = list(_labels_set_aside(cells, baselines))
    for notice in notices:
        del cells[str(notice.column)]
    terms = [term for term in spec.features if all(name in cells for name in columns_of(term))]
    if not terms:
        raise RegcoreError(" ".join([*map(str, notices), "Choose another feature."]))

    logged = {str(part.column) for part in parts if isinstance(part, Log)}
    needed = [(name, cells[name], name in logged, spec.missing == "fill") for name in cells]
    log_target = isinstance(spec.target, Log)
    if log_target and kind_of(target) != "number":
        raise RegcoreError(f"{quoted(spec.target_column)} does not hold numbers, so it has no log.")
    needed.insert(0, (spec.target_column, read(target, kind_of(target)), log_target, False))
    weights = _weights(table, spec)
    clusters: Any = None
    if weights is not None:
        needed.append((str(spec.weights), weights, False, False))
    if isinstance(spec.covariance, Clustered):
        clusters = read(column_of(table.frame, spec.covariance.column), "category")
        needed.append((spec.covariance.column, clusters, False, False))

    unusable = [
        (f"{quoted(name)} {fault}", name, mask)
        for name, values, log, filled in needed
        for fault, mask in faults(values, log, filled)
    ]
    if weights is not None and (zero := weights == 0).any():
        unusable.append((f"the weight {quoted(spec.weights)} is zero", str(spec.weights), zero))
    kept, left_out = _rows_kept(table, spec, unusable)
    notices += left_out
    if kept is not None:
        cells, target = take(cells, kept), target.iloc[kept]
        weights = None if weights is None else weights[kept]
        clusters = None if clusters is None else clusters[kept]

    inputs = {name: _learn(name, kinds[name], cells[name], baselines.get(name), spec) for name in cells}
    flagged = [name for name, i in inputs.items() if i.fill is not None and np.isnan(cells[name]).any()]
    notices += _input_notices(
        inputs, cells, flagged, table.row_numbers if kept is None else table.row_numbers[kept]
    )
    columns = expand(terms, inputs, flagged, spec.intercept)
    cluster_codes = None if clusters is None else clusters.index_in(list(clusters.counts()))
    encoded = encode_target(target, spec)
    return Prepared(spec, kept, encoded, weights, cluster_codes, cells, inputs, columns, tuple(notices))


def _parts(term: Term) -> Iterator[Term]:
    match term:
        case Interaction(first, second):
            yield from _parts(first)
            yield from _parts(second)
        case Polynomial(base):
            yield base
        case _:
            yield term


def _labels_set_aside(cells: Mapping[str, Any], asked_for: Mapping[str, object]) -> Iterator[Notice]:
    for name, values in cells.items():
        if isinstance(values, Categories) and name not in asked_for:
            rows = int(np.count_nonzero(values.codes >= 0))
            if 2 * len(values.labels) > rows and is_label(distinct := len(values.counts()), rows):
                yield Notice(
                    f"{quoted(name)} was set aside: with {distinct:,} different values in {rows:,} rows "
                    "it names rows, like an ID, and cannot explain them.",
                    Severity.NOTABLE,
                    name,
                )


def _weights(table: Table, spec: Spec) -> Any:
    if spec.weights is None:
        return None
    column = column_of(table.frame, spec.weights)
    if kind_of(column) != "number":
        raise RegcoreError(f"Weights must be numbers, and {quoted(spec.weights)} holds something else.")
    weights: Any = read(column, "number")
    if (negative := (weights < 0) & ~np.isin(table.row_numbers, spec.leave_out)).any():
        raise RegcoreError(
            f"The weight {quoted(spec.weights)} is negative in {in_rows(table.row_numbers[negative])}. "
            "Weights must be zero or more."
        )
    return weights


def _rows_kept(
    table: Table, spec: Spec, unusable: list[tuple[str, str, np.ndarray]]
) -> tuple[np.ndarray | None, list[Notice]]:
    """The positions of the usable rows (None for all), and why the others are not. Each is counted once."""
    total = len(table.frame)
    reasons: list[tuple[str, str | None, np.ndarray]] = list(unusable)
    if spec.leave_out:
        reasons.insert(0, ("you chose so", None, np.isin(table.row_numbers, spec.leave_out)))
    notices, lost = [], np.zeros(total if reasons else 0, bool)
    for reason, name, mask in reasons:
        rows = table.row_numbers[mask & ~lost]
        lost |= mask
        if len(rows):
            routine = reason.endswith("is missing") and len(rows) < 0.05 * total
            severity = Severity.SERIOUS if len(rows) > 0.3 * total else Severity(not routine)
            message = f"Left out {counted(len(rows), 'row')} because {reason}: {in_rows(rows)}."
            notices.append(Notice(message, severity, name, rows))
    if (left := total - int(lost.sum())) < 2:
        why = "".join(f" {notice}" for notice in sorted(notices, key=lambda n: -len(n.rows))[:3])
        advice = "Leave out the columns with gaps, or add rows." if notices else "Add more rows."
        raise RegcoreError(f"Too few rows to fit a model: {counted(left, 'row')} can be used.{why} {advice}")
    return np.flatnonzero(~lost) if notices else None, notices


def _learn(name: str, kind: Kind, cells: Any, baseline: object, spec: Spec) -> Input:
    if kind != "category":
        if spec.missing == "drop":
            return Input(kind)
        if not len(present := cells[~np.isnan(cells)]):
            raise RegcoreError(
                f"{quoted(name)} is empty, so there is no median to fill it with. Leave it out."
            )
        return Input(kind, fill=float(np.median(present)))
    levels = list(cells.counts())
    if spec.missing == "fill" and (cells.codes < 0).any() and MISSING_LEVEL not in levels:
        levels.append(MISSING_LEVEL)
    if baseline is not None:
        if (first := level_label(baseline)) not in levels:
            raise RegcoreError(
                f"{quoted(name)} is never {quoted(first)} in the rows used, so that cannot be its baseline. "
                f"Choose from {named(levels)}."
            )
        levels.insert(0, levels.pop(levels.index(first)))
    return Input(kind, tuple(levels))


def _input_notices(
    inputs: Mapping[str, Input], cells: Mapping[str, Any], flagged: list[str], row_numbers: np.ndarray
) -> Iterator[Notice]:
    for name, learnt in inputs.items():
        if name in flagged:
            rows = row_numbers[np.isnan(cells[name])]
            message = f"{quoted(name)} is missing in {in_rows(rows)}: filled with its median, and flagged."
            yield Notice(message, Severity.MINOR, name, rows)
        elif MISSING_LEVEL in learnt.levels and len(rows := row_numbers[cells[name].codes < 0]):
            message = f"{quoted(name)} is missing in {in_rows(rows)}: counted as a category of its own."
            yield Notice(message, Severity.MINOR, name, rows)
        if len(learnt.levels) == 1:
            message = f"{quoted(name)} is constant ({quoted(learnt.levels[0])} in every row used) and has no effect."
            yield Notice(message, Severity.NOTABLE, name)
        if learnt.kind == "date":
            yield Notice(f"{quoted(name)} is a time trend: its effect is per day.", Severity.MINOR, name)
