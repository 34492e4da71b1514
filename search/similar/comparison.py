"""Likenesses between some profiles and others, as matrices."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from biotext.encoders import Encoder, Vectors
from biotext.encoders.base import Article, unit_length
from corpus.citation import Citation
from search import fusion, meaning
from search.index import Snapshot
from search.similar.profiles import Profile, Sparse, Weights

MEANING_WEIGHT = 0.6
# Closeness in meaning is about this times the root of the likeness in words.
MEANING_BY_WORDS = 1.3

Some = Sequence[Profile]


def encoder_of(index: Snapshot) -> Encoder | None:
    return meaning.encoder_for(index.manifest.space) if index.vectors else None


def vectors_for(encoder: Encoder, citations: Sequence[Citation]) -> Vectors:
    return encoder.encode_articles([Article(each.title, each.abstract) for each in citations])


def matrix_of(rows: Sequence[Sparse], columns: Any = None) -> Any:
    """`columns` are those of another matrix with the same keys."""
    from scipy.sparse import csr_matrix

    if columns is None:
        columns = np.unique(np.concatenate([row.keys for row in rows]), return_inverse=True)[1]
    starts = np.cumsum([0, *(len(row.keys) for row in rows)])
    cells = np.concatenate([row.weights for row in rows]), columns, starts
    return csr_matrix(cells, shape=(len(rows), columns.max(initial=0) + 1))


class Space:
    """The vectors of one index, on a scale from 0 for unrelated texts to 1 for the same."""

    def __init__(self, index: Snapshot) -> None:
        self.index = index
        self.encoder = encoder_of(index)
        unrelated, spread = meaning.scale_of(self.encoder) if self.encoder else (0.0, 1.0)
        self.floor = unrelated / (unrelated + spread) if spread > 0 else 0.0

    def scaled(self, cosines: Any) -> Any:
        return np.maximum((cosines - self.floor) / (1 - self.floor), 0)

    def vectors_of(self, some: Some) -> tuple[Vectors, Weights]:
        """At unit length, and how far each is trusted: not at all where there is none."""
        ids = [each.id for each in some]
        rows = self.index.vectors.rows_of(ids) if self.index.vectors else {}
        found = [rows[each.id].vector if each.id in rows else each.vector for each in some]
        blank = np.zeros(max((len(each) for each in found if each is not None), default=1), "f")
        vectors = unit_length(np.stack([blank if each is None else each for each in found]))
        is_pooled = [pk in rows and rows[pk].is_pooled for pk in ids]
        return vectors, vectors.any(axis=1) * np.where(is_pooled, fusion.TRUST_IN_POOLED, 1.0)


class Comparison:
    """Each method gives a row for each of `some`, and a column for each of `others`."""

    def __init__(self, space: Space, profiles: Iterable[Profile]) -> None:
        self.space = space
        self.profiles = list(dict.fromkeys(profiles))
        self.places = {each: place for place, each in enumerate(self.profiles)}
        self.vectors, self.trust = space.vectors_of(self.profiles)
        self.by_words = matrix_of([each.words for each in self.profiles])

    @cached_property
    def by_even_words(self) -> Any:
        return matrix_of([each.even_words for each in self.profiles], self.by_words.indices)

    def at(self, some: Some) -> list[int]:
        return [self.places[each] for each in some]

    def product(self, left: Any, right: Any, some: Some, others: Some) -> Weights:
        return (left[self.at(some)] @ right[self.at(others)].T).toarray()

    def words(self, some: Some, others: Some) -> Weights:
        return self.product(self.by_words, self.by_words, some, others)

    def even_words(self, some: Some, others: Some) -> Weights:
        return self.product(self.by_even_words, self.by_even_words, some, others)

    def tags(self, some: Some, others: Some) -> Weights:
        """Key terms, concepts, MeSH headings and references."""
        by_tags = matrix_of([each.tags for each in self.profiles])
        return self.product(by_tags, by_tags, some, others)

    def covered(self, some: Some, others: Some) -> Weights:
        """The share of each one's weight that lies in words which the other has too."""
        squares, present = self.by_words.copy(), self.by_words.copy()
        squares.data **= 2
        present.data[:] = 1
        return self.product(squares, present, some, others)

    def meaning(self, some: Some, others: Some, guess: Weights) -> Weights:
        """`guess` stands in for vectors, so that no paper is ranked by how far it has come."""
        rows, columns = self.at(some), self.at(others)
        # Not BLAS, whose threads cost more than they save here.
        cosines = np.einsum("ik,jk->ij", self.vectors[rows], self.vectors[columns])
        trust = np.outer(self.trust[rows], self.trust[columns])
        return trust * self.space.scaled(cosines) + (1 - trust) * guess

    def likeness_and_meaning(self, some: Some, others: Some) -> tuple[Weights, Weights]:
        """The likeness is about 0.1 for unrelated papers, and 0.6 for two on one subject."""
        words = self.words(some, others)
        meant = self.meaning(some, others, np.minimum(MEANING_BY_WORDS * words**0.5, 1))
        return words + MEANING_WEIGHT * meant, meant


def direct_citations(some: Some, others: Some) -> Weights:
    """1 where the first cites the second."""
    pmids = {each.pmid for each in others}
    cited = [pmids.intersection(each.cites) for each in some]
    return np.array([[other.pmid in own for other in others] for own in cited], float)
