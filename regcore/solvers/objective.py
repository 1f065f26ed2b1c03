"""A problem as a chosen solver sees it: each evaluation is counted and scored against the optimum."""

from dataclasses import replace

import numpy as np

from regcore.solvers.optimum import Optimum
from regcore.solvers.problem import Point

_NEAR = 1e-12


class Objective:
    """The optimum serves only to report the loss and the gap. No solver steers by it."""

    def __init__(self, optimum: Optimum) -> None:
        self.optimum, self.problem, self.passes = optimum, optimum.problem, 0.0
        if not self.problem.family.quadratic and not self.problem.design.keeps_chunks:
            self.problem = replace(self.problem, design=self.problem.design.in_memory())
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
