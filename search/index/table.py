"""Each paper's date and facet values, as arrays: a large base segment and a small recent one.

Tantivy can count values too, but takes ten times as long for authors and entities.
"""

from array import array
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from search.index.facets import HASH_BITS, first_key

Ids = NDArray[np.int64]
# A recency is a date, and then an id of so many digits.
ID_RANGE = 10**10


def ids_in(papers: BitMap) -> Ids:
    return np.asarray(papers.to_array(), np.int64)


def bitmap_of(ids: Ids) -> BitMap:
    return BitMap(array("I", ids.astype(np.uint32).tobytes()))


class NewRows:
    def __init__(self) -> None:
        self.recencies, self.lengths, self.keys = array("q"), array("q"), array("q")

    def add(self, recency: int, keys: Collection[int]) -> None:
        self.recencies.append(recency)
        self.lengths.append(len(keys))
        self.keys.extend(keys)

    def segment(self, replaces: Iterable[int] = ()) -> TableSegment:
        columns = (self.recencies, self.lengths, self.keys, array("q", replaces))
        return TableSegment.of(*map(np.asarray, columns))


@dataclass
class TableSegment:
    """A sparse matrix with a row for each paper and a column for each of the sorted `keys`."""

    recencies: Ids
    starts: Ids
    columns: NDArray[np.int32]
    keys: Ids
    # The papers whose row in the base no longer holds.
    replaces: Ids

    @classmethod
    def of(cls, recencies: Ids, lengths: Ids, keys: Ids, replaces: Ids) -> TableSegment:
        distinct, columns = np.unique(keys, return_inverse=True)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return cls(recencies, starts, columns.astype(np.int32), distinct, replaces)

    @classmethod
    def load(cls, folder: Path) -> TableSegment:
        return cls(*(np.asarray(np.load(folder / f"{f.name}.npy", "r")) for f in fields(cls)))

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for each in fields(self):
            np.save(folder / f"{each.name}.npy", getattr(self, each.name))

    @cached_property
    def ids(self) -> Ids:
        return self.recencies % ID_RANGE

    def merged_with(self, newer: TableSegment) -> TableSegment:
        kept, lengths = ~np.isin(self.ids, newer.replaces), np.diff(self.starts)
        keys = self.keys[self.columns[np.repeat(kept, lengths)]]
        return TableSegment.of(
            np.concatenate([self.recencies[kept], newer.recencies]),
            np.concatenate([lengths[kept], np.diff(newer.starts)]),
            np.concatenate([keys, newer.keys[newer.columns]]),
            np.union1d(self.replaces, newer.replaces),
        )

    @cached_property
    def matrix(self) -> Any:
        from scipy.sparse import csr_matrix

        cells = np.ones(len(self.columns), bool), self.columns, self.starts
        return csr_matrix(cells, shape=(len(self.recencies), len(self.keys)))

    def counts(self, rows: Ids) -> Ids:
        return np.bincount(self.matrix[rows].indices, minlength=len(self.keys))


class Tally:
    """For each facet value, how many papers of one set have it."""

    def __init__(self, keys: Ids, counts: Ids) -> None:
        self.keys, self.counts = keys, counts

    def of(self, key: int) -> int:
        place = np.searchsorted(self.keys, key)
        return int(self.counts[place]) if key in self.keys[place : place + 1] else 0

    def commonest(self, facet: str, limit: int) -> dict[int, int]:
        first = first_key(facet)
        span = slice(*np.searchsorted(self.keys, [first, first + (1 << HASH_BITS)]))
        keys, counts = self.keys[span], self.counts[span]
        least = 1
        # So that only a few are sorted, however many authors there are.
        while np.count_nonzero(counts >= 2 * least) >= limit:
            least *= 2
        some = np.flatnonzero(counts >= least)
        best = some[np.argsort(-counts[some], kind="stable")[:limit]]
        return dict(zip(keys[best].tolist(), counts[best].tolist(), strict=True))


class Table:
    def __init__(self, base: TableSegment, recent: TableSegment) -> None:
        self.base, self.recent = base, recent

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        return ~np.isin(self.base.ids, self.recent.replaces)

    def rows_of(self, papers: BitMap) -> tuple[Ids, Ids]:
        ids = ids_in(papers)
        in_base = self.live & np.isin(self.base.ids, ids)
        return np.flatnonzero(in_base), np.flatnonzero(np.isin(self.recent.ids, ids))

    def newest(self, papers: BitMap, limit: int, oldest_first: bool = False) -> list[int]:
        """Papers of unknown date come last either way."""
        in_base, in_recent = self.rows_of(papers)
        dated = np.concatenate([self.base.recencies[in_base], self.recent.recencies[in_recent]])
        order = (
            np.where(dated < 10_000 * ID_RANGE, dated + 10**18, dated) if oldest_first else -dated
        )
        if limit < len(order):
            order = np.partition(order, limit)[:limit]
        return (np.abs(np.sort(order)) % ID_RANGE).tolist()

    @cached_property
    def shared_columns(self) -> tuple[Ids, Ids, Ids]:
        """The keys of both segments, where the base lacks some, and the recent ones' places."""
        lacking = self.recent.keys[~np.isin(self.recent.keys, self.base.keys, assume_unique=True)]
        gaps = np.searchsorted(self.base.keys, lacking)
        keys = np.insert(self.base.keys, gaps, lacking) if len(lacking) else self.base.keys
        return keys, gaps, np.searchsorted(keys, self.recent.keys)

    def tally(self, papers: BitMap) -> Tally:
        in_base, in_recent = self.rows_of(papers)
        keys, gaps, places = self.shared_columns
        counts = self.base.counts(in_base)
        if len(places):
            counts = np.insert(counts, gaps, 0)
            counts[places] += self.recent.counts(in_recent)
        return Tally(keys, counts)
