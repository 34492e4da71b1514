"""What the library knows of one compound."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from rdkit import Chem

from biotext.annotation import Role
from biotext.chemistry import molecules
from biotext.chemistry.reagents import reagents
from biotext.chemistry.spelling import key_of
from corpus.errors import Refusal
from search.compounds import table
from search.compounds.conditions import Value, counted
from search.compounds.hits import CompoundHit
from search.compounds.matching import LEAST_SIMILARITY
from search.compounds.results import Asked, CompoundResults
from search.compounds.schemes import Scheme, query_for
from search.filters import Filters
from search.index import Snapshot
from search.index.occurrences import Sort

MOST_NAMES = 40
MOST_RELATED = 12
MOST_REACTIONS = 8


class Profile:
    def __init__(self, index: Snapshot, text: str, filters: Filters) -> None:
        self.results = CompoundResults(index, Asked(text, filters, "exact"))
        self.meaning, *others = self.results.meanings
        term = self.meaning.term
        if others or self.meaning.kind != "compound" or term.role or term.matching != "exact":
            raise Refusal(f"“{text}” is not one compound.")
        self.reader, self.holdings = self.results.reader, self.results.holdings
        self.filters, self.molecule = filters, self.meaning.molecule

    @cached_property
    def description(self) -> dict[str, Any]:
        meaning, molecule = self.meaning, self.molecule
        key = Chem.MolToInchiKey(molecule) if molecule else ""
        listed = self.reader.structures.catalogue.find(key)
        return {
            "name": meaning.name,
            "names": self.names([listed.name, *listed.synonyms] if listed else []),
            "smiles": meaning.smiles or None,
            "inchi": Chem.MolToInchi(molecule) if molecule else None,
            "inchi_key": key or None,
            "cas": (listed and listed.cas) or None,
            "formula": molecules.formula_of(molecule) if molecule else None,
            "weight": round(molecules.weight_of(molecule), 2) if molecule else None,
            "groups": [group.name for group in meaning.groups],
            "concept": meaning.concept or None,
            "papers": self.results.total,
        }

    def names(self, listed: list[str]) -> list[str]:
        """Those that the papers use come first."""
        reader, meaning = self.reader, self.meaning
        used = [
            reader.names.rows[n].name for n in self.holdings.commonest(meaning.rows, self.filters)
        ]
        names = [each.written for each in used] + listed
        if smiles := reader.structures.of(meaning.name):
            names += next((each.names for each in reagents().values() if each.smiles == smiles), ())
        if entry := reader.lexicon and reader.lexicon.entry(meaning.concept):
            names += [each for each in (entry.name, *entry.terms) if ", " not in each]
        distinct = {key_of(meaning.name): meaning.name}
        for name in names:
            distinct.setdefault(key_of(name), name)
        return list(distinct.values())[1 : MOST_NAMES + 1]

    def entry(self, value: Value, search: Callable[[str], str] = str) -> dict[str, Any]:
        """`search` makes the query that finds its papers."""
        name = self.reader.names.rows[value.row].name
        query = query_for(name)
        found = {"query": query, "search": search(query), "papers": value.papers}
        return {"name": value.name, "smiles": name.smiles or None} | found

    def beside(self, own: tuple[Role, ...], other: Role) -> list[dict[str, Any]]:
        """What has the other role in the reactions where this compound has one of its own."""
        holdings, [found] = self.holdings, self.results.parts
        mine = holdings.in_role(found.places, *own)
        places = holdings.parts_of(holdings.reactions_at(mine))
        rows = holdings.row[places]
        is_other = (
            self.reader.names.of_sort(Sort.COMPOUND)[rows]
            & ~holdings.mask_of(self.meaning.rows)[rows]
        )
        places = holdings.in_role(places[is_other], other)
        typed, way = self.results.asked.text, 1 if other is Role.PRODUCT else -1
        return [
            self.entry(value, lambda query: " >> ".join([typed, query][::way]))
            for value in counted(self.reader, places, MOST_RELATED)
        ]

    def similar(self) -> list[dict[str, Any]]:
        if not self.molecule:
            return []
        holdings, names = self.holdings, self.reader.names
        similarity = names.similarity_to(self.molecule)[: holdings.size]
        is_near = (similarity >= LEAST_SIMILARITY) & ~holdings.mask_of(self.meaning.rows)
        rows = np.array(holdings.commonest(np.flatnonzero(is_near), self.filters), np.int64)
        nearest = rows[np.argsort(-similarity[rows], kind="stable")]
        meanings = list(dict.fromkeys(names.meaning[nearest].tolist()))[:MOST_RELATED]
        is_shown = is_near & np.isin(names.meaning[: holdings.size], meanings)
        places = np.flatnonzero(is_shown[holdings.row])
        places = places[holdings.passing(self.filters)[holdings.paper[places]]]
        values = sorted(
            counted(self.reader, places, MOST_RELATED), key=lambda v: -similarity[v.row]
        )
        return [self.entry(v) | {"similarity": round(float(similarity[v.row]), 2)} for v in values]

    def related(self) -> dict[str, list[dict[str, Any]]]:
        return {
            "made_from": self.beside((Role.PRODUCT,), Role.REACTANT),
            "used_for": self.beside((Role.REACTANT, Role.CATALYST), Role.PRODUCT),
            "similar": self.similar(),
        }

    def reactions(self) -> list[tuple[CompoundHit, Scheme]]:
        return list(islice(table.rows_of(self.results, MOST_REACTIONS), MOST_REACTIONS))

    def as_json(self) -> dict[str, Any]:
        reactions = [scheme.as_json() | {"paper": hit.paper.id} for hit, scheme in self.reactions()]
        return (
            self.description
            | self.related()
            | {"reactions": reactions, "notes": self.results.notes}
        )
