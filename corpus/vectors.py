"""The stored vectors of papers, of either tier."""

from collections.abc import Collection, Sequence

import numpy as np

from biotext.encoders import Vectors
from corpus.models import PaperVector

STORED_AS = "<f2"


def save(paper_ids: Sequence[int], vectors: Vectors, space: int) -> None:
    PaperVector.objects.bulk_create(
        [
            PaperVector(paper_id=paper_id, space=space, content=vector.tobytes())
            for paper_id, vector in zip(paper_ids, vectors.astype(STORED_AS), strict=True)
        ],
        update_conflicts=True,
        update_fields=["space", "content"],
        unique_fields=["paper"],
    )


def load(paper_ids: Collection[int], space: int) -> dict[int, Vectors]:
    rows = PaperVector.objects.filter(paper__in=paper_ids, space=space)
    return {
        paper_id: np.frombuffer(content, STORED_AS).astype(np.float32)
        for paper_id, content in rows.values_list("paper_id", "content")
    }
