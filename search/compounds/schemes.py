"""A reaction as it is shown: its parts by role, each with its structure where that is known."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from biotext.annotation import Annotation, Reaction, Role
from biotext.chemistry.spelling import BRACKETED_COUNT
from search.index.occurrences import Name, Sort, as_noun, names_by_span, yield_in


class Participant(NamedTuple):
    text: str
    name: Name | None

    @property
    def smiles(self) -> str:
        return self.name.smiles if self.name else ""

    @property
    def query(self) -> str:
        """What asks for it, if it is a compound."""
        return query_for(self.name) if self.name and self.name.sort is Sort.COMPOUND else ""


def query_for(name: Name) -> str:
    return f"smiles:{name.smiles}" if name.smiles else name.in_full


@dataclass
class Scheme:
    sentence: str
    parts: dict[str, list[Participant]]
    top_yield: float | None

    def texts(self, role: Role) -> list[str]:
        return [each.text for each in self.parts[role]]

    @property
    def below_arrow(self) -> list[str]:
        return [
            text
            for role in (Role.SOLVENT, Role.TEMPERATURE, Role.TIME)
            for text in self.texts(role)
        ]

    def __str__(self) -> str:
        sides = (" + ".join(self.texts(role)) or "?" for role in (Role.REACTANT, Role.PRODUCT))
        conditions = ", ".join(
            [*self.texts(Role.CATALYST), *self.below_arrow, *self.texts(Role.YIELD)]
        )
        return " >> ".join(sides) + (f" ({conditions})" if conditions else "")

    def as_json(self) -> dict[str, Any]:
        return {
            role: [{"text": each.text, "smiles": each.smiles or None} for each in some]
            for role, some in self.parts.items()
        } | {"sentence": self.sentence}


def tidied(written: str, role: Role) -> str:
    if role is Role.TEMPERATURE:
        # A true minus sign, which no spreadsheet takes for the start of a formula.
        return re.sub(r"^[-–]", "−", written)
    if role is Role.TYPE:
        return as_noun(written) if written[1:].islower() and " " not in written else written
    return written if " " in written else BRACKETED_COUNT.sub(r"\1", written)


def scheme_of(text: str, reaction: Reaction, names: dict[tuple[int, int], Name]) -> Scheme:
    """A compound and its short form in brackets are one part."""
    parts: dict[str, dict[str, Participant]] = {role.value: {} for role in Role}
    for part in reaction.parts:
        name, written = names.get((part.start, part.end)), text[part.start : part.end]
        is_cut_short = name and len(name.written) > len(written)
        shown = Participant(
            name.written if name and is_cut_short else tidied(written, part.role), name
        )
        parts[part.role].setdefault((name.in_full if name else written).lower(), shown)
    yields = [yield_in(text, part) for part in reaction.parts if part.role is Role.YIELD]
    return Scheme(
        text[reaction.start : reaction.end].strip(),
        {role: list(some.values()) for role, some in parts.items()},
        max((each for each in yields if each is not None), default=None),
    )


def schemes_in(text: str, annotation: Annotation | None) -> list[Scheme]:
    if not (annotation and annotation.reactions):
        return []
    names = names_by_span(text, annotation)
    return [scheme_of(text, each, names) for each in annotation.reactions]


def structures_in(text: str, annotation: Annotation | None) -> list[Participant]:
    """Each once. Those of a single atom make no picture."""
    found: dict[str, Participant] = {}
    for name in names_by_span(text, annotation).values() if annotation else ():
        if not re.fullmatch(r"\[[^\]]*\]|\w{,1}", name.smiles):
            found.setdefault(name.smiles, Participant(name.in_full, name))
    return list(found.values())
