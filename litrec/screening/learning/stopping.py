"""The hypergeometric test of Callaghan and Müller-Hansen 2020 (doi 10.1186/s13643-020-01521-4).

It asks how unlikely the latest draws would be if the recall target had been missed. It takes them
for random ones, which errs on the safe side the more, the better the ranking is.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

PER_CENTS = range(50, 100)


class Goal(NamedTuple):
    """In per cent."""

    recall: int = 95
    confidence: int = 95

    @property
    def bar(self) -> float:
        """Half the usual one, since a test that is made after every record errs more often."""
        return (100 - self.confidence) / 200

    def is_met(self, p: float) -> bool:
        return p < self.bar


def p_value(labels: Sequence[bool], total: int, recall: int, earliest: int = 0) -> float:
    """For `labels` in the order served, of `total` records. No window starts before `earliest`."""
    from scipy.stats import hypergeom

    places, left = np.flatnonzero(labels), total - len(labels)
    to_miss = len(places) * 100 // recall + 1 - len(places)
    if to_miss > left:
        return 0.0
    # Of the windows with the same includes, the longest has the least p.
    starts = np.array([earliest, *(places[places >= earliest] + 1)])
    if not len(starts := starts[starts < len(labels)]):
        return 1.0
    drawn, found = len(labels) - starts, len(places) - np.searchsorted(places, starts)
    return float(hypergeom.cdf(found, left + drawn, to_miss + found, drawn).min())


def first_stop(labels: Sequence[bool], total: int, goal: Goal) -> int:
    """After how many of the labels the test first says to stop; all, if it never does."""

    def may_stop(count: int) -> bool:
        return goal.is_met(p_value(labels[:count], total, goal.recall))

    start = 1
    # Between two includes, p only falls.
    for end in [*np.flatnonzero(labels).tolist(), len(labels)]:
        if end >= start and may_stop(end):
            return start + bisect_left(range(start, end), True, key=may_stop)
        start = end + 1
    return len(labels)
