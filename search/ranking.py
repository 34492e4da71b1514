"""Search: BM25 and vectors together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from tantivy import Query

from biotext.encoders import Vectors
from corpus import papers, vectors
from corpus.errors import Refusal
from corpus.papers import FullPaper
from corpus.progress import progress
from search import fusion
from search.filters import Filters
from search.index import Snapshot, words
from search.query import ParsedQuery, parse, query_vector

# Each index nominates this many papers. Further matches follow in the order of BM25.
DEPTH = 200
MOST_AT_ONCE = 200_000
VECTOR_WEIGHT = 0.5
FEEDBACK_PAPERS = 3
# A paper with none of the query's words must be at least this close to be a result.
LEAST_CLOSENESS = 0.25


@dataclass(frozen=True)
class Hit:
    paper: FullPaper
    score: float
    shared_terms: list[str] | None = None

    def as_json(self) -> dict[str, Any]:
        shared = {} if self.shared_terms is None else {"shared_terms": self.shared_terms}
        return {**self.paper.as_json(), "score": round(self.score, 6), **shared}


@dataclass
class Results:
    query: ParsedQuery
    total: int = 0
    word_matches: int = 0
    hits: list[Hit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        results = [hit.as_json() for hit in self.hits]
        return {"total": self.total, "results": results, "notes": self.notes}


def search(index: Snapshot, text: str, filters: Filters, limit: int, offset: int = 0) -> Results:
    results, ranked = find(index, text, filters, limit, offset)
    results.hits = [Hit(paper, ranked[paper.id]) for paper in papers.load(filters.scope, ranked)]
    return results


def result_ids(index: Snapshot, text: str, filters: Filters, limit: int | None = None) -> list[int]:
    """All of them, or the first so many, in the order of the result list."""
    results, ranked = find(index, text, filters, min(limit or MOST_AT_ONCE, MOST_AT_ONCE), 0)
    if min(limit or results.total, results.total) > MOST_AT_ONCE:
        raise Refusal(f"These are over {MOST_AT_ONCE:,} results. Take fewer, or a whole corpus.")
    return list(ranked)


def find(
    index: Snapshot, text: str, filters: Filters, limit: int, offset: int
) -> tuple[Results, dict[int, float]]:
    """With no text, the newest papers."""
    results = Results(parse(text), notes=progress(filters.scope).notes)
    if not results.query.text:
        results.total = results.word_matches = index.words.count(Query.all_query(), filters)
        ranked = dict.fromkeys(index.words.newest(filters, limit, offset), 0.0)
    elif (named := papers_named(results.query, filters)) is not None:
        passing = index.words.top(words.among(named), filters, len(named))
        results.total = results.word_matches = len(passing)
        ranked = dict.fromkeys(sorted(passing)[offset : offset + limit], 1.0)
    else:
        ranked = rank(index, results, filters, limit, offset)
    return results, ranked


def papers_named(query: ParsedQuery, filters: Filters) -> set[int] | None:
    """PMIDs and DOIs ask for those papers alone. None where the query is to be read as words."""
    named: set[int] = set()
    for typed in set(query.identifiers):
        named |= papers.identified_by(filters.scope, typed, by_source_id=False)
    is_bare_number = not any(character.isalpha() or character == "/" for character in query.text)
    return named if named or (query.identifiers and not is_bare_number) else None


def rank(
    index: Snapshot, results: Results, filters: Filters, limit: int, offset: int
) -> dict[int, float]:
    """One page of paper ids with their scores. Fills in the counts of `results`."""
    matching = results.query.matching
    results.total = results.word_matches = index.words.count(matching, filters)
    bm25 = index.words.top(matching, filters, DEPTH)
    if index.vectors and (vector := vector_for(index, results)) is not None:
        nearest = index.vectors.nearest(vector, filters, DEPTH)
        bm25 |= index.words.scores(matching, nearest.keys() - bm25.keys())
        by_meaning = [
            pk for pk in nearest.keys() - bm25.keys() if nearest[pk].score >= LEAST_CLOSENESS
        ]
        results.total += len(by_meaning)
        by_words = fusion.rescaled(bm25, 0.0) | dict.fromkeys(by_meaning, 0.0)
        first = fusion.fuse(by_words, index.vectors.closeness(vector, by_words), VECTOR_WEIGHT)
        vector = moved_towards_the_best(vector, first, index.manifest.space)
        scores = fusion.fuse(by_words, index.vectors.closeness(vector, by_words), VECTOR_WEIGHT)
    else:
        scores = fusion.rescaled(bm25, 0.0)

    # Where the query is an author's name, their papers come before any that has its words.
    for paper_id in index.words.scores(words.by_authors([results.query.text]), scores):
        scores[paper_id] += 1
    head = fusion.best_first(scores)
    page = dict(head[offset : offset + limit])
    if len(page) < limit and results.total > len(head):
        rest = matching.and_must_not_match(words.among(bm25))
        tail = index.words.top(rest, filters, limit - len(page), max(0, offset - len(head)))
        scale = head[-1][1] / max(bm25.values())
        page |= {pk: score * scale for pk, score in tail.items()}
    return page


def vector_for(index: Snapshot, results: Results) -> Vectors | None:
    if not any(map(str.isalpha, results.query.text)):
        return None
    vector = query_vector(results.query.text, index.manifest.space)
    if vector is None:
        results.notes.append("The encoder is not available: this is ranked by words alone.")
    return vector if vector is not None and vector.any() else None


def moved_towards_the_best(vector: Vectors, scores: dict[int, float], space: int) -> Vectors:
    """Rocchio's feedback. It only reorders the results: it neither adds nor drops one."""
    best = vectors.load([pk for pk, _ in fusion.best_first(scores)[:FEEDBACK_PAPERS]], space)
    weights = [scores[pk] ** 2 for pk in best]
    if not sum(weights):
        return vector
    return vector + np.average(list(best.values()), axis=0, weights=weights).astype(np.float32)
