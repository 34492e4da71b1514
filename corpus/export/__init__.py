"""Papers in the formats that other programs read, and that litrec reads back."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import msgspec

from corpus import papers
from corpus.access import Scope
from corpus.batches import batched, id_batches
from corpus.errors import Refusal
from corpus.export import bibtex, medline, ris, table
from corpus.papers import FullPaper

FormatName = Literal["jsonl", "ris", "nbib", "bibtex", "csv"]


class Format(NamedTuple):
    label: str
    extension: str
    content_type: str
    write: Callable[[FullPaper], str]
    head: str = ""


def json_line(paper: FullPaper) -> str:
    return msgspec.json.encode(paper.as_json()).decode() + "\n"


FORMATS = {
    "ris": Format("RIS", "ris", "application/x-research-info-systems", ris.write),
    "nbib": Format("PubMed (.nbib)", "nbib", "application/nbib", medline.write),
    "bibtex": Format("BibTeX", "bib", "application/x-bibtex", bibtex.write),
    "csv": Format("CSV", "csv", "text/csv", table.write, table.HEAD),
    "jsonl": Format("JSON Lines", "jsonl", "application/jsonl", json_line),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise Refusal(f"The format must be one of {', '.join(FORMATS)}.")
    return FORMATS[name]


def export(
    scope: Scope,
    name: str = "jsonl",
    paper_ids: Iterable[int] | None = None,
    notes: Mapping[int, str] | None = None,
) -> Iterator[str]:
    """These papers in this order, or else all of the scope's."""
    chosen = format_named(name)
    yield chosen.head
    for ids in id_batches(scope.papers) if paper_ids is None else batched(paper_ids):
        loaded = papers.load(scope, ids)
        if notes:
            loaded = [replace(each, note=notes.get(each.id, "")) for each in loaded]
        yield "".join(map(chosen.write, loaded))
