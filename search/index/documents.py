"""What the word index holds of a paper."""

from typing import Any

import msgspec
from tantivy import SchemaBuilder

from biotext.lexicon import Lexicon
from biotext.words import fold, spelled_out
from corpus.citation import Citation
from corpus.papers import FullPaper
from search.index.concepts import terms_of
from search.index.labels import labels_of
from search.index.table import ID_RANGE

# Unstemmed and with positions, for Boolean queries.
EXACT_FIELDS = (
    *("title", "abstract", "keyword", "heading", "substance"),
    *("subheading_or_type", "affiliation", "source"),
)
WHOLE_TERM_FIELDS = ("label", "facet", "category", "relation", "sentence", "name", "key_term")
# Tantivy hands out no set of documents, but it sums their bits by block, exactly up to 53 bits.
BLOCK_SIZE = 48
# Between two values of a field, so that no proximity reaches from one into the next.
GAP_TOKEN = {"text": "", "position": 1000, "position_length": 1, "offset_from": 0, "offset_to": 0}
GAP = msgspec.Raw(msgspec.json.encode({"text": "", "tokens": [GAP_TOKEN]}))

builder = SchemaBuilder()
for name in ("text", "about"):
    builder.add_text_field(name, tokenizer_name="stems", index_option="freq")
for name in EXACT_FIELDS:
    builder.add_text_field(name, tokenizer_name="exact")
for name in (*WHOLE_TERM_FIELDS, "concept"):
    builder.add_text_field(name, fast=name == "concept", tokenizer_name="raw", index_option="basic")
for name in ("id", "corpus", "year", "recency", "block", "bit"):
    builder.add_integer_field(name, indexed=name in ("id", "corpus"), fast=name != "corpus")
builder.add_integer_field("cites", indexed=True)
SCHEMA = builder.build()


def weighted_text(title: str, abstract: str) -> str:
    """The title counts twice."""
    return f"{title} {title} {abstract}"


def recency(paper: FullPaper) -> int:
    """As in PubMed, a missing month or day is the first. The id orders the papers of one day."""
    digits = "".join(filter(str.isdecimal, paper.citation.date[4:10]))
    month, day = int(digits[:2] or 1), int(digits[2:4] or 1)
    return ((paper.citation.year or 0) * 10_000 + month * 100 + day) * ID_RANGE + paper.id


def cited_pmids(citation: Citation) -> list[int]:
    cited = (each for each in citation.references if each != citation.pmid)
    return [int(each) for each in cited if each.isdecimal() and len(each) < 10]


def exact_values(citation: Citation) -> dict[str, list[str]]:
    qualifiers = dict.fromkeys(each for heading in citation.headings for each in heading.qualifiers)
    return {
        "title": [citation.title],
        "abstract": [citation.abstract],
        "keyword": citation.keywords,
        "heading": citation.mesh,
        "substance": citation.substances,
        "subheading_or_type": [*qualifiers, *citation.publication_types],
        "affiliation": citation.affiliations,
        "source": [*citation.authors, citation.journal, citation.journal_abbreviation],
    }


def apart(values: list[str]) -> list[Any]:
    spaced: list[Any] = [GAP] * (2 * len(values) - 1)
    spaced[::2] = values
    return spaced


def document(paper: FullPaper, lexicon: Lexicon | None, facet_terms: list[str]) -> str:
    """As JSON, which Tantivy reads faster than it takes hundreds of values one by one."""
    citation = paper.citation
    exact = {field: list(map(spelled_out, some)) for field, some in exact_values(citation).items()}
    about = [*exact["source"], *exact["heading"], *exact["keyword"], *exact["substance"]]
    block, place = divmod(paper.id, BLOCK_SIZE)
    entry: dict[str, Any] = {field: apart(some) for field, some in exact.items()} | {
        "id": paper.id,
        "block": block,
        "bit": 1 << place,
        "year": citation.year or 0,
        "recency": recency(paper),
        "corpus": paper.corpus_ids,
        "text": fold(weighted_text(*exact["title"], *exact["abstract"])),
        "about": fold(" ".join(about)),
        # Names need no gap: nobody asks for one near another.
        "source": [*exact["source"], *map(spelled_out, citation.short_authors)],
        "label": labels_of(citation),
        "facet": facet_terms,
        "cites": cited_pmids(citation),
    }
    if paper.annotation:
        for field, term in terms_of(citation.text, paper.annotation, lexicon):
            entry.setdefault(field, []).append(term)
        # Matched in lower case, shown as written.
        entry["key_term"] = [f"{term.lower()}\t{term}" for term in paper.annotation.key_terms]
    return msgspec.json.encode(entry).decode()
