"""What RDKit says of a structure: its identity, fingerprints, formula and weight."""

import re
from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem, DataStructs, RDLogger
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

RDLogger.DisableLog("rdApp.*")

type Molecule = Chem.Mol

# Larger ones are peptides and polymers, which take long to match and cannot be drawn small.
MOST_ATOMS = 250
LONGEST_SMILES = 1000
SCREEN_BITS = 1024
MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
# The second block of an InChIKey without stereochemistry or isotopes.
UNSPECIFIED = "UHFFFAOYSA"
# A salt's parent is its one large part, if the rest is no more than an acid, an alkali or water.
LEAST_PARENT_ATOMS = 9
ELEMENTS_OF_SALTS = frozenset("H C N O S P F Cl Br I Na K Ca".split())
METALS = "Li,Na,K,Cs,Mg,Ca,Sr,Ba,Al,Zn,Cd,Hg,Pb,Cu,Ag,Ti,Zr,Ce,Cr,Mn,Fe,Co,Ni,Pd,Pt"
POLAR_BOND = Chem.MolFromSmarts(f"[{METALS}]-,=[#6,#7,#8,#16,F,Cl,Br,I]")
WATER = Chem.MolFromSmarts("[OH2]")
# Their ligands are not there to react. Iron is left out, for the ferrocenes.
CATALYTIC_METAL = re.compile(r"\[(?:Pd|Pt|Ni|Cu|Ag|Au|Ru|Rh|Ir|Co|Mn|Ti|Sc|Yb)(?![a-z])")
# To a chemist, sodium ethoxide is no form of ethanol.
STRONG_BASE = Chem.MolFromSmarts("[$([O-][CX4]),#6-,$([#7-][#6,#14])]")


class Identity(NamedTuple):
    """InChIKeys: equal for most tautomers, and here for hydrates, and an acid and its anion."""

    own: str = ""
    parent: str = ""


def is_readable(text: str) -> bool:
    """RDKit would take what follows a space for a title."""
    return len(text) <= LONGEST_SMILES and text.isascii() and text.isprintable() and " " not in text


@lru_cache(maxsize=2000)
def from_smiles(smiles: str) -> Molecule | None:
    """Shared between callers, who must not change it."""
    molecule = Chem.MolFromSmiles(smiles) if is_readable(smiles) and "[#" not in smiles else None
    return molecule if molecule and 0 < molecule.GetNumAtoms() <= MOST_ATOMS else None


def from_smarts(smarts: str) -> Molecule | None:
    pattern = Chem.MolFromSmarts(smarts) if is_readable(smarts) else None
    if not (pattern and 0 < pattern.GetNumAtoms() <= MOST_ATOMS):
        return None
    return pattern if all(0 <= atom.GetAtomicNum() <= 118 for atom in pattern.GetAtoms()) else None


def as_ions(molecule: Molecule) -> Molecule:
    """Butyllithium and zinc oxide are drawn with bonds and as ions, and InChI tells those apart."""
    if not (bonds := molecule.GetSubstructMatches(POLAR_BOND)):
        return molecule
    ions = Chem.RWMol(molecule)
    for metal, other in bonds:
        order = int(ions.GetBondBetweenAtoms(metal, other).GetBondTypeAsDouble())
        ions.RemoveBond(metal, other)
        for atom, change in (
            (ions.GetAtomWithIdx(metal), order),
            (ions.GetAtomWithIdx(other), -order),
        ):
            atom.SetFormalCharge(atom.GetFormalCharge() + change)
    Chem.SanitizeMol(ions, catchErrors=True)
    return ions


def key_of(molecule: Molecule) -> str:
    key = Chem.MolToInchiKey(as_ions(molecule))
    # Water is not hydroxide.
    return key[:25] if molecule.GetNumHeavyAtoms() > 1 else key


def identity_of(molecule: Molecule) -> Identity:
    if "." in (smiles := Chem.MolToSmiles(molecule)) and set(smiles.split(".")) != {"O"}:
        molecule = Chem.DeleteSubstructs(molecule, WATER, onlyFrags=True)
    own = key_of(molecule)
    if len(Chem.GetMolFrags(molecule)) == 1:
        return Identity(own, own)
    parent, *rest = sorted(
        Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False),
        key=lambda part: -part.GetNumHeavyAtoms(),
    )
    size = parent.GetNumHeavyAtoms()
    is_salt = size >= LEAST_PARENT_ATOMS or all(each.GetNumHeavyAtoms() == 1 for each in rest)
    is_plain = all(atom.GetSymbol() in ELEMENTS_OF_SALTS for atom in molecule.GetAtoms())
    is_alkoxide = parent.HasSubstructMatch(STRONG_BASE)
    return Identity(
        own, key_of(parent) if is_salt and is_plain and size > 3 and not is_alkoxide else own
    )


def screen_of(molecule: Molecule) -> bytes:
    """A molecule has all the bits of each of its substructures."""
    return DataStructs.BitVectToBinaryText(Chem.PatternFingerprint(molecule, SCREEN_BITS))


def fingerprint_of(molecule: Molecule) -> bytes:
    """Morgan's, of radius 2, for Tanimoto similarity."""
    return DataStructs.BitVectToBinaryText(MORGAN.GetFingerprint(molecule))


def formula_of(molecule: Molecule) -> str:
    return rdMolDescriptors.CalcMolFormula(molecule)


def weight_of(molecule: Molecule) -> float:
    return sum(atom.GetMass() for atom in Chem.AddHs(molecule).GetAtoms())
