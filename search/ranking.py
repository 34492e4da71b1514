"""Search: BM25 and vectors together."""

from dataclasses import dataclass, field
from typing import Any

from tantivy import Query

from corpus import papers
from corpus.papers import FullPaper
from corpus.progress import progress
from search import fusion
from search.filters import Filters
from search.index import Snapshot, words
from search.query import ParsedQuery, parse, query_vector

# Each index nominates this many papers. Further matches follow in the order of BM25.
DEPTH = 200
VECTOR_WEIGHT = 0.4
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
    """With no text, the newest papers."""
    results = Results(parse(text), notes=progress(filters.scope).notes)
    if not results.query.text:
        results.total = results.word_matches = index.words.count(Query.all_query(), filters)
        ranked = dict.fromkeys(index.words.newest(filters, limit, offset), 0.0)
    elif named := papers.identified_by(filters.scope, results.query.text, by_source_id=False):
        # A PMID or a DOI asks for that paper, and not for others with the same digits.
        passing = index.words.top(words.among(named), filters, len(named))
        results.total = results.word_matches = len(passing)
        ranked = dict.fromkeys(sorted(passing)[offset : offset + limit], 1.0)
    else:
        ranked = rank(index, results, filters, limit, offset)
    results.hits = [Hit(paper, ranked[paper.id]) for paper in papers.load(filters.scope, ranked)]
    return results


def rank(
    index: Snapshot, results: Results, filters: Filters, limit: int, offset: int
) -> dict[int, float]:
    """One page of paper ids with their scores. Fills in the counts of `results`."""
    matching = results.query.matching
    results.total = results.word_matches = index.words.count(matching, filters)
    bm25 = index.words.top(matching, filters, DEPTH)
    close = {}
    floor = 0.0
    if index.vectors and any(map(str.isalnum, results.query.text)):
        vector = query_vector(results.query.text, index.manifest.space)
        if vector is None:
            results.notes.append("The encoder is not available: this is ranked by words alone.")
        elif vector.any() and (close := index.vectors.nearest(vector, filters, DEPTH)):
            floor = min(each.score for each in close.values())
            bm25 |= index.words.scores(matching, close.keys() - bm25.keys())
            close |= index.vectors.closeness(vector, bm25.keys() - close.keys())

    by_meaning = [pk for pk in close if pk not in bm25 and close[pk].score >= LEAST_CLOSENESS]
    results.total += len(by_meaning)
    by_words = fusion.rescaled(bm25, 0.0) | dict.fromkeys(by_meaning, 0.0)
    head = fusion.best_first(fusion.fuse(by_words, close, floor, VECTOR_WEIGHT))
    page = dict(head[offset : offset + limit])
    if len(page) < limit and results.total > len(head):
        rest = matching.and_must_not_match(words.among(bm25))
        tail = index.words.top(rest, filters, limit - len(page), max(0, offset - len(head)))
        scale = head[-1][1] / max(bm25.values())
        page |= {pk: score * scale for pk, score in tail.items()}
    return page
