"""The few papers that are worth comparing closely with some others."""

from pyroaring import BitMap

from biotext.encoders import Vectors
from biotext.encoders.base import unit_length
from search.index import words
from search.similar.comparison import Some, Space
from search.similar.profiles import profiles_of

TELLING_STEMS = 24
MOST_READ = 20


class Nominator:
    def __init__(self, space: Space, examples: Some) -> None:
        self.space, self.index = space, space.index
        vectors, trust = space.vectors_of(examples)
        self.centre: Vectors | None = unit_length(vectors.sum(axis=0)) if trust.any() else None
        stems = profiles_of(self.index).telling_stems(tuple(examples[:MOST_READ]), TELLING_STEMS)
        self.query = words.any_of("text", stems)

    def among(self, papers: BitMap, depth: int) -> set[int]:
        """The best so many by words, and as many by vectors."""
        if len(papers) <= depth:
            return set(papers)
        found = set(self.index.words.best_of(self.query, papers, depth))
        if self.index.vectors and self.centre is not None:
            found.update(self.index.vectors.nearest(self.centre, papers, depth))
        return found

    def closeness_of_nth(self, papers: BitMap, rank: int) -> float:
        """Or of the farthest, where the papers are fewer."""
        if not self.index.vectors or self.centre is None:
            return 0.0
        rows, _ = self.index.vectors.search(self.centre, papers, rank)
        found = self.index.vectors.rows_of(rows[-1:, 0].tolist()).values()
        return sum(float(self.space.scaled(unit_length(e.vector) @ self.centre)) for e in found)
