"""Arithmetic with about twice the digits of float64, on pairs (high, low) that stand for their sum.

It needs only IEEE doubles, unlike longdouble, which is a plain double on Windows and Apple silicon.
"""

from typing import Any

import numpy as np

Pair = tuple[Any, Any]
_SPLITTER = 2.0**27 + 1


def exact_sum(a: Any, b: Any) -> Pair:
    """Knuth's two-sum."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _halves(a: Any) -> Pair:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


def multiply(a: Pair, b: Pair) -> Pair:
    """Dekker's product."""
    product = a[0] * b[0]
    (a_high, a_low), (b_high, b_low) = _halves(a[0]), _halves(b[0])
    error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    return product, error + (a[0] * b[1] + a[1] * b[0])


def summable(terms: Pair, axis: int) -> Pair:
    """The same values, with the high parts rounded to a grid on which any sum along `axis` is exact."""
    high, low = terms
    bound = np.abs(high).max(axis, keepdims=True) * (2 * high.shape[axis])
    grid = np.ldexp(1.0, np.frexp(bound)[1])
    coarse = (high + grid) - grid
    return coarse, (high - coarse) + low
