"""Telling SMILES, SMARTS and formulas from names, and saying what is wrong with one."""

import re

from rdkit import Chem

from biotext.chemistry import molecules
from biotext.chemistry.catalogue import CAS_NUMBER
from search.index.dictionary import INCHI_KEY

ONLY_IN_SMARTS = re.compile(
    r"[*~!&]|\$\(|\[[^\[\]]*?(?:[#;,]|[XDRrvx]\d|[A-Za-z]R\b)|\[(?:[aA]|[cn](?::\d+)?)\]"
)
LIKE_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\]\s]*+\]?|[\d()=#@+\-/\\%.:])++")
# PCB, SNP and NOS are valid SMILES too, of things that nobody looks for.
SHORT_FORM = re.compile(r"(?=.*[BP]|[^C]*$)[A-Z]{3,5}")
MOLECULAR_FORMULA = re.compile(r"C\d{,3}H\d{1,3}(?:[A-Z][a-z]?\d{,2}){,5}")
OTHER_JOINS = re.compile(r"(?i) (?:and|with|plus|&) |[,;] |(?<=[\w)]) ?\+ ?(?=[\w(])")


def is_smarts(text: str) -> bool:
    """A name has brackets with commas too: imidazo[1,2-a]pyridine."""
    is_name = " " in text or any(
        set(word) - set("cnospab") for word in re.findall("[a-z]{4,}", text)
    )
    return not is_name and bool(ONLY_IN_SMARTS.search(text))


def is_number(text: str) -> bool:
    return bool(CAS_NUMBER.fullmatch(text) or INCHI_KEY.fullmatch(text))


def fault_in(text: str) -> str:
    """Why RDKit cannot read it, to follow a sentence."""
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return ": a bracket is not closed"
    digits = re.findall(r"%\d\d|\d", re.sub(r"\[[^\]]*\]", "", text))
    if unclosed := [each for each in digits if digits.count(each) % 2]:
        return f": ring {unclosed[0]} is not closed"
    loose = (
        Chem.MolFromSmiles(text, sanitize=False) if text.isascii() and not is_smarts(text) else None
    )
    if loose and loose.GetNumAtoms() > molecules.MOST_ATOMS:
        return f" here: it has more atoms than the limit of {molecules.MOST_ATOMS}"
    for problem in Chem.DetectChemistryProblems(loose) if loose else ():
        if problem.GetType() == "AtomValenceException":
            return f": atom {problem.GetAtomIdx() + 1} has too many bonds"
        return ": its aromatic atoms make no aromatic ring (a pyrrole nitrogen is written [nH])"
    return ""
