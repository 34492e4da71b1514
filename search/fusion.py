"""One score from a score for words and a score for vectors."""

from collections.abc import Mapping
from heapq import nlargest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from search.index.vectors import Closeness

# How much of the vectors' weight a pooled vector gets. The rest goes back to the words, as all
# of it does for a paper with no vector, so that a paper is not ranked by how far it has come.
TRUST_IN_POOLED = 0.7
FLOOR_RANK = 200


def rescaled(scores: Mapping[int, float], floor: float) -> dict[int, float]:
    """From 0 at the floor and below to 1 for the best."""
    span = max(scores.values(), default=floor) - floor
    return {
        key: max(0.0, score - floor) / span if span > 0 else 1.0 for key, score in scores.items()
    }


def min_max(scores: Mapping[int, float]) -> dict[int, float]:
    """The floor is at a fixed rank, since the very worst score says little about the best."""
    return rescaled(scores, min(nlargest(FLOOR_RANK, scores.values()), default=0.0))


def fuse(
    by_words: Mapping[int, float],
    by_vectors: Mapping[int, Closeness],
    vector_weight: float,
) -> dict[int, float]:
    """A weighted sum of min-max scores for the papers in `by_words`, which is scaled already."""
    closeness = min_max({pk: each.score for pk, each in by_vectors.items()})
    fused = {}
    for pk, word_score in by_words.items():
        trust = (
            0.0 if pk not in by_vectors else TRUST_IN_POOLED if by_vectors[pk].is_pooled else 1.0
        )
        weight = vector_weight * trust
        fused[pk] = (1 - weight) * word_score + weight * closeness.get(pk, 0.0)
    return fused


def best_first(scores: Mapping[int, float]) -> list[tuple[int, float]]:
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))
