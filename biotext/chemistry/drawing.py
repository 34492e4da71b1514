"""Structures and substructures as SVG."""

import re

from rdkit import Chem

from biotext.chemistry.molecules import Molecule

# In an atom's SMARTS, without what it says of its neighbours.
NEIGHBOURS = re.compile(r"!?\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
HYDROGENS = re.compile(r"(?<!!)H(\d?)(?![a-z])")


def element_of(atom: Chem.Atom, smarts: str) -> int:
    """RDKit gives none for alternatives, even of one element: [OH,O-]."""
    symbols = set(re.findall(r"[\[,]([CNOS])(?![a-z])", smarts))
    is_one = len(symbols) == 1 and "#" not in smarts
    return atom.GetAtomicNum() or (Chem.Atom(symbols.pop()).GetAtomicNum() if is_one else 0)


def label_of(atom: Chem.Atom, smarts: str) -> str:
    """What a chemist writes for an atom that stands for more."""
    if re.fullmatch(r"\[(?:(?:F|Cl|Br|I),?){2,}\]", smarts):
        return "X"
    if smarts in ("c", "a", "[c]") and not atom.IsInRing():
        return "Ar"
    if not element_of(atom, smarts):
        return "Het" if "!c" in smarts else "R" if smarts.startswith("[#6") else "*"
    return "R" if smarts.startswith(("[#6", "[C&X4")) and atom.GetDegree() == 1 else ""


def sketch_of(pattern: Molecule) -> Molecule:
    """A SMARTS as a general formula: Ar–Br, R–B(OH)2."""
    Chem.FastFindRings(pattern)
    sketch = Chem.RWMol()
    for atom in pattern.GetAtoms():
        smarts = NEIGHBOURS.sub("", atom.GetSmarts())
        label = label_of(atom, smarts)
        drawn = Chem.Atom(0 if label else element_of(atom, smarts))
        drawn.SetFormalCharge(atom.GetFormalCharge())
        drawn.SetNoImplicit(True)
        if label:
            drawn.SetProp("_displayLabel", label)
        elif hydrogens := HYDROGENS.search(smarts):
            drawn.SetNumExplicitHs(int(hydrogens[1] or 1))
        drawn.SetIsAromatic(atom.GetIsAromatic() and atom.IsInRing())
        sketch.AddAtom(drawn)
    for bond in pattern.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        is_aromatic = bond.IsInRing() and all(
            sketch.GetAtomWithIdx(n).GetIsAromatic() for n in ends
        )
        order = bond.GetBondType() if bond.GetBondTypeAsDouble() > 1.5 else Chem.BondType.SINGLE
        sketch.AddBond(*ends, Chem.BondType.AROMATIC if is_aromatic else order)
    sketch.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(sketch)
    for atom in sketch.GetAtoms():
        is_straight = sum(each.GetBondTypeAsDouble() // 1 - 1 for each in atom.GetBonds()) > 1
        is_straight &= atom.GetDegree() < 3
        atom.SetHybridization(
            Chem.HybridizationType.SP if is_straight else Chem.HybridizationType.SP2
        )
    return sketch


def drawing_of(molecule: Molecule, is_pattern: bool = False) -> str:
    """As large as it needs to be."""
    from rdkit.Chem.Draw import rdMolDraw2D  # Slow to import, and only pages draw.

    canvas = rdMolDraw2D.MolDraw2DSVG(-1, -1)
    options = canvas.drawOptions()
    options.clearBackground, options.scalingFactor, options.bondLineWidth = False, 16, 1.4
    options.padding, options.fixedFontSize = 0.08, 13
    options.prepareMolsBeforeDrawing = False
    shown = sketch_of(molecule) if is_pattern else molecule
    canvas.DrawMolecule(rdMolDraw2D.PrepareMolForDrawing(shown, kekulize=not is_pattern))
    canvas.FinishDrawing()
    return canvas.GetDrawingText()
