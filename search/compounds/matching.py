"""Where each part of a query occurs, and how close together the parts are in each paper."""

from enum import IntEnum
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biotext.annotation import Role
from biotext.chemistry.spelling import name_key
from search.compounds.holdings import Holdings, Mask
from search.compounds.language import ROLES
from search.compounds.meanings import Meaning, Reader
from search.compounds.runs import are_in, distinct, highest
from search.index.occurrences import IN_PROTEIN
from search.index.table import Ids

Weights = NDArray[np.float32]

ITSELF = 1.0
MEMBER = 0.95
# Another member of a compound's group.
STAND_IN = 0.5
IN_A_PROTEIN = 0.6
LEAST_SIMILARITY = 0.4


class Closeness(IntEnum):
    PAPER = 1
    SENTENCE = 2
    REACTION = 3


class Found(NamedTuple):
    """The occurrences of one part."""

    places: Ids
    weights: Weights
    # Those that put their paper after all that have the thing itself.
    is_remote: Mask
    is_substance: bool

    def where(self, kept: Mask) -> Found:
        return Found(self.places[kept], self.weights[kept], self.is_remote[kept], self.is_substance)


def has_itself(meaning: Meaning) -> bool:
    """A group's name says no more than a member's does, unless it is a compound's too."""
    return meaning.kind in ("compound", "reaction") or (
        meaning.kind == "group" and bool(meaning.molecule)
    )


def weights_of(meaning: Meaning, reader: Reader) -> Weights:
    """For each name."""
    holdings, names, matching = reader.holdings, reader.names, meaning.term.matching
    weights = np.zeros(holdings.size, np.float32)
    if meaning.kind == "group":
        weights[holdings.mask_of(names.members(meaning.groups[0], reader.lexicon))] = MEMBER
    elif meaning.kind == "class":
        weights[holdings.mask_of(names.below(meaning.concept))] = MEMBER
    elif meaning.molecule and "substructure" in (meaning.kind, matching):
        key = meaning.kind, meaning.smiles or meaning.name
        weights[holdings.mask_of(names.having(meaning.molecule, key))] = MEMBER
    elif meaning.molecule and matching == "similar":
        similarity = names.similarity_to(meaning.molecule)[: holdings.size]
        weights = np.where(similarity >= LEAST_SIMILARITY, MEMBER * similarity, weights)
    elif group := meaning.stand_ins:
        weights[holdings.mask_of(names.members(group, reader.lexicon))] = STAND_IN
    weights[holdings.mask_of(meaning.narrower)] = MEMBER
    weights[holdings.mask_of(meaning.rows)] = ITSELF if has_itself(meaning) else MEMBER
    return weights


def by_reactants(meaning: Meaning, reader: Reader, allowed: Mask) -> Ids:
    """The reactants of reactions that have the groups of a name reaction, and no other's name."""
    holdings, reaction = reader.holdings, meaning.reaction
    places = holdings.in_reactions[allowed[holdings.paper[holdings.in_reactions]]]
    if not (reaction and reaction.reactants) or meaning.term.matching == "exact":
        return places[:0]

    def having(role: Role, rows: Ids | list[int]) -> Ids:
        in_role = holdings.in_role(places, role)
        return in_role[holdings.mask_of(rows)[holdings.row[in_role]]]

    def members(groups: list[str]) -> Ids:
        return np.concatenate(
            [reader.names.members(reader.groups.by_name[g], reader.lexicon) for g in groups]
        )

    slots = [having(Role.REACTANT, members(groups)) for groups in reaction.reactants]
    needed = slots + (
        [having(Role.CATALYST, members(reaction.catalysts))] if reaction.catalysts else []
    )
    filled = reduce(np.intersect1d, map(holdings.reactions_at, needed))
    own = {*meaning.rows, *meaning.narrower}
    others = [n for n in reader.names.reactions if n not in own and is_eponym(reader, n)]
    filled = np.setdiff1d(filled, holdings.reactions_at(having(Role.TYPE, others)))
    reactants = np.unique(np.concatenate(slots))
    units = holdings.reactions_at(reactants)
    return reactants[np.isin(units, with_enough(holdings, filled, reactants, units, len(slots)))]


def is_eponym(reader: Reader, row: int) -> bool:
    """Or otherwise particular: "coupling" and "cross-coupling" rule nothing out."""
    reaction = reader.reactions.by_id.get(reader.names.rows[row].name.concept)
    return bool(reaction and (reaction.name[0].isupper() or reaction.reactants))


def in_role(found: Found, role: str, holdings: Holdings, is_alone: bool) -> Found:
    """Beside other parts, a mention outside the paper's reactions will do if it has no role."""
    fits, papers = holdings.has_role(found.places, *ROLES[role]), holdings.paper[found.places]
    if is_alone:
        return found.where(fits)
    names = papers.astype(np.int64) << 32 | holdings.names.meaning[holdings.row[found.places]]
    in_reaction = holdings.reaction[found.places] > 0
    otherwise = np.setdiff1d(names[in_reaction], names[fits])
    has_chemistry = np.isin(papers, holdings.paper[holdings.in_reactions])
    return found.where(fits | (has_chemistry & ~in_reaction & ~np.isin(names, otherwise)))


def occurrences_of(meaning: Meaning, reader: Reader, allowed: Mask, is_alone: bool) -> Found:
    holdings, by_name = reader.holdings, weights_of(meaning, reader)
    places = np.flatnonzero((by_name > 0)[holdings.row])
    places = places[allowed[holdings.paper[places]]]
    weights = by_name[holdings.row[places]]
    if meaning.kind == "reaction" and len(implied := by_reactants(meaning, reader, allowed)):
        places = np.concatenate([places, implied])
        weights = np.concatenate([weights, np.full(len(implied), STAND_IN, np.float32)])
    is_common = bool(meaning.stand_ins and meaning.stand_ins.definition.common)
    is_other = weights < (ITSELF if has_itself(meaning) and meaning.kind != "reaction" else 0)
    in_protein = holdings.role[places] == IN_PROTEIN
    weights = np.where(in_protein, weights * IN_A_PROTEIN, weights)
    found = Found(places, weights, is_other & (is_alone or is_common), meaning.kind != "reaction")
    # In "dopachrome tautomerase", only the very word counts.
    typed = (
        reader.names.by_key.get(name_key(meaning.term.text), [])
        if meaning.kind == "compound"
        else []
    )
    kept = ~in_protein | holdings.mask_of(typed)[holdings.row[places]]
    if is_common:
        # Half of all compounds are acids or amines, so only their reactions are of interest.
        kept &= ~is_other | holdings.has_role(places, Role.REACTANT, Role.PRODUCT)
    found = found.where(kept)
    return in_role(found, meaning.term.role, holdings, is_alone) if meaning.term.role else found


def with_enough(holdings: Holdings, wanted: Ids, places: Ids, units: Ids, least: int) -> Ids:
    """Those units that name so many different things: one compound does not react with itself."""
    kept = are_in(units, wanted)
    numbers = np.searchsorted(wanted, units[kept])
    pairs = distinct(numbers << 32 | holdings.names.meaning[holdings.row[places[kept]]])
    return wanted[np.bincount(pairs >> 32, minlength=len(wanted)) >= least]


class Together(NamedTuple):
    """The reactions, sentences or papers that have every part."""

    units: Ids
    scores: NDArray[np.float64]

    @property
    def papers(self) -> Ids:
        return self.units >> 12


def units_at(holdings: Holdings, places: Ids, closeness: Closeness) -> Ids:
    if closeness is Closeness.PAPER:
        return holdings.paper[places].astype(np.int64) << 12
    at = holdings.reactions_at if closeness is Closeness.REACTION else holdings.sentences_at
    return at(places)


def together(holdings: Holdings, parts: list[Found], closeness: Closeness) -> Together:
    if closeness is Closeness.REACTION:
        parts = [each.where(holdings.reaction[each.places] > 0) for each in parts]
    units = [units_at(holdings, each.places, closeness) for each in parts]
    best = [highest(own, f.weights, ~f.is_remote) for own, f in zip(units, parts, strict=True)]
    shared = best[0][0]
    for own, _, _ in best[1:]:
        shared = shared[are_in(shared, own)]
    substances = [n for n, each in enumerate(parts) if each.is_substance]
    if len(substances) > 1:
        places = np.concatenate([parts[n].places for n in substances])
        theirs = np.concatenate([units[n] for n in substances])
        shared = with_enough(holdings, shared, places, theirs, len(substances))
    fit, is_near = np.zeros(len(shared)), np.ones(len(shared), bool)
    for own, weights, has_near in best:
        at = np.searchsorted(own, shared)
        fit += weights[at] / len(parts)
        is_near &= has_near[at]
    # Among the remote, and so the merely similar, likeness counts for more than closeness.
    remote = 0.9 * fit + 0.002 * closeness
    return Together(shared, np.where(is_near, closeness + 0.9 * fit, remote))
