"""Methods that pick a direction and search along it. Each yields its start, then one Point per step."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from regcore.solvers.problem import Point

Evaluate = Callable[[np.ndarray], Point]

_HALVINGS = 40
_MEMORY = 20


def search(evaluate: Evaluate, point: Point, direction: np.ndarray) -> Point | None:
    """Halve the step until the loss does not rise."""
    for _ in range(_HALVINGS):
        moved = point.coefficients + direction
        if (moved == point.coefficients).all():
            break
        trial = evaluate(moved)
        # Near the optimum the loss is all rounding, while its slopes still tell a good step.
        flatter = abs(trial.gradient @ direction) <= -0.9 * point.gradient @ direction
        if trial.loss <= point.loss + (1e-6 if flatter else 1e-13) * abs(point.loss):
            return trial
        direction = direction / 2
    return None


def descend(
    evaluate: Evaluate, start: np.ndarray | Point, direction: Callable[[Point], np.ndarray]
) -> Iterator[Point]:
    point: Point | None = start if isinstance(start, Point) else evaluate(start)
    while point is not None:
        yield point
        point = search(evaluate, point, direction(point))


class QuasiNewton:
    """L-BFGS directions, starting from a guess at the inverse Hessian.

    `rescale` suits a guess that has the right shape but an unknown size.
    """

    def __init__(self, inverse: np.ndarray, rescale: bool = False) -> None:
        self._inverse, self._rescale, self._size = inverse, rescale, 1.0
        self._pairs: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
        self._last: Point | None = None

    def __call__(self, point: Point) -> np.ndarray:
        if self._last is not None and self._last is not point:
            moved, turned = point.coefficients - self._last.coefficients, point.gradient - self._last.gradient
            if (curvature := float(moved @ turned)) > 0:
                self._pairs.append((moved, turned, curvature))
                if self._rescale:
                    self._size = curvature / float(turned @ self._inverse @ turned)
        self._last = point
        direction, shares = -point.gradient, []
        for moved, turned, curvature in reversed(self._pairs):
            shares.append(moved @ direction / curvature)
            direction -= shares[-1] * turned
        direction = self._size * (self._inverse @ direction)
        for moved, turned, curvature in self._pairs:
            direction += (shares.pop() - turned @ direction / curvature) * moved
        return direction
