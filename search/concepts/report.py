"""What there is to say of one concept, from the papers that pass the filters and no others."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tantivy import Query

from biotext.annotation import RELATION_KINDS
from biotext.lexicon import Concept, Entry
from corpus import concepts, names, papers, vocabulary
from corpus.errors import NotFound, Refusal
from corpus.papers import FullPaper
from corpus.progress import progress
from search.concepts import finder
from search.filters import LAST_YEAR, Filters
from search.findings import RELATION_LABELS
from search.index import Snapshot, words
from search.index.concepts import Tie, ties_of
from search.markup import Span

RELATED_A_GROUP = 5
MOST_RELATED = 100
SENTENCES_EACH = 2
CO_MENTIONS = 24


class Evidence(NamedTuple):
    paper: FullPaper
    sentence: Span

    def as_json(self) -> dict[str, Any]:
        citation = self.paper.citation
        fields = {name: getattr(citation, name) for name in ("pmid", "title", "year", "retracted")}
        sentence = citation.text[slice(*self.sentence)].strip()
        return {"sentence": sentence, "paper": {"id": self.paper.id, **fields}}


class Related(NamedTuple):
    concept: Concept
    papers: int
    evidence: list[Evidence]

    def as_json(self) -> dict[str, Any]:
        evidence = [each.as_json() for each in self.evidence]
        return finder.counted(self.concept, self.papers) | {"evidence": evidence}


class Group(NamedTuple):
    """The concepts that stand in one relation to the report's, which has `role` in it."""

    kind: str
    role: str
    total: int
    related: list[Related]

    @property
    def label(self) -> str:
        return RELATION_LABELS[self.kind][self.role == "object"]

    def as_json(self) -> dict[str, Any]:
        related = [each.as_json() for each in self.related]
        return {"kind": self.kind, "role": self.role, "total": self.total, "concepts": related}


def evidence_in(paper: FullPaper, ties: Iterable[Tie]) -> Evidence | None:
    wanted = set(ties)
    for relation in paper.annotation.relations if paper.annotation else []:
        if wanted.intersection(ties_of(relation)):
            return Evidence(paper, (relation.start, relation.end))
    return None


@dataclass(frozen=True)
class Selection:
    """A concept's papers, or those that have another too, or that state a relation of the two."""

    concept: str
    other: str = ""
    kind: str = ""

    def __post_init__(self) -> None:
        if self.kind and not (self.other and self.kind in RELATION_KINDS):
            kinds = ", ".join(RELATION_KINDS)
            raise Refusal(f"A relation needs a second concept, and is one of: {kinds}.")

    @property
    def ties(self) -> list[Tie]:
        return [Tie(self.concept, role, self.kind, self.other) for role in ("subject", "object")]

    @property
    def query(self) -> Query:
        if self.kind:
            return words.stating(self.ties)
        own = words.having(self.concept)
        return own.and_must_match(words.having(self.other)) if self.other else own


class Report:
    def __init__(self, index: Snapshot, concept_id: str, filters: Filters) -> None:
        self.index, self.filters = index, filters
        self.own = words.having(concept_id)
        self.total = index.words.count(self.own, filters)
        self.entry = concepts.entry_of(concept_id) or self.former_entry(concept_id)
        self.notes = progress(filters.scope).annotated.notes

    def former_entry(self, concept_id: str) -> Entry:
        """Papers keep their concepts until they are annotated with a new vocabulary."""
        for concept in concepts.mentioned([concept_id] if self.total else []).values():
            return Entry(concept.id, concept.name, concept.type, [])
        raise NotFound(f"There is no concept {concept_id}.")

    @cached_property
    def namesakes(self) -> list[Concept]:
        """Many a disease of MeSH is a phenotype of HPO too."""
        lexicon = vocabulary.of_library()
        found = lexicon.lookup(self.entry.name) if lexicon else []
        return [each for each in found if {each.type, self.entry.type} == {"Disease", "Phenotype"}]

    def description(self) -> dict[str, Any]:
        entry, lexicon = self.entry, vocabulary.of_library()
        parents = [
            Concept(e.id, e.type, e.name) for e in map(concepts.entry_of, entry.parents) if e
        ]
        children = lexicon.children(entry.id) if lexicon else []
        narrower = finder.with_counts(self.index, children, self.filters)
        added = [c.name for c in names.corrections() if c.concept == entry.id and not c.is_block]
        others = dict.fromkeys([*added, *entry.terms, *entry.aliases])
        return {
            "id": entry.id,
            "type": entry.type,
            "name": entry.name,
            "names": [name for name in others if name != entry.name],
            "definition": entry.definition,
            "source": concepts.source_of(entry.id),
            "parents": finder.with_counts(self.index, parents, self.filters),
            "children": sorted(narrower, key=lambda child: -child["papers"]),
            "namesakes": finder.with_counts(self.index, self.namesakes, self.filters),
            "categories": [c._asdict() for c in (lexicon.categories(entry.id) if lexicon else [])],
            "papers": self.total,
        }

    def years(self) -> list[dict[str, Any]]:
        counts = self.index.words.tally("year", self.own, self.filters, LAST_YEAR)
        return [{"year": int(year) or None, "papers": counts[year]} for year in sorted(counts)]

    def newest(self, query: Query, limit: int, offset: int = 0) -> list[FullPaper]:
        ids = self.index.words.newest(self.filters, limit, offset, query)
        return papers.load(self.filters.scope, ids)

    def selected(self, chosen: Selection, limit: int, offset: int) -> tuple[int, list[FullPaper]]:
        total = self.index.words.count(chosen.query, self.filters)
        return total, self.newest(chosen.query, limit, offset)

    @cached_property
    def ties(self) -> dict[Tie, int]:
        return self.index.words.ties(self.entry.id, self.filters)

    def relations(self, limit: int = RELATED_A_GROUP) -> list[Group]:
        """In each group, those that the most papers state, with the newest papers' sentences."""
        groups = defaultdict(list)
        for tie in self.ties:
            groups[tie.kind, tie.role].append(tie)
        return [
            Group(kind, role, len(ties), self.related(ties[:limit]))
            for kind in RELATION_KINDS
            for role in ("subject", "object")
            if (ties := groups[kind, role])
        ]

    def related(self, ties: list[Tie]) -> list[Related]:
        stating = {
            tie: self.index.words.newest(self.filters, SENTENCES_EACH, 0, words.stating([tie]))
            for tie in ties
        }
        ids = {paper_id for each in stating.values() for paper_id in each}
        loaded = {paper.id: paper for paper in papers.load(self.filters.scope, ids)}
        others = concepts.mentioned(tie.other for tie in ties)
        related = []
        for tie, paper_ids in stating.items():
            found = (evidence_in(loaded[pk], [tie]) for pk in paper_ids if pk in loaded)
            if (evidence := list(filter(None, found))) and tie.other in others:
                related.append(Related(others[tie.other], self.ties[tie], evidence))
        return related

    def co_mentions(self) -> list[dict[str, Any]]:
        """The entities that share the most papers with this one, and have no relation to it."""
        left_out = {self.entry.id, *(tie.other for tie in self.ties)}
        left_out.update(each.id for each in self.namesakes)
        found = finder.commonest(self.index, self.filters, CO_MENTIONS + len(left_out), self.own)
        return [each for each in found if each["id"] not in left_out][:CO_MENTIONS]

    def as_json(self, related_a_group: int = RELATED_A_GROUP) -> dict[str, Any]:
        return self.description() | {
            "years": self.years(),
            "relations": [group.as_json() for group in self.relations(related_a_group)],
            "co_mentions": self.co_mentions(),
            "notes": self.notes,
        }
