"""The Tantivy index: writing it, building its queries, and running them."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pyroaring import BitMap
from tantivy import DocAddress, FieldType, Index, Occur, Query

from biotext.words import ANALYZER, EXACT_ANALYZER
from corpus import vocabulary
from corpus.papers import FullPaper
from search.filters import Filters
from search.index import facets
from search.index.concepts import Tie
from search.index.dictionary import DictionaryWriter
from search.index.documents import BLOCK_SIZE, SCHEMA, document, recency
from search.index.occurrences import PLACE_BITS, occurrences_in
from search.index.table import NewRows, bitmap_of

WRITER_BYTES = 64_000_000
# Tantivy refuses an aggregation of over 65,000 buckets.
IDS_AT_ONCE = 60_000 * BLOCK_SIZE
BITS_BY_BLOCK = {
    "": {"terms": {"field": "block", "size": 60_000}, "aggs": {"": {"sum": {"field": "bit"}}}}
}

# Tantivy is slow to take a larger set of ids.
MOST_LISTED = 10_000

ALL = Query.all_query()

Scores = dict[int, float]


def open_index(folder: Path, create: bool = False) -> Index:
    index = Index(SCHEMA, str(folder)) if create else Index.open(str(folder))
    index.register_tokenizer("stems", ANALYZER)
    index.register_tokenizer("exact", EXACT_ANALYZER)
    index.config_reader(reload_policy="manual")
    return index


class WordWriter:
    def __init__(self, folder: Path, is_new: bool) -> None:
        self.is_new = is_new
        self.replaced = 0
        self.rows, self.occurrences = NewRows(), NewRows()
        index = open_index(folder, create=is_new)
        self.before = index.searcher()
        self.writer = index.writer(WRITER_BYTES, num_threads=1)
        self.names = DictionaryWriter(folder, is_new)

    def replace(self, paper_ids: Iterable[int], papers: Iterable[FullPaper]) -> None:
        """`papers` are those of the ids that still exist."""
        if not self.is_new:
            outdated = among(list(paper_ids))
            self.replaced += self.before.search(outdated, 1).count  # type: ignore[attr-defined]
            self.writer.delete_documents_by_query(outdated)
        lexicon = vocabulary.of_library()
        for paper in papers:
            values = facets.terms_by_key(paper, lexicon)
            self.writer.add_json(document(paper, lexicon, list(values.values())))
            self.rows.add(recency(paper), values)
            found = (
                occurrences_in(paper.citation.text, paper.annotation) if paper.annotation else ()
            )
            if keys := [self.names.row_of(o.name, lexicon) << PLACE_BITS | o.place for o in found]:
                self.occurrences.add(recency(paper), keys)

    def close(self, commit: bool) -> None:
        self.names.close()
        if commit:
            self.writer.commit()
        self.writer.wait_merging_threads()


def any_of(field: str, weights: Mapping[str, float]) -> Query:
    option = "freq" if field in ("text", "about") else "basic"
    return either(
        *(
            Query.boost_query(Query.term_query(SCHEMA, field, term, option), weight)
            for term, weight in weights.items()
        )
    )


def either(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def one_of(field: str, terms: Iterable[str]) -> Query:
    """Unscored, and quick for thousands of terms."""
    return Query.term_set_query(SCHEMA, field, list(terms))


def in_range(field: str, first: int, last: int) -> Query:
    return Query.range_query(SCHEMA, field, FieldType.Integer, first, last)


def having(concept: str) -> Query:
    """An HPO category is had through any phenotype below it."""
    return either(any_of("concept", {concept: 1.0}), any_of("category", {concept: 1.0}))


def stating(ties: Iterable[Tie]) -> Query:
    return any_of("relation", {tie.term: 1.0 for tie in ties})


def citing(pmids: Iterable[int]) -> Query:
    """Scored, so that the papers which cite the most and the rarest of them come first."""
    return either(*(Query.term_query(SCHEMA, "cites", each, "basic") for each in pmids))


def among(paper_ids: Collection[int]) -> Query:
    return Query.term_set_query(SCHEMA, "id", list(paper_ids))


def restricted(query: Query, *conditions: Query) -> Query:
    return query.and_must_match(*(Query.const_score_query(each, 0.0) for each in conditions))


class WordIndex:
    def __init__(self, folder: Path) -> None:
        self.searcher = open_index(folder).searcher()
        self.size = self.searcher.num_docs
        self.idf = lru_cache(maxsize=200_000)(self.read_idf)
        self.facet_value = lru_cache(maxsize=20_000)(self.read_facet_value)
        self.passing = lru_cache(maxsize=100)(self.read_passing)

    def starting(self, field: str, prefix: str) -> list[str]:
        """From every corpus, so they are for building a query and not for showing."""
        return [term for term, _ in self.searcher.terms_with_prefix(field, prefix)]

    def likeliest(self, start: str) -> str:
        """The word that most titles have of those that start so."""
        found = self.searcher.terms_with_prefix("title", start, limit=1)
        return found[0][0] if found else start

    def holds(self, field: str, term: str) -> bool:
        return self.searcher.doc_freq(field, term) > 0

    def facet_terms(self, facet: str, value: str) -> list[str]:
        return self.starting("facet", facets.term_start(facets.key_of(facet, value)))

    def read_facet_value(self, key: int) -> str:
        return next(iter(self.starting("facet", facets.term_start(key))), "").partition("\t")[2]

    def condition(self, filters: Filters) -> Query:
        corpora = (Query.term_query(SCHEMA, "corpus", pk) for pk in filters.scope.corpus_ids)
        further = [
            one_of("facet", (term for value in values for term in self.facet_terms(facet, value)))
            for facet, values in filters.conditions()
        ]
        if filters.years:
            further.append(in_range("year", *filters.years))
        return either(*corpora).and_must_match(*further)

    def read_passing(self, filters: Filters) -> BitMap:
        return self.papers(self.condition(filters))

    @cached_property
    def last_id(self) -> int:
        return max(self.page(ALL, 1, 0, "id"), default=0)

    def papers(self, query: Query) -> BitMap:
        """All that match, in any corpus."""
        found = BitMap()
        for first in range(0, self.last_id + 1, IDS_AT_ONCE):
            part = restricted(query, in_range("id", first, first + IDS_AT_ONCE - 1))
            asked = query if self.last_id < IDS_AT_ONCE else part
            buckets = self.searcher.aggregate(asked, BITS_BY_BLOCK)[""]["buckets"]
            blocks = np.array([bucket["key"] for bucket in buckets], np.int64)
            sums = np.array([bucket[""]["value"] for bucket in buckets]).astype("<u8")
            rows, places = np.divmod(
                np.unpackbits(sums.view("u1"), bitorder="little").nonzero()[0], 64
            )
            found |= bitmap_of(blocks[rows] * BLOCK_SIZE + places)
        return found

    def read_idf(self, term: str | int, field: str = "text") -> float:
        # Replaced documents are counted until their segment is merged.
        papers = min(self.searcher.doc_freq(field, term), self.size)
        return 1 + math.log((1 + self.size) / (1 + papers))

    def ids_at(self, hits: list[tuple[float, DocAddress]]) -> Scores:
        ids = self.searcher.fast_field_values("id", [address for _, address in hits])
        return {int(paper_id or 0): score for paper_id, (score, _) in zip(ids, hits, strict=True)}

    def count(self, query: Query, filters: Filters) -> int:
        return self.searcher.search(restricted(query, self.condition(filters)), 1).count  # type: ignore[attr-defined]

    def has_any(self, query: Query, filters: Filters) -> bool:
        return bool(self.page(restricted(query, self.condition(filters)), 1, 0, "id"))

    def top(self, query: Query, filters: Filters, limit: int, offset: int = 0) -> Scores:
        """The best by BM25, best first."""
        return self.page(restricted(query, self.condition(filters)), limit, offset)

    def scores(self, query: Query, paper_ids: Collection[int]) -> Scores:
        """BM25 for those of these papers that match."""
        return self.page(restricted(query, among(paper_ids)), len(paper_ids), 0)

    def best_of(self, query: Query, papers: BitMap, limit: int) -> list[int]:
        """The best of any set by BM25."""
        if len(papers) <= limit or len(papers) <= min(MOST_LISTED, self.size // 10):
            return list(self.page(restricted(query, among(list(papers))), limit, 0))
        if papers.max() - papers.min() < self.last_id // 2:
            query = restricted(query, in_range("id", papers.min(), papers.max()))
        depth = 2 * limit
        while True:
            best = self.page(query, depth, 0)
            found = [pk for pk in best if pk in papers]
            if len(found) >= limit or len(best) < depth:
                return found[:limit]
            depth *= 8

    def newest(self, filters: Filters, limit: int, offset: int, query: Query = ALL) -> list[int]:
        return list(self.page(restricted(query, self.condition(filters)), limit, offset, "recency"))

    def page(
        self, query: Query, limit: int, offset: int, order_by_field: str | None = None
    ) -> Scores:
        # Tantivy panics at a limit of 0, and sets aside memory for all that is asked.
        limit = min(limit, self.size - offset)
        if limit <= 0:
            return {}
        return self.ids_at(self.searcher.search(query, limit, False, order_by_field, offset).hits)

    def tally(self, field: str, query: Query, filters: Filters, limit: int) -> dict[Any, int]:
        """The commonest concepts or years. It takes time for the matching papers only."""
        # Each segment nominates far more than is asked, so that the counts are not cut short.
        terms = {"field": field, "size": limit, "segment_size": max(20 * limit, 10_000)}
        found = self.searcher.aggregate(
            restricted(query, self.condition(filters)), {"": {"terms": terms}}
        )
        counts = [(each["key"], each["doc_count"]) for each in found[""]["buckets"]]
        return dict(sorted(counts, key=lambda pair: (-pair[1], pair[0])))

    def ties(self, concept: str, filters: Filters) -> dict[Tie, int]:
        """A concept's relations, each with its number of papers, the commonest first."""
        found = self.searcher.terms_with_prefix("relation", f"{concept}\t", self.condition(filters))
        return {Tie(*term.split("\t")): count for term, count in found if count}

    def completions(self, field: str, prefix: str, filters: Filters, limit: int) -> dict[str, int]:
        """The commonest terms that start so, each with its number of papers."""
        found = self.searcher.terms_with_prefix(field, prefix, self.condition(filters), limit)
        return {term: count for term, count in found if count}
