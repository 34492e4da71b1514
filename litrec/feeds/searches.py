"""The papers that an interest names by a search, a concept or an author."""

import re
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from pyroaring import BitMap

from corpus.errors import Refusal
from search.asked import Asked
from search.filters import Filters
from search.index import Snapshot
from search.results import Results

SAMPLES = 10


class Found(NamedTuple):
    papers: BitMap
    # Those that are results by their vector alone.
    by_meaning: BitMap
    first: list[int]
    # The concept's name, or the plain words.
    topic: str
    warnings: list[str]


def bare(name: str) -> str:
    """Without what a query would take for syntax."""
    return " ".join(re.sub(r"""["“”„\[\]*#]""", " ", name).split())


def for_concept(name: str, filters: Filters) -> Asked:
    return Asked(f'"{bare(name)}"[concept]', filters, "newest")


def for_author(name: str, filters: Filters) -> Asked:
    """Unquoted, so that more initials match; in lower case, so that none is an operator."""
    if not (words := re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", name.lower())):
        raise Refusal(f"“{name[:80]}” is not an author’s name.")
    return Asked(f"{' '.join(words)}[au]", filters, "newest")


def for_search(text: str, options: dict, filters: Filters) -> Asked:
    dropped, as_words = tuple(options.get("drop", ())), bool(options.get("words"))
    return Asked(text, filters, dropped=dropped, as_words=as_words, line=options.get("line"))


@cached(LRUCache(500), lambda index, *rest: (index.manifest, *rest), Lock())
def run(index: Snapshot, asked: Asked, with_first: bool) -> Found:
    results = Results(index, asked)
    plain, strategy = results.understood.plain, results.understood.strategy
    named = strategy.context.named if strategy else []
    topic = plain.text if plain else named[0].name if named else ""
    first = list(results.page(SAMPLES)) if with_first else []
    return Found(results.papers, results.by_meaning, first, topic, results.warnings)
