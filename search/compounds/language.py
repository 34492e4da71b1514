"""Splitting a compound query into its parts, each with its role and its way of matching."""

import re
from typing import Literal, NamedTuple, get_args

from biotext.annotation import Role
from biotext.chemistry.spelling import plain
from corpus.errors import Refusal
from corpus.typed import checked_line

Matching = Literal["group", "exact", "substructure", "similar"]
MATCHINGS: tuple[Matching, ...] = get_args(Matching)
LONGEST_QUERY = 2000
MOST_PARTS = 8

# Left of the arrow. Chemists put reagents there too.
STARTING_MATERIAL = "starting material"
ROLES = {
    "reactant": (Role.REACTANT,),
    "substrate": (Role.REACTANT,),
    "product": (Role.PRODUCT,),
    "catalyst": (Role.CATALYST,),
    "reagent": (Role.CATALYST, Role.REACTANT),
    "solvent": (Role.SOLVENT,),
    "agent": (Role.CATALYST, Role.SOLVENT, Role.REACTANT),
    STARTING_MATERIAL: (Role.REACTANT, Role.CATALYST, Role.SOLVENT),
}
NOTATIONS = ("smiles", "smarts")
PREFIX = re.compile(rf"(?i)({'|'.join([*ROLES, *MATCHINGS, *NOTATIONS])}) ?: ?")
SUFFIX = re.compile(
    rf"(?i) (?:as (?:an? |the )?({'|'.join(ROLES)})|[(\[]({'|'.join(ROLES)})[)\]])$"
)
ARROW = re.compile(r">>|[→⟶]|(?:^| )(?:--?|=)>(?: |$)")
PLUS = re.compile(r"(?:^| )\+(?: |$)")


class Term(NamedTuple):
    text: str
    role: str = ""
    matching: Matching = "group"
    notation: str = ""


def term_in(text: str, role: str, matching: Matching) -> Term:
    notation, text = "", text.strip()
    while prefix := PREFIX.match(text):
        word, text = prefix[1].lower(), text[prefix.end() :]
        role = word if word in ROLES else role
        notation = word if word in NOTATIONS else notation
        matching = next((each for each in MATCHINGS if each == word), matching)
    if suffix := SUFFIX.search(text):
        role, text = (suffix[1] or suffix[2]).lower(), text[: suffix.start()]
    if not (text := text.strip('"“”').strip()):
        raise Refusal("A part of this query is empty. Put a compound on each side of a “+”.")
    return Term(text, role, matching, notation)


def molecules_in(side: str) -> list[str]:
    """In a reaction SMILES a dot parts the molecules, but it also joins the ions of a salt."""
    if " " in side or not re.search(r"\w\.[\w\[]|[)\]]\.", side):
        return [side]
    parts = side.split(".")
    ions = [
        each
        for each in parts
        if re.search(r"[+-]\d?\]", each) and each.count("+") != each.count("-]")
    ]
    return [*(each for each in parts if each not in ions), *filter(None, [".".join(ions)])]


def terms_in(query: str, matching: Matching = "group") -> list[Term]:
    query = plain(checked_line(query, "query", LONGEST_QUERY))
    if not query:
        raise Refusal(
            "Give a compound, a group or a reaction, such as: aryl bromide + boronic acid"
        )
    sides, roles = ARROW.split(query), [STARTING_MATERIAL, "product"]
    if " " not in query and query.count(">") == 2 and len(sides) == 1:
        sides, roles = query.split(">"), [STARTING_MATERIAL, "agent", "product"]
    if len(sides) > len(roles):
        raise Refusal("A reaction has one arrow: A + B >> C.")
    if len(sides) == 1:
        texts = [(text, "") for text in PLUS.split(query)]
    else:
        texts = [
            (text, role)
            for side, role in zip(sides, roles, strict=True)
            for joined in (PLUS.split(side.strip()) if side.strip() else ())
            for text in (molecules_in(joined) if " " not in query else [joined])
        ]
    if not texts:
        raise Refusal("Put a compound on one side of the arrow at least: A + B >> C.")
    if len(texts) > MOST_PARTS:
        raise Refusal(f"These are more parts than the limit of {MOST_PARTS}.")
    return [term_in(text, role, matching) for text, role in texts]
