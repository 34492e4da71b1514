"""The structures that litrec brings: solvents, reagents, catalysts, and drugs."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from biotext.annotation import Role
from biotext.chemistry.spelling import as_formula, key_of

DATA = Path(__file__).parent / "data"
CATALYTIC_METAL = re.compile(
    r"(?:Pd|Pt|Ni|Cu|Ru|Rh|Ir|Au|Ag|Fe|Ti|Sc|Yb|Os)(?![a-z]{2})|(?:Na|K|Cs|Li)\d?[A-Z(]"
    r"|(?i:palladium|platinum|nickel|copper|ruthenium|rhodium|iridium|phosphine)"
)


class Reagent(NamedTuple):
    names: tuple[str, ...]
    smiles: str
    role: Role | None


def is_word(name: str) -> bool:
    return len(name) > 4 and (name[1:].islower() or " " in name)


def short_key(name: str) -> str:
    """Case tells CO from Co, but a word may start a sentence."""
    name = as_formula(name)
    return key_of(name) if is_word(name) else name.replace("-", "").replace(" ", "")


def as_scanned(name: str) -> set[str]:
    """Scanned pages give K2C03 for K2CO3, and CH2C12 for CH2Cl2."""
    is_formula = len(name) > 3 and name.isalnum() and not name.isalpha()
    slips = (("O", "0"), ("Cl", "C1"), ("Cl", "CI")) if is_formula else ()
    return {name, *(name.replace(*each) for each in slips)}


@cache
def reagents() -> dict[str, Reagent]:
    known: dict[str, Reagent] = {}
    for line in (DATA / "reagents.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            role = None if line == "[other]" else Role(line.strip("[]"))
        elif line and not line.startswith("#"):
            listed, smiles = line.split(" = ")
            names = listed.split("; ")
            reagent = Reagent(tuple(names), smiles, role)
            known |= {short_key(each): reagent for name in names for each in as_scanned(name)}
    return known


@cache
def drugs() -> dict[str, str]:
    """Those that the catalogue lacks or has wrong."""
    lines = (DATA / "drugs.txt").read_text("utf-8").splitlines()
    entries = (line.split(" = ") for line in lines if line and not line.startswith("#"))
    return {short_key(name): smiles for names, smiles in entries for name in names.split("; ")}


def drug_called(name: str) -> str:
    return drugs().get(short_key(name), "")


def reagent_called(name: str) -> Reagent | None:
    return reagents().get(short_key(name))


def usual_role(name: str) -> Role | None:
    if known := reagent_called(name):
        return known.role
    return Role.CATALYST if CATALYTIC_METAL.search(as_formula(name)) else None
