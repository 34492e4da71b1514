"""Running a compound query: its papers, their order, and what there is to say of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from corpus import papers
from corpus.progress import progress
from search.compounds import matching
from search.compounds.conditions import TITLES, Conditions
from search.compounds.hits import CompoundHit, Place
from search.compounds.holdings import Coverage, Mask, holdings_of
from search.compounds.language import Matching, terms_in
from search.compounds.matching import Closeness, Together
from search.compounds.meanings import Meaning, NotUnderstood, Reader
from search.compounds.suggestions import suggestions_for
from search.filters import Choice, Filters
from search.index import Snapshot
from search.index.table import Ids

# Papers that are otherwise equal are ordered by how often they name the parts.
WORTH_OF_MENTIONS = 0.001
OUTDATED = "These papers were annotated by an earlier release. `litrec serve` does them again."


@dataclass(frozen=True)
class Asked:
    text: str
    filters: Filters
    matching: Matching = "group"
    conditions: tuple[Choice, ...] = ()


def meanings_in(reader: Reader, asked: Asked) -> list[Meaning]:
    try:
        return [reader.read(term) for term in terms_in(asked.text, asked.matching)]
    except NotUnderstood as refusal:
        refusal.suggestions = suggestions_for(reader, asked.text.strip(), refusal.term.text)
        raise


class CompoundResults:
    def __init__(self, index: Snapshot, asked: Asked) -> None:
        self.asked, self.holdings = asked, holdings_of(index)
        self.reader = Reader(self.holdings, asked.filters)
        self.meanings = meanings_in(self.reader, asked)
        allowed, is_alone = self.holdings.passing(asked.filters), len(self.meanings) == 1
        found = [matching.occurrences_of(m, self.reader, allowed, is_alone) for m in self.meanings]
        having = [
            np.bincount(self.holdings.paper[f.places], minlength=len(allowed)) > 0 for f in found
        ]
        self.papers_by_part = [int(each.sum()) for each in having]
        with_all = reduce(np.logical_and, having)
        self.parts = [each.where(with_all[self.holdings.paper[each.places]]) for each in found]
        self.levels = {
            each: matching.together(self.holdings, self.parts, each) for each in Closeness
        }
        reactions = self.levels[Closeness.REACTION]
        self.conditions = Conditions(self.reader, reactions.units, asked.conditions)
        if asked.conditions:
            kept = np.isin(reactions.units, self.conditions.passing())
            self.levels = {
                Closeness.REACTION: Together(reactions.units[kept], reactions.scores[kept])
            }
        self.rank()

    def rank(self) -> None:
        holdings = self.holdings
        self.scores = np.zeros(len(holdings.recency))
        for level in self.levels.values():
            np.maximum.at(self.scores, level.papers, level.scores)
        mentions = np.zeros(len(self.scores))
        for places, weights, *_ in self.parts:
            in_title = 1 + 2 * (holdings.sentence[places] == 1)
            mentions += np.bincount(holdings.paper[places], weights * in_title, len(mentions))
        ids = np.flatnonzero(self.scores)
        self.ranked = self.scores[ids] + WORTH_OF_MENTIONS * mentions[ids] / (mentions[ids] + 5)
        order = np.lexsort([-holdings.recency[ids], -self.ranked])
        self.ids, self.ranked = ids[order], self.ranked[order]
        self.total = len(ids)

    @property
    def remote(self) -> int:
        """How many papers come last because they lack the thing itself."""
        return int((self.ranked < 1).sum())

    def hits(self, limit: int, offset: int = 0) -> list[CompoundHit]:
        return self.hits_at(np.arange(self.total)[offset : offset + limit])

    def hits_at(self, ranks: Ids) -> list[CompoundHit]:
        ids, scores = self.ids[ranks], self.ranked[ranks]
        score_of = dict(zip(ids.tolist(), scores.tolist(), strict=True))
        is_shown = np.zeros(len(self.scores), bool)
        is_shown[ids] = True
        places, best = self.places_in(is_shown), self.best_in(is_shown)
        return [
            CompoundHit(
                paper,
                score_of[paper.id],
                self.reader,
                self.meanings,
                places[paper.id],
                *best[paper.id],
            )
            for paper in papers.load(self.asked.filters.scope, score_of)
        ]

    def places_in(self, is_shown: Mask) -> dict[int, list[Place]]:
        holdings = self.holdings
        found: dict[int, list[Place]] = defaultdict(list)
        for part, each in enumerate(self.parts):
            places, weights, *_ = each.where(is_shown[holdings.paper[each.places]])
            columns = (holdings.paper, holdings.row, holdings.sentence, holdings.reaction)
            for paper, *rest in zip(
                *(c[places].tolist() for c in columns), weights.tolist(), strict=True
            ):
                found[paper].append(Place(part, *rest))
        return found

    def best_in(self, is_shown: Mask) -> dict[int, tuple[Closeness, int]]:
        """Each paper's best reaction or sentence: of equals, the fullest, and then the first."""
        best: dict[int, tuple[Closeness, int]] = {}
        for closeness, level in sorted(self.levels.items()):
            is_best = is_shown[level.papers] & (level.scores == self.scores[level.papers])
            units = level.units[is_best][::-1]
            if closeness is Closeness.REACTION:
                parts = Counter(self.holdings.reactions_at(self.holdings.parts_of(units)).tolist())
                units = units[np.argsort([parts[each] for each in units.tolist()], kind="stable")]
            best |= {unit >> 12: (closeness, unit & 0xFFF) for unit in units.tolist()}
        return best

    def reactions(self, at_once: int) -> Iterator[tuple[CompoundHit, int]]:
        """Every reaction that has all the parts, in the order of the papers."""
        level = self.levels[Closeness.REACTION]
        numbers: dict[int, list[int]] = {}
        for unit in level.units.tolist():
            numbers.setdefault(unit >> 12, []).append(unit & 0xFFF)
        ranks = np.flatnonzero(np.isin(self.ids, level.papers))
        for offset in range(0, len(ranks), at_once):
            for hit in self.hits_at(ranks[offset : offset + at_once]):
                yield from ((hit, number) for number in numbers[hit.paper.id])

    @property
    def reaction_count(self) -> int:
        return len(self.levels[Closeness.REACTION].units)

    @cached_property
    def coverage(self) -> Coverage:
        return self.holdings.coverage(self.asked.filters)

    @property
    def notes(self) -> list[str]:
        notes = progress(self.asked.filters.scope).annotated.notes
        is_outdated = self.coverage.papers and not (notes or self.reader.lexicon)
        return [OUTDATED] if is_outdated else notes

    def facets(self, limit: int) -> dict[str, list[dict[str, Any]]]:
        return {
            role.value: [
                {"value": v.name, "papers": v.papers} for v in self.conditions.values(role, limit)
            ]
            for role in TITLES
        }

    @cached_property
    def suggestions(self) -> list[str]:
        """For a name that only its ending placed in a group: it may be misspelt."""
        unsure = (
            m for m in self.meanings if m.kind == "compound" and not (m.molecule or m.concept)
        )
        for meaning in unsure:
            if not self.reader.used(meaning.term.text):
                return suggestions_for(self.reader, self.asked.text.strip(), meaning.term.text)[:2]
        return []

    def understood(self) -> list[dict[str, Any]]:
        return [
            {
                "typed": each.term.text,
                "kind": each.kind,
                "name": each.name,
                "smiles": each.smiles or None,
                "role": each.term.role or None,
                "match": each.term.matching if each.kind == "compound" else None,
                "group": group.name if (group := each.stand_ins) else None,
                "papers": count,
            }
            for each, count in zip(self.meanings, self.papers_by_part, strict=True)
        ]

    def as_json(self, limit: int, offset: int = 0, facets: int = 10) -> dict[str, Any]:
        return {
            "total": self.total,
            "results": [hit.as_json() for hit in self.hits(limit, offset)],
            "understood": self.understood(),
            "facets": self.facets(facets),
            "searched": self.coverage._asdict(),
            "suggestions": self.suggestions,
            "notes": self.notes,
        }
