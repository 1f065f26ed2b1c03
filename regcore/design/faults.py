"""Cells that a model cannot use. Fitting leaves their rows out, and predicting gives the reason."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from regcore.design.cells import Categories, Cells

Fault = Literal["is missing", "is infinite or not a number", "is zero or negative, so it has no log"]


def faults(cells: Cells, logged: bool, filled: bool) -> Iterator[tuple[Fault, np.ndarray]]:
    """Each fault that occurs, with a mask of its rows."""
    suspects: list[tuple[Fault, np.ndarray]] = []
    if isinstance(cells, Categories):
        suspects.append(("is missing", cells.codes < 0))
    else:
        with np.errstate(all="ignore"):
            clean = np.isfinite(np.dot(cells, cells))  # the quickest way to clear a whole column
        if not clean:
            suspects += [("is missing", np.isnan(cells)), ("is infinite or not a number", np.isinf(cells))]
        if logged:
            suspects.append(("is zero or negative, so it has no log", (cells <= 0) & np.isfinite(cells)))
    for fault, mask in suspects:
        if not (filled and fault == "is missing") and mask.any():
            yield fault, mask
