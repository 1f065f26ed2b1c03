"""A problem as a chosen solver sees it: each evaluation is counted and scored against the optimum."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace

import numpy as np

from regcore.design.chunk import Chunk
from regcore.design.matrix import Design, Result
from regcore.solvers.optimum import Optimum
from regcore.solvers.problem import Point

_NEAR = 1e-12
# Longer temporary arrays go back to the system after each use, and fetching them again is slow.
_CHUNK_ROWS = 12_000
_WORTH_THREADS = 8_000_000


class _Resident(Design):
    """A design for thousands of passes: in memory, and without threads where starting them costs more."""

    def slices(self, length: int | None = None) -> list[slice]:
        return super().slices(length or (None if self._is_large else _CHUNK_ROWS))

    def map(self, work: Callable[[Chunk], Result]) -> Iterator[Result]:
        return super().map(work) if self._is_large else map(work, self._chunks)

    @property
    def _is_large(self) -> bool:
        return self.rows * (len(self.dense) + 10) > _WORTH_THREADS


class Objective:
    """The optimum serves only to report the loss and the gap. No solver steers by it."""

    def __init__(self, optimum: Optimum) -> None:
        self.optimum, self.problem, self.passes = optimum, optimum.problem, 0.0
        if not self.problem.family.quadratic and not self.problem.design.keeps_chunks:
            parts = {field.name: getattr(self.problem.design, field.name) for field in fields(Design)}
            self.problem = replace(self.problem, design=_Resident(**parts).in_memory())
            vars(self.problem)["moments"] = optimum.problem.moments
        self.gap = np.inf

    def evaluate(self, coefficients: np.ndarray, hessian: bool = False) -> Point:
        """Leaves the loss above the optimum's in `gap`."""
        self.passes += 1
        point, best = self.problem.evaluate(coefficients, hessian), self.optimum.point
        quadratic = self.problem.family.quadratic
        gap = point.loss - best.loss
        if quadratic or gap < _NEAR * abs(best.loss):
            # Subtracting two losses leaves only rounding near the optimum. The quadratic form does not.
            away = coefficients - best.coefficients
            gap = away @ (best.hessian @ away) / 2
            if self.problem.penalty and self.problem.penalty.l1_ratio:
                kink = self.problem.lasso @ (np.abs(coefficients) - np.abs(best.coefficients))
                gap += best.gradient @ away + kink
        self.gap = max(float(gap), 0.0)
        return (
            Point(coefficients, best.loss + self.gap, point.gradient, point.hessian) if quadratic else point
        )
