"""The Tantivy index: words, concepts, relations, key terms and the fields that filters use."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from tantivy import DocAddress, Document, FieldType, Index, Occur, Query, SchemaBuilder

from biotext.lexicon import Lexicon
from biotext.words import ANALYZER, WORD, fold
from corpus import vocabulary
from corpus.citation import abbreviate
from corpus.papers import FullPaper
from search.filters import Filters
from search.index.concepts import Tie, terms_of

WRITER_BYTES = 48_000_000

SCHEMA = (
    SchemaBuilder()
    .add_integer_field("id", indexed=True, fast=True)
    .add_text_field("text", tokenizer_name="stems", index_option="freq")
    .add_text_field("about", tokenizer_name="stems", index_option="freq")
    .add_text_field("author", tokenizer_name="raw", index_option="basic")
    .add_text_field("concept", fast=True, tokenizer_name="raw", index_option="basic")
    .add_text_field("category", tokenizer_name="raw", index_option="basic")
    .add_text_field("relation", tokenizer_name="raw", index_option="basic")
    .add_text_field("key_term", tokenizer_name="raw", index_option="basic")
    .add_text_field("journal", tokenizer_name="raw", index_option="basic")
    .add_integer_field("corpus", indexed=True)
    .add_integer_field("year", fast=True)
    .add_integer_field("recency", fast=True)
    .build()
)

ALL = Query.all_query()

Scores = dict[int, float]


def weighted_text(title: str, abstract: str) -> str:
    """The title counts twice."""
    return f"{title} {title} {abstract}"


def author_key(family: str, initials: str) -> str:
    return " ".join("".join(WORD.findall(fold(part).lower())) for part in (family, initials))


@lru_cache(maxsize=50_000)
def author_keys(name: str) -> set[str]:
    """As in PubMed, both "Jack CR" and "Jack C" find "Jack, Clifford R, Jr"."""
    family, _, initials = abbreviate(", ".join(name.split(", ")[:2])).rpartition(" ")
    return {author_key(family, some) for some in {initials[:1], initials[:2], initials}}


def by_authors(names: Iterable[str], weight: float = 1.0) -> Query:
    parts = (re.sub(r"\.\s*", "", name).rpartition(" ") for name in names)
    return any_of(
        "author", {author_key(family, rest): weight for family, _, rest in parts if family}
    )


def document(paper: FullPaper, lexicon: Lexicon | None) -> Document:
    citation = paper.citation
    entry = Document()
    entry.add_integer("id", paper.id)
    entry.add_text("text", fold(weighted_text(citation.title, citation.abstract)))
    names = [*citation.authors, citation.journal, citation.journal_abbreviation]
    subjects = [*citation.mesh, *citation.keywords, *citation.substances]
    entry.add_text("about", fold(" ".join([*names, *subjects])))
    for name in citation.authors:
        for key in author_keys(name):
            entry.add_text("author", key)
    if journal := citation.journal[:300]:
        entry.add_text("journal", f"{journal.lower()}\t{journal}")
    for corpus_id in paper.corpus_ids:
        entry.add_integer("corpus", corpus_id)
    entry.add_integer("year", citation.year or 0)
    month_and_day = "".join(filter(str.isdecimal, citation.date[4:10]))[:4].ljust(4, "0")
    date = (citation.year or 0) * 10_000 + int(month_and_day)
    # With the id, every node lists the papers of one day in the same order.
    entry.add_integer("recency", date * 10**10 + paper.id)
    if paper.annotation:
        for field, term in terms_of(paper.annotation, lexicon):
            entry.add_text(field, term)
        for term in paper.annotation.key_terms:
            # Matched in lower case, shown as written.
            entry.add_text("key_term", f"{term.lower()}\t{term}")
    return entry


def open_index(folder: Path, create: bool = False) -> Index:
    index = Index(SCHEMA, str(folder)) if create else Index.open(str(folder))
    index.register_tokenizer("stems", ANALYZER)
    index.config_reader(reload_policy="manual")
    return index


class WordWriter:
    def __init__(self, folder: Path, is_new: bool) -> None:
        self.is_new = is_new
        self.replaced = 0
        index = open_index(folder, create=is_new)
        self.before = index.searcher()
        self.writer = index.writer(WRITER_BYTES, num_threads=1)

    def replace(self, paper_ids: Iterable[int], papers: Iterable[FullPaper]) -> None:
        """`papers` are those of the ids that still exist."""
        if not self.is_new:
            outdated = among(list(paper_ids))
            self.replaced += self.before.search(outdated, 1).count  # type: ignore[attr-defined]
            self.writer.delete_documents_by_query(outdated)
        lexicon = vocabulary.of_library()
        for paper in papers:
            self.writer.add_document(document(paper, lexicon))

    def close(self, commit: bool) -> None:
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


def having(concept: str) -> Query:
    """An HPO category is had through any phenotype below it."""
    return either(any_of("concept", {concept: 1.0}), any_of("category", {concept: 1.0}))


def stating(ties: Iterable[Tie]) -> Query:
    return any_of("relation", {tie.term: 1.0 for tie in ties})


def among(paper_ids: Collection[int]) -> Query:
    return Query.term_set_query(SCHEMA, "id", list(paper_ids))


def restricted(query: Query, *conditions: Query) -> Query:
    return query.and_must_match(*(Query.const_score_query(each, 0.0) for each in conditions))


def passing(filters: Filters) -> Query:
    in_corpora = either(
        *(Query.term_query(SCHEMA, "corpus", pk) for pk in filters.scope.corpus_ids)
    )
    if not filters.years:
        return in_corpora
    in_years = Query.range_query(SCHEMA, "year", FieldType.Integer, *filters.years)
    return in_corpora.and_must_match(in_years)


class WordIndex:
    def __init__(self, folder: Path) -> None:
        self.searcher = open_index(folder).searcher()
        self.size = self.searcher.num_docs
        self.idf = lru_cache(maxsize=200_000)(self.read_idf)

    def read_idf(self, stem: str) -> float:
        # Replaced documents are counted until their segment is merged.
        papers = min(self.searcher.doc_freq("text", stem), self.size)
        return 1 + math.log((1 + self.size) / (1 + papers))

    def ids_at(self, hits: list[tuple[float, DocAddress]]) -> Scores:
        ids = self.searcher.fast_field_values("id", [address for _, address in hits])
        return {int(paper_id or 0): score for paper_id, (score, _) in zip(ids, hits, strict=True)}

    def count(self, query: Query, filters: Filters) -> int:
        return self.searcher.search(restricted(query, passing(filters)), 1).count  # type: ignore[attr-defined]

    def top(self, query: Query, filters: Filters, limit: int, offset: int = 0) -> Scores:
        """The best by BM25, best first."""
        return self.page(restricted(query, passing(filters)), limit, offset)

    def scores(self, query: Query, paper_ids: Collection[int]) -> Scores:
        """BM25 for those of these papers that match."""
        return self.page(restricted(query, among(paper_ids)), len(paper_ids), 0)

    def newest(self, filters: Filters, limit: int, offset: int, query: Query = ALL) -> list[int]:
        return list(self.page(restricted(query, passing(filters)), limit, offset, "recency"))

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
        found = self.searcher.aggregate(restricted(query, passing(filters)), {"": {"terms": terms}})
        counts = [(each["key"], each["doc_count"]) for each in found[""]["buckets"]]
        return dict(sorted(counts, key=lambda pair: (-pair[1], pair[0])))

    def ties(self, concept: str, filters: Filters) -> dict[Tie, int]:
        """A concept's relations, each with its number of papers, the commonest first."""
        found = self.searcher.terms_with_prefix("relation", f"{concept}\t", passing(filters))
        return {Tie(*term.split("\t")): count for term, count in found if count}

    def commonest(
        self, field: str, filters: Filters, limit: int, prefix: str = ""
    ) -> list[tuple[str, int]]:
        """The commonest key terms or journals, each with its number of papers."""
        found = self.searcher.terms_with_prefix(
            field, prefix.lower(), passing(filters), limit=4 * limit
        )
        terms: dict[str, tuple[str, int]] = {}
        for entry, count in found:
            lowered, _, written = entry.partition("\t")
            first, total = terms.get(lowered, (written or lowered, 0))
            terms[lowered] = first, total + count
        return sorted((term for term in terms.values() if term[1]), key=lambda t: -t[1])[:limit]
