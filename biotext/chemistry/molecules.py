"""What RDKit says of a structure: its identity, fingerprints, formula and weight."""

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
POLAR_BOND = Chem.MolFromSmarts("[Li,Na,K,Mg,Zn,Cu]-[#6,#7,#8,F,Cl,Br,I]")
# To a chemist, sodium ethoxide is no form of ethanol.
STRONG_BASE = Chem.MolFromSmarts("[$([O-][CX4]),#6-,$([#7-][#6,#14])]")


class Identity(NamedTuple):
    """InChIKeys, which are equal for tautomers, and here for an acid and its anion too."""

    own: str = ""
    parent: str = ""

    def covers(self, other: Identity) -> bool:
        """What leaves out the salt or the stereochemistry stands for each form that has them."""
        if self.own.endswith(UNSPECIFIED):
            return self.own[:14] in (other.own[:14], other.parent[:14])
        return bool(self.own) and self.own in other


@lru_cache(maxsize=2000)
def from_smiles(smiles: str) -> Molecule | None:
    """Shared between callers, who must not change it."""
    if len(smiles) > LONGEST_SMILES or not smiles.isascii() or not smiles.isprintable():
        return None
    molecule = None if " " in smiles else Chem.MolFromSmiles(smiles)
    return molecule if molecule and 0 < molecule.GetNumAtoms() <= MOST_ATOMS else None


def from_smarts(smarts: str) -> Molecule | None:
    is_fit = len(smarts) <= LONGEST_SMILES and smarts.isascii() and smarts.isprintable()
    pattern = Chem.MolFromSmarts(smarts) if is_fit and " " not in smarts else None
    return pattern if pattern and 0 < pattern.GetNumAtoms() <= MOST_ATOMS else None


def as_ions(molecule: Molecule) -> Molecule:
    """Butyllithium is drawn with a bond and as two ions, and InChI tells those apart."""
    if not (bonds := molecule.GetSubstructMatches(POLAR_BOND)):
        return molecule
    ions = Chem.RWMol(molecule)
    for metal, other in bonds:
        ions.RemoveBond(metal, other)
        for atom, change in ((ions.GetAtomWithIdx(metal), 1), (ions.GetAtomWithIdx(other), -1)):
            atom.SetFormalCharge(atom.GetFormalCharge() + change)
    Chem.SanitizeMol(ions, catchErrors=True)
    return ions


def key_of(molecule: Molecule) -> str:
    key = Chem.MolToInchiKey(as_ions(molecule))
    # Water is not hydroxide.
    return key[:25] if molecule.GetNumHeavyAtoms() > 1 else key


def identity_of(molecule: Molecule) -> Identity:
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
