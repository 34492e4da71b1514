"""How a result's papers divide by year, type, journal, author, entities and so on."""

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from corpus import concepts, vocabulary
from search.filters import LAST_YEAR, Filters
from search.index import Snapshot, facets, words
from search.index.table import Tally
from search.language.evaluation import Evaluation
from search.language.tree import Related
from search.markup import LABELS

if TYPE_CHECKING:
    from search.results import Results

TITLES = {
    "year": "Year",
    "type": "Publication type",
    "journal": "Journal",
    "author": "Author",
    "language": "Language",
    "abstract": "Abstract",
    "retracted": "Retraction",
    **{kind.lower(): label for kind, label in LABELS.items()},
}
FLAGS = {
    "abstract": {"yes": "Has an abstract", "no": "Has no abstract"},
    "retracted": {"yes": "Retracted", "no": "Not retracted"},
}
OF_CONCEPTS = {kind.lower() for kind in LABELS} - {"variant"}
MOST_VALUES = 200
MOST_ANSWERS = 15


class Value(NamedTuple):
    value: str
    label: str
    papers: int
    is_chosen: bool


def label_of(facet: str, value: str) -> str:
    return FLAGS.get(facet, {}).get(value.lower(), value)


def concept_names(ids: list[str]) -> dict[str, str]:
    """A species that only indexers name is in no paper's mentions."""
    lexicon = vocabulary.of_library()
    found = {each: lexicon.concept(each.upper()) for each in ids} if lexicon else {}
    former = concepts.mentioned(each for each in ids if not found.get(each))
    return {key: each.name for key, each in (found | former).items() if each}


def counted(results: Results, limits: dict[str, int]) -> dict[str, list[Value]]:
    """The commonest values of these facets, and those that are chosen. Years come in order."""
    index, filters = results.index, results.asked.filters

    @cache
    def tally(under: Filters) -> Tally:
        return index.table.tally(results.unfiltered & index.words.passing(under))

    found = {}
    for facet, limit in limits.items():
        counts = tally(filters.apart_from(facet))
        chosen = {facets.key_of(facet, value): value for value in filters.values(facet)}
        top = counts.commonest(facet, LAST_YEAR if facet == "year" else limit)
        found[facet] = [
            Value(value, label_of(facet, value), count, key in chosen)
            for key, count in (top | {key: counts.of(key) for key in chosen}).items()
            if (value := chosen.get(key) or index.words.facet_value(key))
        ]
    names = concept_names([v.value for facet in OF_CONCEPTS for v in found.get(facet, ())])
    for facet, values in found.items():
        if facet in OF_CONCEPTS:
            values[:] = [v._replace(label=names.get(v.value, v.value)) for v in values]
        values.sort(key=lambda v: (0 if facet == "year" else -v.papers, v.label.lower()))
    return found


def described(filters: Filters) -> list[str]:
    """Each chosen value, and then the years."""
    ids = [value for facet, value in filters.chosen if facet in OF_CONCEPTS]
    names = concept_names(ids) if ids else {}
    said = [f"{TITLES[f]}: {names.get(value) or label_of(f, value)}" for f, value in filters.chosen]
    years = f"Years: {filters.year_from or ''}–{filters.year_to or ''}"
    return [*said, years] if filters.years else said


def commonest(index: Snapshot, filters: Filters, facet: str, limit: int) -> list[tuple[str, int]]:
    top = index.table.tally(index.words.passing(filters)).commonest(facet, limit)
    return [(index.words.facet_value(key), count) for key, count in top.items()]


def answers(results: Results) -> list[dict[str, Any]]:
    """Where the query is a relation with an open side: what the most papers put there."""
    strategy, index = results.understood.strategy, results.index
    asked = strategy and strategy.last.tree
    if not isinstance(asked, Related) or (asked.subject and asked.object):
        return []
    ties: dict[str, list[str]] = {}
    for tie in Evaluation(index.words).ties(asked):
        ties.setdefault(tie.other, []).append(tie.term)
    counts = {
        other: index.words.count(words.one_of("relation", terms), results.asked.filters)
        for other, terms in ties.items()
    }
    best = sorted(filter(counts.get, counts), key=lambda other: (-counts[other], other))
    known, found = concepts.mentioned(best[:MOST_ANSWERS]), []
    for concept in (known[each] for each in best if each in known):
        named = f"{concept.id}[concept:noexp]"
        left, right = (side.text if side else named for side in (asked.subject, asked.object))
        narrowed = f"{left} {asked.kind.upper()} {right}"
        found.append(concept._asdict() | {"papers": counts[concept.id], "q": narrowed})
    return found
