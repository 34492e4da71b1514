"""Matching a pattern against many structures, in a bounded time."""

import time

from rdkit import Chem
from rdkit.Chem import rdSubstructLibrary

from biotext.chemistry.molecules import Molecule
from corpus.errors import Refusal

SECONDS_FOR_A_PATTERN = 5
FEW_ATOMS = 9
THREADS = 2


def is_harmless(pattern: Molecule) -> bool:
    """A long chain of wildcards could wander in one fullerene for days."""
    smarts = Chem.MolToSmarts(pattern)
    return pattern.GetNumAtoms() <= FEW_ATOMS and "$" not in smarts and "." not in smarts


def matching(pattern: Molecule, pickles: list[bytes]) -> list[int]:
    """The places of those that contain it."""
    if pickles and is_harmless(pattern):
        holder = rdSubstructLibrary.CachedMolHolder()
        for each in pickles:
            holder.AddBinary(each)
        library = rdSubstructLibrary.SubstructLibrary(holder)
        return list(
            library.GetMatches(pattern, useChirality=False, numThreads=THREADS, maxResults=-1)
        )
    deadline, settings = time.monotonic() + SECONDS_FOR_A_PATTERN, Chem.SubstructMatchParameters()

    def is_in_time(*atoms: object) -> bool:
        return time.monotonic() < deadline

    settings.setExtraAtomCheckFunc(is_in_time)
    found = [
        n for n, each in enumerate(pickles) if Chem.Mol(each).HasSubstructMatch(pattern, settings)
    ]
    if not is_in_time():
        raise Refusal("This substructure takes too long to search. Make it more specific.")
    return found
