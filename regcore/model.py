"""Model: what a fit learnt. It is small, predicts, and holds no training rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regcore.design.cells import Categories, read, read_numbers
from regcore.design.encoding import MISSING_LEVEL, Encoding, Input, take
from regcore.design.faults import faults
from regcore.design.matrix import Design
from regcore.design.spec import FamilyName
from regcore.notices import RegcoreError, named, quoted
from regcore.solvers.families import FAMILIES
from regcore.stats.distributions import critical_value
from regcore.tables.table import Table, as_table


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """What intervals need.

    root: times its transpose, the covariance of the working coefficients.
    df: of the t distribution; infinite for the normal one.
    sigma: a linear model's noise at weight 1.
    weights, typical_weight: the column that gives a new row's precision, and the one assumed without it.
    """

    root: np.ndarray
    df: float
    sigma: float | None = None
    weights: str | None = None
    typical_weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Model:
    """The score of a row is the sum of `working` times the values of `encoding.columns`.

    event, other: the classes that a probability of 1 and of 0 stand for.
    uncertainty: None for a penalised or unconverged fit, which has no intervals.
    """

    target: str
    log_target: bool
    family: FamilyName
    event: str | None
    other: str | None
    encoding: Encoding
    working: np.ndarray
    uncertainty: Uncertainty | None

    @property
    def inputs(self) -> Mapping[str, Input]:
        return self.encoding.inputs

    def from_score(self, score: np.ndarray) -> np.ndarray:
        """A probability, or a value in the target's own units: for a log target, the median."""
        with np.errstate(over="ignore"):
            return np.exp(score) if self.log_target else FAMILIES[self.family].mean(score)

    def predict(self, new: Table | pd.DataFrame, intervals: bool = True) -> pd.DataFrame:
        """One row per row given: prediction, ci_low, ci_high, for a linear model pi_low and pi_high, and reason.

        A row that the model cannot read has no figures, and `reason` says why. The intervals are 95%.
        """
        frame = as_table(new).frame
        design, usable, reason = self.read(frame)
        score = design.times(self.working)
        scores = {"prediction": score}
        if intervals:
            for name, margin in self._margins(design, frame, usable).items():
                scores |= {f"{name}_low": score - margin, f"{name}_high": score + margin}
        figures = {name: np.full(len(frame), np.nan) for name in scores}
        for name, values in scores.items():
            figures[name][usable] = self.from_score(values)
        return pd.DataFrame({**figures, "reason": reason}, frame.index, copy=False)

    def read(self, frame: pd.DataFrame) -> tuple[Design, Any, pd.Categorical]:
        """The design matrix of the rows that the model can read, which those are, and why not the others."""
        if absent := [name for name in self.inputs if name not in frame.columns]:
            raise RegcoreError(
                f"The model needs {named(absent)}, which the new rows lack. Add or rename that column."
            )
        cells = {name: read(frame[name].infer_objects(), learnt.kind) for name, learnt in self.inputs.items()}
        reasons: list[str] = []
        codes = np.full(len(frame), -1, np.int32)
        for messages, which in self._faults(cells):
            np.copyto(codes, len(reasons) + which, where=(which >= 0) & (codes < 0))
            reasons += messages
        usable = np.flatnonzero(codes < 0) if reasons else slice(None)
        with np.errstate(all="ignore"):
            if isinstance(usable, slice):
                design = self.encoding.design(cells, len(frame))
            else:
                design = self.encoding.design(take(cells, usable), len(usable))
        distinct, position = np.unique(np.array(reasons, str), return_inverse=True)
        return design, usable, pd.Categorical.from_codes(np.append(position, -1)[codes], distinct.tolist())

    def _faults(self, cells: Mapping[str, Any]) -> Iterator[tuple[list[str], np.ndarray]]:
        """Messages, and for each row the position of the one that applies, or -1."""
        logged = {p.column for column in self.encoding.columns for p in column.powers if p.transform == "log"}
        for name, learnt in self.inputs.items():
            values, filled = cells[name], learnt.fill is not None or MISSING_LEVEL in learnt.levels
            for fault, mask in faults(values, name in logged, filled):
                yield [f"{quoted(name)} {fault}"], mask.astype(np.int32) - 1
            if isinstance(values, Categories) and (unseen := sorted(set(values.labels) - set(learnt.levels))):
                messages = [
                    f"{quoted(name)} is {quoted(level)}, which the model has not seen" for level in unseen
                ]
                yield messages, values.index_in(unseen)

    def _margins(self, design: Design, frame: pd.DataFrame, usable: Any) -> dict[str, Any]:
        known = self.uncertainty
        if known is None:
            return dict.fromkeys(["ci", "pi"] if FAMILIES[self.family].quadratic else ["ci"], np.nan)
        variance, critical = design.variances(known.root), critical_value(known.df)
        margins = {"ci": critical * np.sqrt(variance)}
        if known.sigma is not None:
            weights: Any = known.typical_weight
            if known.weights in frame.columns:
                given = read_numbers(frame[known.weights])[usable]
                weights = np.where((given > 0) & (given < np.inf), given, weights)
            margins["pi"] = critical * np.sqrt(variance + known.sigma**2 / weights)
        return margins
