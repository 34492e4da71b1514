"""The order of a set of results: BM25 and vectors together."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
from pyroaring import BitMap

from biotext.encoders import Vectors
from biotext.words import stems
from corpus import vectors
from corpus.papers import FullPaper, load
from search import fusion
from search.filters import Filters
from search.index import Snapshot
from search.index.words import Scores
from search.query import ParsedQuery, by_authors

# Each index nominates this many papers. Further results follow in the order of BM25.
DEPTH = 200
# The word index is slow to take a set of more papers than this. It is then asked for some times
# as many of all papers, of which those in the set are kept.
FEW = 1000
MOST_SURPLUS = 10
VECTOR_WEIGHT = 0.5
FEEDBACK_PAPERS = 3
REREAD = 20
PHRASE_WEIGHT = 0.2


@dataclass
class Ranking:
    index: Snapshot
    query: ParsedQuery
    filters: Filters
    # Among which the scores are scaled. They pass the filters, and include the results.
    rivals: BitMap
    vector: Vectors | None = None
    # The nearest of the rivals, where they are known already.
    nearest: list[int] = field(default_factory=list)
    best_by_words: Scores = field(default_factory=dict)
    # The papers whose title the query is.
    titled: BitMap = field(default_factory=BitMap)
    by_phrases: bool = False
    # Those that had to be read, so that nobody need load them again.
    loaded: dict[int, FullPaper] = field(default_factory=dict)

    def page(self, papers: BitMap, limit: int, offset: int) -> Scores:
        """Every one of the papers has its place, and no other has."""
        ranked = {pk: score for pk, score in self.head.items() if pk in papers}
        if self.by_phrases:
            ranked = self.with_phrases(ranked)
        if offset + limit > len(ranked) and len(papers) > len(ranked):
            ranked |= self.tail(papers - BitMap(ranked), min(ranked.values(), default=1.0))
        return dict(islice(ranked.items(), offset, offset + limit))

    def with_phrases(self, ranked: Scores) -> Scores:
        """Among the best, a paper gains by the share of the query's word pairs that it has."""
        if not (pairs := set(pairwise(stems(self.query.text)))):
            return ranked
        self.loaded = {p.id: p for p in load(self.filters.scope, islice(ranked, REREAD))}
        for pk, paper in self.loaded.items():
            shared = pairs.intersection(pairwise(stems(paper.citation.text)))
            ranked[pk] += PHRASE_WEIGHT * len(shared) / len(pairs)
        return dict(fusion.best_first(ranked))

    def narrowed(self, filters: Filters, nearest: list[int]) -> Ranking:
        """`nearest` are the nearest that are known to pass the filters."""
        known = nearest[:DEPTH] if len(nearest) >= DEPTH else []
        rivals = self.index.words.passing(filters)
        return replace(self, filters=filters, rivals=rivals, nearest=known, best_by_words={})

    def by_words(self, papers: BitMap, depth: int) -> Scores:
        if len(papers) <= FEW:
            found = self.index.words.scores(self.query.scoring, list(papers))
        else:
            passing = self.index.words.passing(self.filters)
            surplus = min(len(passing) // len(papers) * 2 - 1, MOST_SURPLUS)
            found = self.index.words.top(self.query.scoring, self.filters, surplus * depth)
        return dict(fusion.best_first({pk: s for pk, s in found.items() if pk in papers})[:depth])

    def nominate_by_words(self) -> Scores:
        self.best_by_words = self.best_by_words or self.by_words(self.rivals, DEPTH)
        return self.best_by_words

    @cached_property
    def head(self) -> Scores:
        index, vector = self.index, self.vector
        bm25 = dict(self.nominate_by_words())
        nominated = set(self.titled & self.rivals)
        if index.vectors and vector is not None:
            nominated.update(self.nearest or index.vectors.nearest(vector, self.rivals, DEPTH))
        bm25 |= index.words.scores(self.query.scoring, nominated - bm25.keys())
        scores = by_words = dict.fromkeys(nominated, 0.0) | fusion.rescaled(bm25, 0.0)
        if index.vectors and vector is not None:
            first = fusion.fuse(by_words, index.vectors.closeness(vector, by_words), VECTOR_WEIGHT)
            vector = moved_towards_the_best(vector, first, index.manifest.space)
            scores = fusion.fuse(by_words, index.vectors.closeness(vector, by_words), VECTOR_WEIGHT)
        # Where the query is an author's name, their papers come before any that has its words.
        for paper_id in index.words.papers(by_authors([self.query.text])) & BitMap(scores):
            scores[paper_id] += 1
        for paper_id in self.titled & self.rivals:
            scores[paper_id] += 2
        return dict(fusion.best_first(scores))

    def tail(self, papers: BitMap, highest: float) -> Scores:
        """Those that have none of the words come last, the newest first."""
        bm25 = self.by_words(papers, self.index.words.size)
        scale = highest / (max(bm25.values(), default=0.0) or 1.0)
        rest = self.index.table.newest(papers - BitMap(bm25), len(papers))
        return {pk: score * scale for pk, score in bm25.items()} | dict.fromkeys(rest, 0.0)


def moved_towards_the_best(vector: Vectors, scores: Scores, space: int) -> Vectors:
    """Rocchio's feedback. It only reorders the results: it neither adds nor drops one."""
    best = vectors.load([pk for pk, _ in fusion.best_first(scores)[:FEEDBACK_PAPERS]], space)
    weights = [scores[pk] ** 4 for pk in best]
    if not sum(weights):
        return vector
    return vector + np.average(list(best.values()), axis=0, weights=weights).astype(np.float32)
