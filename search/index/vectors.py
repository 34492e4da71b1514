"""The FAISS index, as immutable segments: a large base and a small one for recent changes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from biotext.encoders import Vectors
from search.index import gpu
from search.index.table import Ids, bitmap_of, ids_in

Mask = NDArray[np.bool_]


class Row(NamedTuple):
    paper_id: int
    vector: Vectors
    is_pooled: bool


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
    # For each vector: its paper, and whether the vector is pooled.
    rows: Ids
    # The papers whose vector in the base no longer holds.
    replaces: Ids
    gpu_copy: gpu.GpuCopy | None = None

    @classmethod
    def of(cls, batches: Iterable[Sequence[Row]] = (), replaces: Collection[int] = ()) -> Segment:
        index, rows = None, [np.empty((0, 2), np.int64)]
        for batch in filter(None, batches):
            index = index or flat_index(len(batch[0].vector))
            index.add(np.stack([row.vector for row in batch]))
            rows.append(np.array([(row.paper_id, row.is_pooled) for row in batch]))
        return cls(index, np.concatenate(rows), np.array(list(replaces), np.int64))

    @classmethod
    def load(cls, stem: Path, writable: bool = False) -> Segment:
        with np.load(stem.with_suffix(".npz")) as arrays:
            segment = cls(None, arrays["rows"], arrays["replaces"])
        if len(segment.rows):
            flags = 0 if writable else faiss.IO_FLAG_MMAP_IFC
            segment.index = faiss.read_index(str(stem.with_suffix(".faiss")), flags)
        return segment

    def save(self, stem: Path) -> None:
        np.savez(stem.with_suffix(".npz"), rows=self.rows, replaces=self.replaces)
        if len(self.rows):
            faiss.write_index(self.index, str(stem.with_suffix(".faiss")))

    @cached_property
    def ids(self) -> Ids:
        return self.rows[:, 0].copy()

    def merged_with(self, newer: Segment) -> Segment:
        """This uses up both."""
        index, outdated = self.index, np.isin(self.ids, newer.replaces)
        if outdated.any():
            index.remove_ids(np.flatnonzero(outdated))  # A flat index keeps its order.
        if len(newer.rows):
            index = index or flat_index(newer.index.d)
            index.merge_from(newer.index)
        rows = np.concatenate([self.rows[~outdated], newer.rows])
        return Segment(index, rows, np.union1d(self.replaces, newer.replaces))

    def search(self, query: Vectors, mask: Mask, limit: int) -> tuple[Ids, Vectors]:
        """The rows of the closest, and their scores."""
        if not (limit := min(limit, int(mask.sum()))):
            return self.rows[:0], np.empty(0, np.float32)
        if (copy := self.gpu_copy) and copy.works and mask.sum() > gpu.MOST_NOMINATED >= limit:
            nominated = np.zeros_like(mask)
            nominated[copy.nominate(query)] = True
            # Under a narrow filter too few are left, and the CPU searches all that pass it.
            if (nominated & mask).sum() >= limit:
                mask = nominated & mask
        # One query cannot be split, and waiting for idle threads costs more than the search.
        faiss.omp_set_num_threads(1)
        bits = np.packbits(mask, bitorder="little")
        selector = faiss.IDSelectorBitmap(bits)
        [scores], [places] = self.index.search(
            query[None], limit, params=faiss.SearchParameters(sel=selector)
        )
        return self.rows[places], scores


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

    @cached_property
    def encoded(self) -> BitMap:
        """The papers that have the encoder's own vector."""
        ids = [each.ids[live & (each.rows[:, 1] == 0)] for each, live in self.segments]
        return bitmap_of(np.concatenate(ids))

    def rows_of(self, paper_ids: Collection[int]) -> dict[int, Row]:
        found, ids = {}, np.fromiter(paper_ids, np.int64)
        for segment, live in self.segments:
            places = np.flatnonzero(live & np.isin(segment.ids, ids, kind="table"))
            faiss.omp_set_num_threads(1)
            vectors = segment.index.reconstruct_batch(places) if len(places) else []
            for (pk, is_pooled), vector in zip(segment.rows[places].tolist(), vectors, strict=True):
                found[pk] = Row(pk, vector, bool(is_pooled))
        return found

    def search(self, query: Vectors, papers: BitMap, limit: int) -> tuple[Ids, Vectors]:
        """The rows of the closest of these papers, closest first, and their scores."""
        ids = ids_in(papers)
        found = (
            segment.search(query, live & np.isin(segment.ids, ids, kind="table"), limit)
            for segment, live in self.segments
        )
        rows, scores = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((rows[:, 0], -scores))[:limit]
        return rows[order], scores[order]

    def nearest(self, query: Vectors, papers: BitMap, limit: int) -> dict[int, Closeness]:
        rows, scores = self.search(query, papers, limit)
        return {
            paper_id: Closeness(score, bool(is_pooled))
            for (paper_id, is_pooled), score in zip(rows.tolist(), scores.tolist(), strict=True)
        }

    def closeness(self, query: Vectors, paper_ids: Collection[int]) -> dict[int, Closeness]:
        """For those of these papers that have a vector."""
        return self.nearest(query, BitMap(paper_ids), len(paper_ids))
