"""Profile-likelihood intervals and tests for Firth's fit, where Wald's mislead."""

from dataclasses import replace

import numpy as np

from regcore.solvers.directions import Evaluate
from regcore.solvers.firth import inverse_information, minimise
from regcore.solvers.optimum import Optimum
from regcore.solvers.problem import Point
from regcore.stats.distributions import critical_value, two_sided_p

# Above this many rows, those whose score hardly moves along a profile are summed up as one quadratic.
_ROWS_KEPT_WHOLE, _HARDLY_MOVES = 2_000, 0.02
_CERTAIN_SCORE, _RATIO_FROM_NEAR_ROWS = 500, 30
_CELLS_PROFILED = 60_000
_ATTEMPTS = 60
_LOSS_TOLERANCE, _ROOT_TOLERANCE = 1e-7, 1e-2


def profiled_columns(optimum: Optimum) -> np.ndarray:
    """All of them, unless one feature gives a large file's outcome away: the rest are then slow and moot."""
    separation, design = optimum.separation, optimum.problem.design
    assert separation is not None
    if (
        separation.complete
        and _without_certain_rows(optimum).problem.design.rows * design.width > _CELLS_PROFILED
    ):
        return np.concatenate(list(separation.culprits.values()))
    return np.arange(design.width)


def profile_table(optimum: Optimum) -> np.ndarray:
    """Each coefficient's signed root of the likelihood ratio, its p-value, and its interval's ends."""
    table, near = np.full((len(optimum.coefficients), 4), np.nan), _without_certain_rows(optimum)
    for index in profiled_columns(optimum):
        fixed = optimum.to_original[[index]]
        profile = _Profile(near, fixed)
        if (ratio := profile.ratio_at_zero()) > _RATIO_FROM_NEAR_ROWS and near is not optimum:
            ratio = _Profile(optimum, fixed).ratio_at_zero()
        root = np.sign(optimum.coefficients[index]) * np.sqrt(ratio)
        table[index] = root, two_sided_p(root, np.inf), profile.bound(-1), profile.bound(1)
    return table


def _without_certain_rows(optimum: Optimum) -> Optimum:
    """Rows far from a sharp boundary add nothing to the likelihood while that boundary stands."""
    problem = optimum.problem
    distance = np.abs(problem.design.times(optimum.point.coefficients))
    if len(distance) <= _ROWS_KEPT_WHOLE:
        return optimum
    near = np.flatnonzero(
        distance <= max(_CERTAIN_SCORE, np.partition(distance, _ROWS_KEPT_WHOLE)[_ROWS_KEPT_WHOLE])
    )
    if len(near) > len(distance) / 2:
        return optimum
    part = problem.take(near)
    return replace(
        optimum, problem=part, point=part.evaluate(optimum.point.coefficients), known_root=optimum.root
    )


def likelihood_ratio(optimum: Optimum, columns: np.ndarray) -> float:
    """Twice the penalised log-likelihood lost by holding these working coefficients at zero."""
    if not np.isin(columns, profiled_columns(optimum)).any():
        return np.nan
    return _Profile(optimum, np.eye(len(optimum.coefficients))[columns]).ratio_at_zero()


class _Profile:
    """The least loss with `fixed` @ coefficients held at chosen values. Losses here are sums, not means."""

    def __init__(self, optimum: Optimum, fixed: np.ndarray) -> None:
        self._fixed, self._centre = fixed, optimum.point.coefficients
        along = optimum.root @ (fixed @ optimum.root).T
        self._variance = fixed @ along
        self._tangent = np.linalg.solve(self._variance, along.T).T
        self._evaluate = _loss_near(optimum, self._tangent @ np.linalg.cholesky(self._variance))
        self._least = self._evaluate(self._centre).loss

    def _least_from(self, start: np.ndarray) -> tuple[Point, float]:
        def enough(point: Point) -> float:
            """A vast likelihood ratio needs few decimals."""
            return _LOSS_TOLERANCE * max(1, point.loss - self._least)

        point, _ = minimise(self._evaluate, start, enough, self._fixed)
        return point, max(2 * (point.loss - self._least), 0)

    def ratio_at_zero(self) -> float:
        return self._least_from(self._centre - self._tangent @ (self._fixed @ self._centre))[1]

    def bound(self, side: int) -> float:
        """Newton's method on the ratio's root, which is nearly straight, within a shrinking bracket."""
        wanted, estimate = critical_value(np.inf), float(self._fixed[0] @ self._centre)
        tangent = side * self._tangent[:, 0]
        inside, outside, distance = 0.0, np.inf, wanted * np.sqrt(self._variance[0, 0])
        known, reached = self._centre, 0.0
        for _ in range(_ATTEMPTS):
            point, ratio = self._least_from(known + (distance - reached) * tangent)
            root, guess = np.sqrt(ratio), np.nan
            if np.isfinite(ratio):
                along = inverse_information(point) @ self._fixed[0]
                slope = side * point.gradient @ along / (self._fixed[0] @ along)
                guess = distance + (wanted - root) * root / slope if slope > 0 else np.nan
                tangent, known, reached = (
                    (point.coefficients - known) / (distance - reached),
                    point.coefficients,
                    distance,
                )
            inside, outside = (distance, outside) if root < wanted else (inside, distance)
            if not inside <= guess <= min(outside, 4 * distance):
                guess = min((inside + outside) / 2, 4 * distance)
            elif abs(root - wanted) < _ROOT_TOLERANCE:
                return estimate + side * guess
            if abs(guess - distance) <= 1e-9 * distance:
                break
            distance = guess
        return estimate + side * distance


def _loss_near(optimum: Optimum, directions: np.ndarray) -> Evaluate:
    """The summed loss. `directions` holds a move of one standard error in each of its columns."""
    problem, centre = optimum.problem, optimum.point.coefficients
    background = None
    if problem.design.rows > _ROWS_KEPT_WHOLE:
        moving = np.flatnonzero(
            sum(problem.design.times(move) ** 2 for move in directions.T) > _HARDLY_MOVES**2
        )
        if len(moving) < problem.design.rows / 2:
            part = problem.take(moving if len(moving) else np.zeros(1, np.intp))
            curvature = part.weighted(part.family.curvature(part.design.times(centre)))
            background = optimum.point.hessian * problem.total_weight - part.design.gram(curvature)  # type: ignore[operator]
            problem = replace(part, background=background)  # type: ignore[call-arg]
    total = problem.total_weight
    pull = 0 if background is None else -problem.evaluate(centre).gradient * total

    def evaluate(coefficients: np.ndarray) -> Point:
        point, away = problem.evaluate(coefficients), coefficients - centre
        loss, gradient = point.loss * total, point.gradient * total
        if background is not None:
            loss += (pull + background @ away / 2) @ away
            gradient += pull + background @ away
        return Point(coefficients, loss, gradient, np.multiply(point.hessian, total))  # type: ignore[arg-type]

    return evaluate
