"""The FAISS index, as immutable segments: a large base and a small one for recent changes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from biotext.encoders import Vectors
from search.filters import Filters
from search.index import gpu

Ids = NDArray[np.int64]


class Row(NamedTuple):
    paper_id: int
    vector: Vectors
    year: int
    is_pooled: bool
    corpus_ids: Sequence[int]


class Closeness(NamedTuple):
    score: float
    is_pooled: bool


def flat_index(dimension: int) -> Any:
    # Vectors are stored in half precision, so this index is exact.
    return faiss.IndexScalarQuantizer(
        dimension, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
    )


@dataclass
class Segment:
    index: Any
    # For each vector: its paper, that paper's year, and whether the vector is pooled.
    rows: Ids
    # For each membership: the paper and the corpus.
    members: Ids
    # The papers whose vector in the base no longer holds.
    replaces: Ids
    gpu_copy: gpu.GpuCopy | None = None

    @classmethod
    def of(cls, batches: Iterable[Sequence[Row]] = (), replaces: Collection[int] = ()) -> "Segment":
        index = None
        rows, members = [np.empty((0, 3), np.int64)], [np.empty((0, 2), np.int64)]
        for batch in filter(None, batches):
            index = index or flat_index(len(batch[0].vector))
            index.add(np.stack([row.vector for row in batch]))
            rows.append(np.array([(row.paper_id, row.year, row.is_pooled) for row in batch]))
            pairs = [(row.paper_id, corpus) for row in batch for corpus in row.corpus_ids]
            members.append(np.array(pairs, np.int64).reshape(-1, 2))
        replaced = np.array(list(replaces), np.int64)
        return cls(index, np.concatenate(rows), np.concatenate(members), replaced)

    @classmethod
    def load(cls, stem: Path, writable: bool = False) -> "Segment":
        with np.load(stem.with_suffix(".npz")) as arrays:
            segment = cls(None, arrays["rows"], arrays["members"], arrays["replaces"])
        if len(segment.rows):
            flags = 0 if writable else faiss.IO_FLAG_MMAP_IFC
            segment.index = faiss.read_index(str(stem.with_suffix(".faiss")), flags)
        return segment

    def save(self, stem: Path) -> None:
        np.savez(
            stem.with_suffix(".npz"), rows=self.rows, members=self.members, replaces=self.replaces
        )
        if len(self.rows):
            faiss.write_index(self.index, str(stem.with_suffix(".faiss")))

    @property
    def ids(self) -> Ids:
        return self.rows[:, 0]

    def those_among(self, paper_ids: Ids) -> Ids:
        return np.intersect1d(self.ids, paper_ids)

    def absorb(self, newer: "Segment") -> None:
        """Take in a newer segment, in place of the rows that it replaces."""
        outdated = np.isin(self.ids, newer.replaces)
        if outdated.any():
            self.index.remove_ids(np.flatnonzero(outdated))  # A flat index keeps its order.
        if len(newer.rows):
            self.index = self.index or flat_index(newer.index.d)
            self.index.merge_from(newer.index)
        kept = self.members[~np.isin(self.members[:, 0], newer.replaces)]
        self.rows = np.concatenate([self.rows[~outdated], newer.rows])
        self.members = np.concatenate([kept, newer.members])
        self.replaces = np.union1d(self.replaces, newer.replaces)

    def passing(self, filters: Filters) -> NDArray[np.bool_]:
        in_scope = np.isin(self.members[:, 1], filters.scope.corpus_ids)
        mask = np.isin(self.ids, self.members[in_scope, 0])
        if years := filters.years:
            mask &= (years[0] <= self.rows[:, 1]) & (self.rows[:, 1] <= years[1])
        return mask

    def nearest(self, query: Vectors, mask: NDArray[np.bool_], limit: int) -> dict[int, Closeness]:
        if not (limit := min(limit, int(mask.sum()))):
            return {}
        if (copy := self.gpu_copy) and copy.works and mask.sum() > gpu.MOST_NOMINATED:
            nominated = np.zeros_like(mask)
            nominated[copy.nominate(query)] = True
            # Under a narrow filter too few are left, and the CPU searches all that pass it.
            if (nominated & mask).sum() >= limit:
                mask = nominated & mask
        # One query cannot be split, and waiting for idle threads costs more than the search.
        faiss.omp_set_num_threads(1)
        bits = np.packbits(mask, bitorder="little")
        selector = faiss.IDSelectorBitmap(bits)
        scores, places = self.index.search(
            query[None], limit, params=faiss.SearchParameters(sel=selector)
        )
        return {
            paper_id: Closeness(score, bool(is_pooled))
            for score, (paper_id, _, is_pooled) in zip(
                scores[0].tolist(), self.rows[places[0]].tolist(), strict=True
            )
        }


class VectorIndex:
    def __init__(self, base: Segment, recent: Segment) -> None:
        self.segments = [
            (base, ~np.isin(base.ids, recent.replaces)),
            (recent, np.ones(len(recent.rows), bool)),
        ]
        self.size = sum(int(live.sum()) for _, live in self.segments)

    @property
    def is_on_gpu(self) -> bool:
        return any(each.gpu_copy and each.gpu_copy.works for each, _ in self.segments)

    def nearest(self, query: Vectors, filters: Filters, limit: int) -> dict[int, Closeness]:
        """The closest papers that pass the filters, closest first."""
        found: dict[int, Closeness] = {}
        for segment, live in self.segments:
            found |= segment.nearest(query, live & segment.passing(filters), limit)
        return dict(sorted(found.items(), key=lambda item: (-item[1].score, item[0]))[:limit])

    def closeness(self, query: Vectors, paper_ids: Collection[int]) -> dict[int, Closeness]:
        """For those of these papers that have a vector."""
        found: dict[int, Closeness] = {}
        for segment, live in self.segments:
            wanted = live & np.isin(segment.ids, np.array(list(paper_ids), np.int64))
            found |= segment.nearest(query, wanted, len(paper_ids))
        return found
