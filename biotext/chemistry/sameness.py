"""Whether a compound in a text is the one that was asked for."""

import re
from dataclasses import dataclass
from functools import cached_property

from rdkit import Chem

from biotext.chemistry.molecules import UNSPECIFIED, Identity, Molecule

# L is left out, since the plain name of an amino acid means that form.
FORM = re.compile(r"(?:\((?:[-+]|\d*[RS](?:,\d*[RS])*)\)|[DdRS])-")


def form_in(name: str) -> str:
    """The R of (R)-warfarin, which the catalogue's structure may lack."""
    found = FORM.match(name)
    return found[0][:-1].strip("()").lower() if found else ""


@dataclass
class Compound:
    identity: Identity
    molecule: Molecule | None = None
    # Empty for a structure that was typed as such.
    name: str = ""
    concept: str = ""

    @property
    def is_flat(self) -> bool:
        return self.identity.own[15:25] == UNSPECIFIED

    @cached_property
    def has_diastereomers(self) -> bool:
        return bool(self.molecule) and len(Chem.FindPotentialStereo(self.molecule)) > 1

    @cached_property
    def has_isotopes(self) -> bool:
        return bool(self.molecule and any(each.GetIsotope() for each in self.molecule.GetAtoms()))

    def covers(self, other: Compound) -> bool:
        """What leaves out the salt or the stereochemistry stands for each form that has them."""
        own, theirs = self.identity.own, other.identity
        if not (own and own[:14] in (theirs.own[:14], theirs.parent[:14])):
            return False
        if not (self.is_flat or other.is_flat):
            return own in theirs or self.agrees_with(other)
        # Of one heavy atom, the key's last letter counts too: water is not hydroxide.
        if own[25:] and own[25:] not in (theirs.own[25:], theirs.parent[25:]):
            return False
        # Where a structure says nothing of its form, the names must.
        asked, found = form_in(self.name), form_in(other.name)
        if self.has_isotopes or (asked != found and (asked or not self.is_flat)):
            return False
        is_named_apart = self.concept and other.concept and self.concept != other.concept
        is_wildcard = self.is_flat and not self.name
        return is_wildcard or not (is_named_apart and self.has_diastereomers)

    def agrees_with(self, other: Compound) -> bool:
        """One leaves some centres open, as glucose does that of its α form."""
        if not (self.molecule and other.molecule) or self.has_isotopes:
            return False
        pairs = (self.molecule, other.molecule), (other.molecule, self.molecule)
        return any(whole.HasSubstructMatch(part, useChirality=True) for whole, part in pairs)
