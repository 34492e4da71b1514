"""The catalysts, solvents, types and yields of a set of reactions: counting and narrowing."""

from typing import NamedTuple

import numpy as np

from biotext.annotation import Role
from biotext.chemistry.reagents import reagent_called
from biotext.chemistry.spelling import name_key, plain
from corpus.errors import Refusal
from search.compounds.language import Term
from search.compounds.matching import weights_of
from search.compounds.meanings import NotUnderstood, Reader
from search.compounds.runs import are_in, distinct
from search.filters import MOST_CHOICES, Choice
from search.index.occurrences import YIELD_BANDS
from search.index.table import Ids

TITLES = {
    Role.CATALYST: "Catalyst or reagent",
    Role.SOLVENT: "Solvent",
    Role.TYPE: "Reaction type",
    Role.YIELD: "Yield",
}
BANDS = {name_key(band): band for band in YIELD_BANDS.values()}


class Value(NamedTuple):
    name: str
    papers: int
    # The commonest of its names' rows.
    row: int


def conditions_in(typed: list[str]) -> tuple[Choice, ...]:
    chosen = []
    for each in filter(None, typed):
        facet, _, value = (part.strip() for part in each.replace("\0", "").partition(":"))
        facet = facet.lower()
        if facet not in TITLES or not value or len(value) > 400:
            names = ", ".join(TITLES)
            raise Refusal(
                f"“{each[:80]}” is no condition. Write FACET:VALUE, with one of: {names}."
            )
        if facet == Role.YIELD and not (value := BANDS.get(name_key(value), "")):
            raise Refusal(f"A yield is one of: {', '.join(BANDS.values())}.")
        chosen.append((facet, value))
    if len(chosen) > MOST_CHOICES:
        raise Refusal(f"These are more conditions than the limit of {MOST_CHOICES}.")
    return tuple(dict.fromkeys(chosen))


def label_of(reader: Reader, row: int) -> str:
    name = reader.names.rows[row].name
    if reaction := reader.reactions.by_id.get(name.concept):
        return reaction.name
    reagent = reagent_called(name.in_full)
    return reagent.names[0] if reagent and name.smiles == reagent.smiles else name.in_full


def counted(reader: Reader, places: Ids, limit: int) -> list[Value]:
    """The things named at these places, by their number of papers."""
    holdings, rows = reader.holdings, reader.holdings.row[places]
    meanings = reader.names.meaning[rows]
    pairs = distinct(meanings << 32 | holdings.paper[places])
    things, papers = np.unique(pairs >> 32, return_counts=True)
    values = []
    for place in np.argsort(-papers, kind="stable")[:limit]:
        spellings, uses = np.unique(rows[meanings == things[place]], return_counts=True)
        row = int(spellings[uses.argmax()])
        values.append(Value(label_of(reader, row), int(papers[place]), row))
    return values


class Conditions:
    def __init__(self, reader: Reader, reactions: Ids, chosen: tuple[Choice, ...]) -> None:
        self.reader, self.holdings, self.reactions = reader, reader.holdings, reactions
        self.places = self.holdings.parts_of(reactions)
        self.meeting = {
            facet: self.having(Role(facet), [value for name, value in chosen if name == facet])
            for facet in dict(chosen)
        }

    def having(self, role: Role, values: list[str]) -> Ids:
        """Any of them, by any name."""
        places, names = self.holdings.in_role(self.places, role), self.reader.names
        rows = self.holdings.row[places]
        labelled = [n for n in np.unique(rows).tolist() if label_of(self.reader, n) in values]
        for value in set(values) - {label_of(self.reader, row) for row in labelled}:
            labelled += names.by_key.get(name_key(value), ())
            try:
                meaning = self.reader.read(
                    Term(plain(value), role * (role is Role.CATALYST), "exact")
                )
                labelled += np.flatnonzero(weights_of(meaning, self.reader)).tolist()
            except NotUnderstood:
                continue
        wanted = names.meaning[np.flatnonzero(self.holdings.mask_of(labelled))]
        return self.holdings.reactions_at(places[np.isin(names.meaning[rows], wanted)])

    def passing(self, apart_from: str = "") -> Ids:
        kept = self.reactions
        for facet, reactions in self.meeting.items():
            kept = kept if facet == apart_from else kept[np.isin(kept, reactions)]
        return kept

    def values(self, role: Role, limit: int) -> list[Value]:
        """Counted without the facet's own choices, so that choosing one hides no alternative."""
        places = self.holdings.in_role(self.places, role)
        places = places[are_in(self.holdings.reactions_at(places), self.passing(role))]
        values = counted(self.reader, places, limit)
        if role is Role.YIELD:
            values.sort(key=lambda each: list(BANDS.values()).index(each.name))
        return values
