"""Structures from formulas as chemists write them: PhB(OH)2, 4-MeOC6H4Br, K2CO3, PdCl2(dppf)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from rdkit import Chem, rdBase

from biotext.chemistry.reagents import reagent_called
from biotext.chemistry.spelling import as_formula

LONGEST_FORMULA = 60


def table(text: str) -> dict[str, str]:
    pairs = (each.split(":") for each in text.split())
    return {name: smiles for names, smiles in pairs for name in names.split(",")}


# Each star is a free valence.
GROUPS = table("""
    H:*[H] F:*F Cl:*Cl Br:*Br I:*I Me:*C Et,C2H5:*CC Pr,nPr,C3H7:*CCC iPr:*C(C)C
    Bu,nBu,C4H9:*CCCC tBu,But:*C(C)(C)C sBu:*C(C)CC iBu:*CC(C)C Cy:*C1CCCCC1 allyl:*CC=C vinyl:*C=C
    Ph,C6H5:*c1ccccc1 Bn:*Cc1ccccc1 Bz:*C(=O)c1ccccc1 Ac:*C(C)=O Piv:*C(=O)C(C)(C)C
    C6F5:*c1c(F)c(F)c(F)c(F)c1F oTol,otol:*c1ccccc1C pTol,ptol:*c1ccc(C)cc1 Mes:*c1c(C)cc(C)cc1C
    Ts:*S(=O)(=O)c1ccc(C)cc1 Ms:*S(C)(=O)=O Tf:*S(=O)(=O)C(F)(F)F TFA:*OC(=O)C(F)(F)F
    Boc:*C(=O)OC(C)(C)C Cbz:*C(=O)OCc1ccccc1 Fmoc:*C(=O)OCC1c2ccccc2-c2ccccc21 MOM:*COC
    TMS:*[Si](C)(C)C TES:*[Si](CC)(CC)CC TBS,TBDMS:*[Si](C)(C)C(C)(C)C
    TIPS:*[Si](C(C)C)(C(C)C)C(C)C TBDPS:*[Si](c1ccccc1)(c1ccccc1)C(C)(C)C
    HMDS:*N([Si](C)(C)C)[Si](C)(C)C acac:*OC(C)=CC(C)=O Cp:*C1C=CC=C1
    Bpin,BPin,pinB:*B1OC(C)(C)C(C)(C)O1 BF3K:*[B-](F)(F)F.[K+]
    NO2,O2N:*[N+](=O)[O-] N3:*N=[N+]=[N-] CHO,OHC:*C=O NCO:*N=C=O NCS:*N=C=S
    CO2,COO:*C(=O)O* O2C,OOC:*OC(=O)* SO2:*S(=O)(=O)* SO3:*S(=O)(=O)O* CO,C(O):*C(=O)*
    SO,S(O):*S(=O)* CO3H:*C(=O)OO
    oC6H4:*c1ccccc1* mC6H4:*c1cccc(c1)* pC6H4:*c1ccc(cc1)*
    C:*C(*)(*)* Si:*[Si](*)(*)* Sn:*[Sn](*)(*)* N:*N(*)* P:*P(*)* B:*B(*)* O:*O* S:*S* Se:*[Se]*
    P(O):*P(=O)(*)*
""")
IONS = table("""
    CO3:O=C([O-])[O-] HCO3:O=C([O-])O SO4:O=S(=O)([O-])[O-] HSO4:O=S(=O)([O-])O SO3:O=S([O-])[O-]
    HSO3:O=S([O-])O S2O3:O=S(=S)([O-])[O-] S2O8:O=S(=O)([O-])OOS(=O)(=O)[O-] PO4:O=P([O-])([O-])[O-]
    HPO4:O=P([O-])([O-])O H2PO4:O=P([O-])(O)O NO3:O=[N+]([O-])[O-] NO2:O=N[O-] OH:[OH-]
    ClO,OCl:[O-]Cl ClO2:[O-][Cl+][O-] ClO4:[O-][Cl+3]([O-])([O-])[O-] IO4:[O-][I+3]([O-])([O-])[O-]
    ClO3:[O-][Cl+2]([O-])[O-] BrO3:[O-][Br+2]([O-])[O-] IO3:[O-][I+2]([O-])[O-]
    MnO4:O=[Mn](=O)(=O)[O-] Cr2O7:O=[Cr](=O)([O-])O[Cr](=O)(=O)[O-] BF4:F[B-](F)(F)F BH4:[BH4-]
    PF6:F[P-](F)(F)(F)(F)F SbF6:F[Sb-](F)(F)(F)(F)F CN:[C-]#N SCN:N#C[S-] O:[O-2] S:[S-2] H:[H-]
""")
# The charges that each cation takes. Those that may have none form complexes.
CATIONS = {
    **dict.fromkeys("Li Na K Rb Cs Ag NH4".split(), (1,)),
    **dict.fromkeys("Mg Ca Sr Ba Zn Cd".split(), (2,)),
    **dict.fromkeys("Al Ga In Sc La Yb Gd Bi".split(), (3,)),
    **dict.fromkeys("Ti Zr Ce Sm Pb".split(), (2, 3, 4)),
    **dict.fromkeys("Cu Au Hg".split(), (1, 2, 3)),
    **dict.fromkeys("Ni Co Fe Cr Rh".split(), (0, 1, 2, 3)),
    **dict.fromkeys("Pd Pt Mn Mo Ru Ir".split(), (0, 1, 2, 3, 4)),
}
LIGANDS = "dba dppf dppe dppp dppb cod COD bpy phen BINAP binap py THF CO".split()


def one_of(*names: str) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


BRACKETED = r"\(((?:[^()]|\([^()]*\))+)\)"
COUNT = r"([2-9](?!\d))?"
# CO is a carbonyl in MeCOMe but not in Me3COH, and so a formula is tried both ways.
AMBIGUOUS = ("CO", "CO2", "COO", "CHO", "NCO", "NCS", "OHC", "OOC")
UNITS = [
    re.compile(rf"(?:({one_of(*names)})|{BRACKETED}){COUNT}")
    for names in (GROUPS, GROUPS.keys() - AMBIGUOUS)
]
LIGAND = re.compile(rf"(?:({one_of(*IONS, *LIGANDS, *GROUPS)})|{BRACKETED}){COUNT}")
CATION = re.compile(rf"(?:\((NH4)\)|(?<!BF3)({one_of(*CATIONS)})(?!l\b)){COUNT}")
RING_PLACE = re.compile(r"^([234omp])-(.*)C6H4")
ORTHO_META_PARA = str.maketrans("234", "omp")
ISOMER = re.compile(r"(?:(t)ert|(s)ec|(i)so|([ntsiop]))-(?=Bu|Pr|[Tt]ol)")
STATES = "0 I II III IV V VI VII".split()
ATOM = re.compile(rf"([A-Z][a-z]?)(?:\(({one_of(*STATES)})\)|\(?([2-4]?)([+-])\)?)?")
ELEMENTS = {Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 93)}
CHAIN = re.compile(r"\(CH2\)([2-9]|1\d)")


class NoFormula(Exception):
    pass


class Fragment(NamedTuple):
    molecule: Chem.Mol
    # An atom's number for each of its free valences, from left to right.
    free: list[int]


@cache
def group(name: str) -> Fragment:
    molecule = Chem.RWMol(Chem.MolFromSmiles(GROUPS[name], sanitize=False))
    stars = [atom.GetIdx() for atom in molecule.GetAtoms() if not atom.GetAtomicNum()]
    held = [molecule.GetAtomWithIdx(star).GetNeighbors()[0].GetIdx() for star in stars]
    for star in reversed(stars):
        molecule.RemoveAtom(star)
    return Fragment(molecule.GetMol(), [n - sum(star < n for star in stars) for n in held])


def counted(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    """Each unit as often as its count says: a symbol, or else what stands in brackets."""
    place = 0
    while place < len(text):
        if not (found := pattern.match(text, place)):
            raise NoFormula
        # The O3 of NaClO3 is no chain.
        if found[3] and pattern is not LIGAND and GROUPS.get(found[1], "").count("*") > 1:
            raise NoFormula
        yield from [(found[1], found[2])] * int(found[3] or 1)
        place = found.end()


def joined(units: list[Fragment]) -> Fragment:
    """From left to right. What a link of the chain has left over goes into its next bond."""
    molecule = Chem.RWMol()
    waiting: list[int] = []
    chain: list[int] | None = None
    for unit in units:
        free = [molecule.GetNumAtoms() + atom for atom in unit.free]
        molecule.InsertMol(unit.molecule)
        if len(free) == 1 and chain is None:
            waiting += free
        elif len(free) == 1 and chain:
            molecule.AddBond(chain.pop(), free[0], Chem.BondType.SINGLE)
        elif chain is None and len(waiting) <= len(free) and free:
            for atom in waiting:
                molecule.AddBond(atom, free.pop(0), Chem.BondType.SINGLE)
            chain = free
        elif chain and len(set(chain)) == 1 and len(chain) <= min(3, free.count(free[0])):
            molecule.AddBond(chain[0], free[0], Chem.BondType.values[len(chain)])
            chain = free[len(chain) :]
        else:
            raise NoFormula
    if chain is None and len(waiting) == 2:
        molecule.AddBond(waiting[0], waiting[1], Chem.BondType.SINGLE)
        return Fragment(molecule, [])
    return Fragment(molecule, waiting if chain is None else chain)


def covalent(text: str, valences: int) -> Fragment:
    """A molecule, or with one free valence a substituent, which may point either way."""
    for pattern in UNITS:
        with suppress(NoFormula):
            units = [
                group(symbol) if symbol else covalent(inner, 1)
                for symbol, inner in counted(pattern, text)
            ]
            if not units:
                break
            if valences:
                with suppress(NoFormula):
                    return pointing_left(units)
            if len((whole := joined(units)).free) == valences:
                return whole
    raise NoFormula


def pointing_left(units: list[Fragment]) -> Fragment:
    """As in "OtBu". A marker holds the place of whatever it hangs on."""
    if len(units[0].free) == 1:
        raise NoFormula
    whole = joined([group("H"), *units])
    if whole.free:
        raise NoFormula
    molecule = Chem.RWMol(whole.molecule)
    atom = molecule.GetAtomWithIdx(0).GetNeighbors()[0].GetIdx()
    molecule.RemoveAtom(0)
    return Fragment(molecule, [atom - 1])


def anion(text: str) -> Chem.Mol:
    substituent = covalent(text, 1)
    molecule = Chem.RWMol(substituent.molecule)
    molecule.GetAtomWithIdx(substituent.free[0]).SetFormalCharge(-1)
    return molecule


def ligand(text: str) -> Chem.Mol:
    if text in IONS:
        return Chem.MolFromSmiles(IONS[text])
    if text not in GROUPS.keys() - LIGANDS and (known := reagent_called(text)):
        return Chem.MolFromSmiles(known.smiles)
    with suppress(NoFormula):
        return anion(text)
    return covalent(text, 0).molecule


def salt(text: str, cation: re.Match[str]) -> list[Chem.Mol]:
    symbol, count = cation[1] or cation[2], int(cation[3] or 1)
    sides = filter(None, (text[: cation.start()], text[cation.end() :]))
    around = [each for side in sides for each in around_cation(side)]
    charge, rest = divmod(-sum(map(Chem.GetFormalCharge, around)), count)
    if rest or charge not in CATIONS[symbol] or not around:
        raise NoFormula
    return [*around, *[Chem.MolFromSmiles(f"[{symbol}+{charge}]")] * count]


def around_cation(text: str) -> list[Chem.Mol]:
    """ "OAc" is one anion, and not an oxide beside an acetyl."""
    if text not in IONS and text not in LIGANDS:
        with suppress(NoFormula):
            return [anion(text)]
    return [ligand(symbol or inner) for symbol, inner in counted(LIGAND, text)]


def tidied(text: str) -> str:
    text = ISOMER.sub(lambda found: found[found.lastindex or 0], text)
    text = RING_PLACE.sub(
        lambda found: f"{found[2]}{found[1].translate(ORTHO_META_PARA)}C6H4", text
    )
    text = CHAIN.sub(lambda found: "CH2" * int(found[1]), text)
    text = text[1:-1] if text[:1] + text[-1:] == "[]" else text
    return re.sub(r"(?<=[\w)])[-=≡](?=[A-Za-z(])", "", text.replace("[", "(").replace("]", ")"))


def molecules_in(text: str) -> list[Chem.Mol]:
    if known := reagent_called(text):
        return [Chem.MolFromSmiles(known.smiles)]
    text = tidied(text)
    if cation := CATION.search(text):
        return salt(text, cation)
    return [covalent(text, 0).molecule]


def atom_of(text: str) -> str:
    """An element or its ion, as a SMILES: Co, Fe(III), Ca2+, Cl(-)."""
    found = ATOM.fullmatch(text)
    if not found or found[1] not in ELEMENTS or len(text) == 1:
        return ""
    symbol, state, count, sign = found.groups("")
    charge = f"+{STATES.index(state)}" if state else sign + count
    return f"[{symbol}{charge.removesuffix('+0')}]"


@lru_cache(maxsize=20_000)
def smiles_of(formula: str) -> str:
    """Empty unless every valence and charge comes out even."""
    formula = as_formula(formula)
    if len(formula) > LONGEST_FORMULA or " " in formula:
        return ""
    if ATOM.fullmatch(formula) and not formula.isalpha():
        return atom_of(formula)
    whole = Chem.RWMol()
    try:
        with rdBase.BlockLogs():
            for number, part in enumerate(formula.split("·")):
                times = int(part[0]) if number and part[:1] in tuple("23456789") else 1
                for molecule in molecules_in(part[times > 1 :]) * times:
                    whole.InsertMol(molecule)
            Chem.SanitizeMol(whole)
            return Chem.MolToSmiles(Chem.RemoveHs(whole))
    except NoFormula, Chem.MolSanitizeException:
        return ""
