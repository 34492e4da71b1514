"""Parting an interest's examples into themes, and giving each its turn in a list."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from search.similar.profiles import Weights

# The mean affinity at which two groups of examples are one theme.
SAME_THEME = 0.33
MOST_THEMES = 6
# However small a theme is, it counts as this share of the whole.
LEAST_SHARE = 0.08


def themes_in(affinity: Weights, leading: int) -> list[list[int]]:
    """The largest groups by average linkage. Those of the `leading` examples are always kept."""
    groups = [[place] for place in range(len(affinity))]
    sizes, between = np.ones(len(groups)), (affinity + affinity.T) / 2
    np.fill_diagonal(between, -np.inf)
    while between.max() >= SAME_THEME:
        kept, gone = sorted(np.unravel_index(between.argmax(), between.shape))
        joined = (sizes[kept] * between[kept] + sizes[gone] * between[gone]) / (
            sizes[kept] + sizes[gone]
        )
        between[kept] = between[:, kept] = joined
        between[gone] = between[:, gone] = -np.inf
        sizes[kept] += sizes[gone]
        groups[kept], groups[gone] = sorted(groups[kept] + groups[gone]), []
    found = sorted(filter(None, groups), key=lambda group: (group[0] >= leading, -len(group)))
    return found[: max(MOST_THEMES, sum(group[0] < leading for group in found))]


def in_turns[Item](lists: Sequence[Sequence[Item]], sizes: Sequence[float]) -> Iterator[Item]:
    """As Sainte-Laguë's method hands out seats."""

    def claims(number: int) -> Iterator[tuple[float, int, int]]:
        for place in range(len(lists[number])):
            yield (2 * place + 1) / max(sizes[number], LEAST_SHARE * sum(sizes)), number, place

    for _, number, place in heapq.merge(*map(claims, range(len(lists)))):
        yield lists[number][place]
