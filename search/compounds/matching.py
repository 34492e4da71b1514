"""Where each part of a query occurs, and how close together the parts are in each paper."""

from enum import IntEnum
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biotext.annotation import Role
from biotext.chemistry.groups import Group
from search.compounds.holdings import Holdings, Mask
from search.compounds.language import ROLES
from search.compounds.meanings import Meaning, Reader
from search.index.occurrences import IN_PROTEIN, ROLE_NUMBERS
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

    def where(self, kept: Mask) -> Found:
        return Found(self.places[kept], self.weights[kept], self.is_remote[kept])


def stand_in_group(meaning: Meaning) -> Group | None:
    """The group whose other members count for a compound."""
    is_wanted = meaning.kind == "compound" and meaning.term.matching == "group"
    return meaning.groups[0] if is_wanted and meaning.groups else None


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
    elif group := stand_in_group(meaning):
        weights[holdings.mask_of(names.members(group, reader.lexicon))] = STAND_IN
    weights[holdings.mask_of(meaning.rows)] = (
        MEMBER if meaning.kind in ("group", "class") else ITSELF
    )
    return weights


def by_reactants(meaning: Meaning, reader: Reader, allowed: Mask) -> Ids:
    """The reactants of reactions that have all the groups of a name reaction."""
    holdings, slots = reader.holdings, []
    places = holdings.in_reactions
    roles = [ROLE_NUMBERS[Role.REACTANT], ROLE_NUMBERS[Role.CATALYST]]
    places = places[np.isin(holdings.role[places], roles) & allowed[holdings.paper[places]]]
    for slot in meaning.reaction.reactants if meaning.reaction else ():
        members = [reader.names.members(reader.groups.by_name[n], reader.lexicon) for n in slot]
        slots.append(places[holdings.mask_of(np.concatenate(members))[holdings.row[places]]])
    if not slots or meaning.term.matching == "exact":
        return places[:0]
    filled = reduce(np.intersect1d, map(holdings.reactions_at, slots))
    places = np.unique(np.concatenate(slots))
    units = holdings.reactions_at(places)
    return places[np.isin(units, with_enough(holdings, filled, places, units, len(slots)))]


def in_role(found: Found, role: str, holdings: Holdings, is_alone: bool) -> Found:
    """Beside other parts, a mention outside any reaction will do, unless it has another role."""
    roles, papers = holdings.role[found.places], holdings.paper[found.places]
    fits = np.isin(roles, [ROLE_NUMBERS[each] for each in ROLES[role]])
    if is_alone:
        return found.where(fits)
    names = papers.astype(np.int64) << 32 | holdings.names.meaning[holdings.row[found.places]]
    in_reaction = holdings.reaction[found.places] > 0
    otherwise = np.setdiff1d(names[in_reaction], names[fits])
    return found.where(fits | (~in_reaction & ~np.isin(names, otherwise)))


def occurrences_of(meaning: Meaning, reader: Reader, allowed: Mask, is_alone: bool) -> Found:
    holdings, by_name = reader.holdings, weights_of(meaning, reader)
    places = np.flatnonzero((by_name > 0)[holdings.row])
    places = places[allowed[holdings.paper[places]]]
    weights = by_name[holdings.row[places]]
    if meaning.kind == "reaction" and len(implied := by_reactants(meaning, reader, allowed)):
        places = np.concatenate([places, implied])
        weights = np.concatenate([weights, np.full(len(implied), STAND_IN, np.float32)])
    group = stand_in_group(meaning)
    is_common = bool(group and group.definition.common)
    is_other = weights < (ITSELF if meaning.kind in ("compound", "reaction") else 0)
    in_protein = holdings.role[places] == IN_PROTEIN
    found = Found(
        places,
        np.where(in_protein, weights * IN_A_PROTEIN, weights),
        is_other & (is_alone or is_common),
    )
    kept = ~in_protein | ((weights == ITSELF) & (meaning.kind == "compound"))
    if is_common:
        # Half of all compounds are acids or amines, so only their reactions are of interest.
        kept &= ~is_other | (holdings.reaction[places] > 0)
    found = found.where(kept)
    return in_role(found, meaning.term.role, holdings, is_alone) if meaning.term.role else found


def with_enough(holdings: Holdings, wanted: Ids, places: Ids, units: Ids, least: int) -> Ids:
    """Those units that name so many different things: one compound does not react with itself."""
    kept = np.isin(units, wanted)
    numbers = np.searchsorted(wanted, units[kept])
    pairs = np.unique(numbers << 32 | holdings.names.meaning[holdings.row[places[kept]]])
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
    shared = reduce(np.intersect1d, units[1:], np.unique(units[0]))
    if len(parts) > 1:
        places = np.concatenate([each.places for each in parts])
        shared = with_enough(holdings, shared, places, np.concatenate(units), len(parts))
    best, is_near = np.zeros((len(parts), len(shared))), np.zeros((len(parts), len(shared)), bool)
    for number, (found, own) in enumerate(zip(parts, units, strict=True)):
        kept = np.isin(own, shared)
        at = np.searchsorted(shared, own[kept])
        np.maximum.at(best[number], at, found.weights[kept])
        is_near[number, at[~found.is_remote[kept]]] = True
    fit = best.mean(axis=0)
    # Among the remote, and so the merely similar, likeness counts for more than closeness.
    remote = 0.9 * fit + 0.002 * closeness
    return Together(shared, np.where(is_near.all(axis=0), closeness + 0.9 * fit, remote))
