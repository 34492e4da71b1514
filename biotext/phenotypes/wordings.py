"""The ways in which an ontology words each phenotype."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from biotext.phenotypes.english import FILLERS, IMPLIED, MEASURES, SIDES
from biotext.phenotypes.roots import root, singular
from biotext.vocabularies.entry import Entry
from biotext.words import WORD

# HPO's branches for inheritance, modifiers, biospecimens, blood groups, history and frequency.
OTHER_BRANCHES = [
    *("HP:0000005", "HP:0012823", "HP:0020228"),
    *("HP:0032223", "HP:0032443", "HP:0040279"),
]
TOO_GENERAL = {"HP:0000001", "HP:0000118"}
MOST_WORDS = 9
MOST_DEFINING_WORDS = 5
DEFINITION_OPENING = re.compile(
    r"^(?:(?:the )?(?:presence|state|condition|finding) of |any |an? (?:type|kind|form) of )", re.I
)
SENTENCE_END = re.compile(r"\.(?: |$)|, (?:i\.e\.|that is)")


class Source(IntEnum):
    """The surest first."""

    NAME = 0
    SYNONYM = 1
    ALIAS = 2
    SHORTENED = 3
    DEFINITION = 4


class Wording(NamedTuple):
    concept: str
    source: Source
    # Singular and without fillers. An acronym keeps its capitals.
    forms: tuple[str, ...]
    roots: tuple[str, ...]


@lru_cache(maxsize=50_000)
def analyse(word: str) -> tuple[str, str] | None:
    """A word's singular and its root, unless it is a filler."""
    if word != "A" and word.lower() in FILLERS:
        return None
    form = singular(word)
    return form, root(form)


def forms_of(words: Iterable[str]) -> list[str]:
    return [analysed[0] for word in words if (analysed := analyse(word))]


def depths(entries: Iterable[Entry]) -> dict[str, int]:
    """How far each phenotype is from the top. What is no phenotype is left out."""
    parents = {entry.id: entry.parents for entry in entries}
    children = defaultdict(list)
    for concept in parents:
        for parent in parents[concept]:
            children[parent].append(concept)
    level = [concept for concept in parents if parents.keys().isdisjoint(parents[concept])]
    found: dict[str, int] = {}
    depth = 0
    while level := [c for c in level if c not in found and c not in OTHER_BRANCHES]:
        found |= dict.fromkeys(level, depth)
        level = [child for concept in level for child in children[concept]]
        depth += 1
    return {concept: depth for concept, depth in found.items() if concept not in TOO_GENERAL}


def worded(concept: str, source: Source, text: str) -> Wording:
    words = WORD.findall(text)
    analysed = [pair for word in words if (pair := analyse(word))]
    forms = tuple(form for form, _ in analysed)
    is_acronym = len(words) == 1 and text[1:] != text[1:].lower()
    roots = tuple(each for _, each in analysed)
    return Wording(concept, source, (text,) if is_acronym else forms, roots)


def nouns_without_side(named: list[Wording]) -> set[str]:
    return {word for each in named if SIDES.isdisjoint(each.roots) for word in each.roots}


def shortened(wording: Wording, bare: set[str]) -> Iterator[Wording]:
    """Without words that go without saying.

    "Blood" does in a concentration. So does a side, where the concept's other names do without it:
    beside "eyelid ptosis", "drooping upper eyelid" is "drooping eyelid".
    """
    is_measure = not MEASURES.isdisjoint(wording.roots)
    implied = [
        place
        for place, (word, after) in enumerate(pairwise([*wording.roots, ""]))
        if word in IMPLIED or (word == "blood" and is_measure) or (word in SIDES and after in bare)
    ]
    source = max(wording.source, Source.SHORTENED)
    for count in range(1, min(len(implied), len(wording.roots) - 2) + 1):
        for dropped in combinations(implied, count):
            pairs = enumerate(zip(wording.forms, wording.roots, strict=True))
            forms, roots = zip(
                *(pair for place, pair in pairs if place not in dropped), strict=True
            )
            yield Wording(wording.concept, source, forms, roots)


def definition(entry: Entry) -> Wording:
    text = DEFINITION_OPENING.sub("", SENTENCE_END.split(entry.definition)[0])
    return worded(entry.id, Source.DEFINITION, text.removeprefix("A "))


def wordings(entries: list[Entry]) -> list[Wording]:
    """Where two have the same words, the earlier is to win: the surer, then the more general."""
    depth = depths(entries)
    found: list[Wording] = []
    for entry in entries:
        if entry.id in depth:
            named = [
                worded(entry.id, Source.NAME, entry.name),
                *(worded(entry.id, Source.SYNONYM, term) for term in entry.terms),
                *(worded(entry.id, Source.ALIAS, alias) for alias in entry.aliases),
            ]
            if 2 <= len((defined := definition(entry)).roots) <= MOST_DEFINING_WORDS:
                named.append(defined)
            named = [wording for wording in named if 0 < len(wording.roots) <= MOST_WORDS]
            bare = nouns_without_side(named)
            named += [short for wording in named for short in shortened(wording, bare)]
            found += {wording.forms: wording for wording in reversed(named)}.values()
    return sorted(found, key=lambda each: (each.source, depth[each.concept], each))
