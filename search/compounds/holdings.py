"""The library's chemistry as arrays, with an entry for each occurrence of a name."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biotext.annotation import Role
from search.compounds.names import names_of
from search.compounds.runs import are_in, distinct
from search.filters import Filters
from search.index import Snapshot
from search.index.occurrences import IN_PROTEIN, NO_ROLE, PLACE_BITS, ROLE_NUMBERS, Sort
from search.index.table import Ids, TableSegment, ids_in

Mask = NDArray[np.bool_]


class Coverage(NamedTuple):
    papers: int
    mentions: int
    without_structure: int

    def __str__(self) -> str:
        return (
            f"This searches the titles and abstracts of {self.papers:,} papers, not full texts. "
            f"{self.without_structure:,} of their {self.mentions:,} chemical mentions have no "
            "structure, as with classes and unknown names: those match by name and group only."
        )


def entries(segment: TableSegment, live: Mask | None = None) -> tuple[Ids, Ids]:
    lengths = np.diff(segment.starts)
    kept = slice(None) if live is None else np.repeat(live, lengths)
    return np.repeat(segment.ids, lengths)[kept], segment.keys[segment.columns[kept]]


class Holdings:
    def __init__(self, index: Snapshot) -> None:
        self.index, table = index, index.occurrences
        self.names = names_of(index.dictionary)
        self.names.grow()
        self.size = len(self.names.meaning)
        both = zip(entries(table.base, table.live), entries(table.recent), strict=True)
        papers, keys = map(np.concatenate, both)
        self.paper, self.row = papers.astype(np.int32), (keys >> PLACE_BITS).astype(np.int32)
        self.sentence = (keys >> 12 & 0xFFF).astype(np.uint16)
        self.reaction, self.role = (
            (keys >> 4 & 0xFF).astype(np.uint8),
            (keys & 0xF).astype(np.uint8),
        )
        self.in_reactions = np.flatnonzero(self.reaction)
        self.recency = np.zeros(self.paper.max(initial=0) + 1, np.int64)
        self.recency[table.base.ids[table.live]] = table.base.recencies[table.live]
        self.recency[table.recent.ids] = table.recent.recencies
        self.passing = lru_cache(maxsize=20)(self.read_passing)
        self.mentions = lru_cache(maxsize=20)(self.count_mentions)

    def read_passing(self, filters: Filters) -> Mask:
        """For each paper id."""
        ids = ids_in(self.index.words.passing(filters))
        mask = np.zeros(len(self.recency), bool)
        mask[ids[ids < len(mask)]] = True
        return mask

    def count_mentions(self, filters: Filters) -> Ids:
        """For each name. A compound in a reaction has a second entry, for its role."""
        is_other = ~self.names.of_sort(Sort.COMPOUND)[self.row]
        is_first = is_other | np.isin(self.role, (NO_ROLE, IN_PROTEIN))
        counted = self.passing(filters)[self.paper] & is_first
        return np.bincount(self.row[counted], minlength=self.size)

    def coverage(self, filters: Filters) -> Coverage:
        mentions = self.mentions(filters) * self.names.of_sort(Sort.COMPOUND)[: self.size]
        unstructured = mentions[self.names.structure[: self.size] < 0]
        papers = len(self.index.words.passing(filters))
        return Coverage(papers, int(mentions.sum()), int(unstructured.sum()))

    def mask_of(self, rows: Ids | list[int]) -> Mask:
        """Another thread may have read names that came after this view of the index."""
        rows = np.asarray(rows, np.int64)
        mask = np.zeros(self.size, bool)
        mask[rows[rows < self.size]] = True
        return mask

    def has_role(self, places: Ids, *roles: Role) -> Mask:
        return np.isin(self.role[places], [ROLE_NUMBERS[each] for each in roles])

    def in_role(self, places: Ids, *roles: Role) -> Ids:
        return places[self.has_role(places, *roles)]

    def reactions_at(self, places: Ids) -> Ids:
        """A number for each reaction of each paper."""
        return self.paper[places].astype(np.int64) << 12 | self.reaction[places]

    def sentences_at(self, places: Ids) -> Ids:
        return self.paper[places].astype(np.int64) << 12 | self.sentence[places]

    def parts_of(self, reactions: Ids) -> Ids:
        return self.in_reactions[are_in(self.reactions_at(self.in_reactions), distinct(reactions))]

    def commonest(self, rows: Ids | list[int], filters: Filters) -> list[int]:
        """Those of the names that these papers use."""
        mentions = self.mentions(filters)
        used = np.flatnonzero(self.mask_of(rows) & (mentions > 0))
        return used[np.argsort(-mentions[used], kind="stable")].tolist()


holdings_of = lru_cache(maxsize=1)(Holdings)
