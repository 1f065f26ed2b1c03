"""Rows sorted into a few bins of about equal size."""

import numpy as np

from regcore.design.cells import spaced

_EDGE_SAMPLE = 4_999


def bins_of(values: np.ndarray, count: int) -> np.ndarray:
    """Each row's bin, from 0 in rising order; `count` is at most 250. Ties share a bin, as do gaps."""
    sample = spaced(values, _EDGE_SAMPLE)
    sample = np.sort(sample[~np.isnan(sample)])
    edges = np.unique(sample)
    if len(edges) > count:
        edges = np.unique(sample[np.arange(1, count) * len(sample) // count - 1])
    # One pass an edge is several times quicker than a binary search a row.
    bins = np.isnan(values).view(np.uint8) * np.uint8(len(edges) + 1)
    for edge in edges:
        bins += (values > edge).view(np.uint8)
    return bins.astype(np.intp)


def totals_in(bins: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    """Each column's sum in every bin where the first column's is above zero."""
    totals = [np.bincount(bins, column) for column in columns]
    return [total[totals[0] > 0] for total in totals]
