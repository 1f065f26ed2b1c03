"""What a change in one feature does to the prediction, whatever logs, powers and interactions it is in."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10, nan
from typing import Any, Literal

import numpy as np
import pandas as pd

from regcore.design.encoding import Encoding
from regcore.explain.curves import as_cells, cases, landmarks, part_with, partners, row_values, typical_values
from regcore.fitting import Fit
from regcore.solvers.families import FAMILIES
from regcore.stats.distributions import critical_value

Move = Literal["step", "percent", "between"]

PERIODS = {365.25: "year", 7.0: "week", 1.0: "day", 1 / 24: "hour", 1 / 1440: "minute"}


@dataclass(frozen=True)
class Effect:
    """The change in the model's score as `column` goes from `start` to `end`, where `given` holds.

    A "step" of `step` units, or of `step` "percent", has the same effect from any start.
    """

    column: str
    move: Move
    start: Any
    end: Any
    step: float | None
    given: tuple[tuple[str, Any], ...]
    estimate: float
    ci_low: float
    ci_high: float


def effects_of(fit: Fit, column: str) -> list[Effect]:
    """Comparisons that together describe a feature. Each names all that it depends on."""
    part, positions = part_with(fit, column)
    if not positions:
        return []
    move, step, pairs = _moves(fit, column, part)
    typical = typical_values(fit)
    others = partners(fit, column)
    held = {name: typical[name] for name in others}
    occurs = _occurrence(fit, [column, *others])
    effects = []
    for given in [held | {others[0]: case} for case in cases(fit, others[0])] if others else [{}]:
        for start, end in pairs:
            if not (occurs(given | {column: start}) and occurs(given | {column: end})):
                continue
            rows = (
                part.design(as_cells(fit, given | {column: [start, end]}, 2), 2).chunk(slice(None)).to_array()
            )
            contrast = np.zeros(len(fit.solution.working))
            contrast[positions] = rows[1] - rows[0]
            effects.append(
                Effect(column, move, start, end, step, tuple(given.items()), *_measure(fit, contrast))
            )
    return effects


def average_points(fit: Fit, effect: Effect) -> float:
    """The effect on the event's chance, in percentage points, averaged over every row."""
    start = dict(effect.given) | ({effect.column: effect.start} if effect.move == "between" else {})
    scores = fit.estimate.scores
    if start:
        cells = dict(fit.prepared.cells) | as_cells(fit, start, fit.n_used)
        scores = fit.prepared.encoding.design(cells, fit.n_used).times(fit.solution.working)
    chance = FAMILIES[fit.family].mean
    return 100 * float(np.average(chance(scores + effect.estimate) - chance(scores), weights=fit.weights))


def rank_features(fit: Fit) -> pd.Series:
    """The standard deviation, over the rows, of what each feature adds to the score. Largest first."""
    spreads, cells = {}, dict(fit.prepared.cells)
    for column, typical in typical_values(fit).items():
        part, positions = part_with(fit, column)
        if not positions:
            continue
        working = fit.solution.working[positions]
        added = part.design(cells, fit.n_used).times(working)
        if partners(fit, column):
            added -= part.design(cells | as_cells(fit, {column: typical}, fit.n_used), fit.n_used).times(
                working
            )
        spreads[column] = spread(fit, added)
    return pd.Series(spreads, dtype=float).sort_values(ascending=False, kind="stable")


def comparable_coefficients(fit: Fit) -> pd.DataFrame:
    """Estimates and intervals per standard deviation of each number; levels stay against their baseline."""
    encoding = fit.prepared.encoding
    scales = {}
    for column in encoding.columns:
        if column.factors:
            values = np.ones(fit.n_used)
            for power in column.powers:
                cells = fit.prepared.cells[power.column]
                values *= encoding.inputs[power.column].numbers(cells, power.transform) ** power.exponent
            scales[column.label] = spread(fit, values) if column.powers else 1.0
    table = fit.coefficients.loc[list(scales), ["estimate", "ci_low", "ci_high"]].rename_axis(None)
    terms = {encoding.columns[at].label: name for name, places in encoding.terms().items() for at in places}
    return table.mul(pd.Series(scales), axis=0).assign(term=pd.Series(terms))


def spread(fit: Fit, values: np.ndarray) -> float:
    """The standard deviation over the rows used."""
    weights = fit.weights
    return float(np.sqrt(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)))


def _occurrence(fit: Fit, columns: list[str]) -> Callable[[dict[str, Any]], bool]:
    """Tells whether any row has a case's mix of categories. Of other mixes the data can say nothing."""
    levels = {name: fit.model.inputs[name].levels for name in columns if fit.model.inputs[name].levels}
    if len(levels) < 2:
        return lambda case: True
    seen = pd.DataFrame({name: row_values(fit, name) for name in levels}).drop_duplicates()
    mixes = set(seen.itertuples(index=False, name=None))
    return lambda case: tuple(levels[name].index(case[name]) for name in levels) in mixes


def _moves(fit: Fit, column: str, part: Encoding) -> tuple[Move, float | None, list[tuple[Any, Any]]]:
    reader = fit.model.inputs[column]
    if reader.levels:
        return "between", None, [(reader.levels[0], level) for level in reader.levels[1:]]
    shapes = {
        tuple((p.transform, p.exponent) for p in each.powers if p.column == column) for each in part.columns
    } - {(("is_missing", 1),)}
    marks = landmarks(fit, column)
    if shapes == {(("log", 1),)}:
        more = 10.0 if marks[-1] > 1.2 * marks[0] else 1.0
        return "percent", more, [(marks[0], marks[0] * (1 + more / 100))]
    if shapes == {(("value", 1),)} and not marks == [reader.low, reader.high] == [0, 1]:
        step = _round_step(marks[-1] - marks[0], reader.kind == "date")
        return "step", step, [(marks[0], marks[0] + step)]
    return "between", None, list(pairwise(marks))


def _round_step(width: float, is_date: bool) -> float:
    """A round amount that fits within the feature's usual spread: one unit wherever that is sensible."""
    if is_date:
        return next((days for days in PERIODS if 2 * days <= width), min(PERIODS))
    return 1.0 if 1 <= width < 200 or width == 0 else 10.0 ** floor(log10(width / 2))


def _measure(fit: Fit, contrast: np.ndarray) -> tuple[float, float, float]:
    """contrast @ the working coefficients, and the ends of its 95% interval where it has one."""
    estimate, optimum = float(contrast @ fit.solution.working), fit.estimate.optimum
    if fit.covariance is None:
        return estimate, nan, nan
    if not optimum.separation:
        margin = critical_value(fit.covariance.df) * float(np.linalg.norm(contrast @ fit.covariance.root))
        return estimate, estimate - margin, estimate + margin
    # Under separation only profile intervals hold, and there is one only for each single coefficient.
    involved = np.flatnonzero(contrast)
    if len(involved) != 1 or np.count_nonzero(optimum.to_original[involved]) != 1:
        return estimate, nan, nan
    row = fit.coefficients.loc[fit.prepared.encoding.labels[involved[0]]]
    low, high = sorted(contrast[involved[0]] * row[["ci_low", "ci_high"]])
    return estimate, low, high
