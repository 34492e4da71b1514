"""Sets of numbers that come nearly in order, which NumPy's own set routines take no profit of."""

import numpy as np
from numpy.typing import NDArray

from search.index.table import Ids


def starts_of_runs(ordered: Ids) -> Ids:
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def distinct(numbers: Ids) -> Ids:
    ordered = np.sort(numbers, kind="stable")
    return ordered[starts_of_runs(ordered)]


def are_in(numbers: Ids, ordered: Ids) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(numbers), bool)
    return ordered[np.searchsorted(ordered, numbers).clip(max=len(ordered) - 1)] == numbers


def highest(keys: Ids, *columns: NDArray) -> tuple[NDArray, ...]:
    """The distinct keys in order, and for each its highest value in each column."""
    order = np.argsort(keys, kind="stable")
    starts = starts_of_runs(keys[order])
    return keys[order[starts]], *(np.maximum.reduceat(each[order], starts) for each in columns)
