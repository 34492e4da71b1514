"""Where a paper names compounds and reactions, and the part that each has in a reaction."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from biotext.annotation import Annotation, Mention, Part, Reaction, Role
from biotext.chemistry.spelling import plain, singular

# A role's number in the index. A mention has one occurrence without a role, and one for each.
NO_ROLE = 0
ROLE_NUMBERS = {role: number for number, role in enumerate(Role, 1)}
# As "aldehyde" in "aldehyde dehydrogenase".
IN_PROTEIN = 15
PROTEIN_FOLLOWS = re.compile(r"[- ](?:[A-Z\d]-)?(?:[a-z]{4,}ase|receptor|channel|transporter)s?\b")
# "copper-free"
ABSENT = re.compile(r"(?i)[-‐‑–]free\b")
NO_ENZYME = re.compile(r"[- ](?:rele|incre|decre|dise|purch|datab)ase")
# The lowest yield of each band.
YIELD_BANDS = {90: "90–100%", 70: "70–89%", 50: "50–69%", 0: "under 50%"}
PERCENTAGE = re.compile(r"(\d+(?:\.\d+)?) ?%")
# The first ending that fits counts.
NOUNS = {
    "oxidized": "oxidation",
    "oxidize": "oxidation",
    "metabolized": "metabolism",
    "synthesized": "synthesis",
    "lyzed": "lysis",
    "lysed": "lysis",
    "lyze": "lysis",
    "ized": "ization",
    "ize": "ization",
    "ate": "ation",
    "ated": "ation",
    "fied": "fication",
    "coupled": "coupling",
    "reduced": "reduction",
    "reduce": "reduction",
    "ensed": "ensation",
    "ected": "ection",
}
NO_TYPES = frozenset(
    "reaction reacted treatment treated conversion converted formation irradiation".split()
)
LAST_SENTENCE, LAST_REACTION = 4095, 255
LONGEST_NAME = 300


class Sort(StrEnum):
    COMPOUND = "compound"
    # An enzyme, or words that the tagger takes for no entity.
    OTHER = "other"
    REACTION = "reaction"
    YIELD = "yield"


class Name(NamedTuple):
    """A name with its meaning: one row of the index's dictionary."""

    sort: Sort
    written: str
    # Of a short form that its paper defines.
    long_form: str = ""
    smiles: str = ""
    concept: str = ""

    @property
    def in_full(self) -> str:
        return self.long_form or self.written


class Occurrence(NamedTuple):
    start: int
    end: int
    name: Name
    sentence: int
    # Counted from 1.
    reaction: int = 0
    role: int = NO_ROLE

    @property
    def place(self) -> int:
        return self.sentence << 12 | self.reaction << 4 | self.role


PLACE_BITS = 24


def yield_in(text: str, part: Part) -> float | None:
    """The top of a range. The sign may come after the next number: "84 and 40%"."""
    written = text[part.start : part.end]
    if "quantitative" in written.lower():
        return 100
    numbers = PERCENTAGE.findall(written) or re.findall(r"^\d+(?:\.\d+)?$", written)
    return best if numbers and (best := max(map(float, numbers))) <= 100 else None


def name_of(text: str, mention: Mention, annotation: Annotation) -> Name:
    written = mention.name or text[mention.start : mention.end]
    long_form = annotation.abbreviations.get(written, "")
    sort = {"Chemical": Sort.COMPOUND, "Reaction": Sort.REACTION}.get(mention.type, Sort.OTHER)
    smiles = annotation.structures.get(written, "") if sort is Sort.COMPOUND else ""
    if sort is Sort.REACTION and not mention.concept:
        return Name(sort, as_noun(written))
    return Name(sort, spelled(written), spelled(long_form), smiles, mention.concept)


@lru_cache(maxsize=50_000)
def spelled(name: str) -> str:
    """As it would stand inside a sentence."""
    name = plain(name)[:LONGEST_NAME]
    return name.lower() if re.fullmatch(r"[\d,'-]*[A-Z][a-z]{4}[^A-Z]*", name) else name


def as_noun(kind: str) -> str:
    kind = re.sub(r"is(?=ation|ed$)", "iz", singular(kind.lower())).removesuffix(" reaction")
    for verb, noun in NOUNS.items():
        if kind.endswith(verb):
            return kind.removesuffix(verb) + noun
    return kind


def name_of_part(text: str, part: Part, named: dict[tuple[int, int], Name]) -> Name | None:
    if part.role is Role.YIELD:
        number = yield_in(text, part)
        bands = (
            band for least, band in YIELD_BANDS.items() if number is not None and number >= least
        )
        return next((Name(Sort.YIELD, band) for band in bands), None)
    if part.role in (Role.TEMPERATURE, Role.TIME):
        return None
    if known := named.get((part.start, part.end)):
        return known
    written = spelled(text[part.start : part.end])
    if part.role is Role.TYPE:
        return Name(Sort.REACTION, kind) if (kind := as_noun(written)) not in NO_TYPES else None
    # A compound's number means nothing outside its paper.
    return Name(Sort.OTHER, written) if re.search(r"[A-Za-z]{3}", written) else None


def occurrences_in(text: str, annotation: Annotation) -> Iterator[Occurrence]:
    def sentence_at(place: int) -> int:
        return min(bisect_right(annotation.sentences, place), LAST_SENTENCE)

    protein_ends = 0
    for mention in (*annotation.mentions, *annotation.reaction_names):
        start, end = mention.start, mention.end
        if mention.type == "Gene":
            protein_ends = max(protein_ends, end)
        elif mention.type in ("Chemical", "Reaction") and not ABSENT.match(text, end):
            is_in_protein = mention.type == "Chemical" and (
                end < protein_ends
                or (PROTEIN_FOLLOWS.match(text, end) and not NO_ENZYME.match(text, end))
            )
            name = name_of(text, mention, annotation)
            yield Occurrence(
                start, end, name, sentence_at(start), 0, IN_PROTEIN * bool(is_in_protein)
            )
    named = names_by_span(text, annotation) if annotation.reactions else {}
    for number, reaction in enumerate(annotation.reactions[:LAST_REACTION], 1):
        sentence = sentence_at(reaction.start)
        for part in (*reaction.parts, *type_from_title(text, annotation, reaction)):
            if found := name_of_part(text, part, named):
                role = ROLE_NUMBERS[part.role]
                yield Occurrence(part.start, part.end, found, sentence, number, role)


def type_from_title(text: str, annotation: Annotation, reaction: Reaction) -> list[Part]:
    """Under "A mild Swern oxidation", what is "oxidized" is so by that reaction."""
    title_end = annotation.sentences[1] if len(annotation.sentences) > 1 else 0
    in_title = [each for each in annotation.reaction_names[:20] if each.end <= title_end]
    if len(in_title) != 1 or reaction.start < title_end:
        return []
    [named] = in_title
    written = text[named.start : named.end].lower()
    kinds = [as_noun(text[p.start : p.end]) for p in reaction.parts if p.role is Role.TYPE]
    is_meant = all(kind in NO_TYPES or kind in written for kind in kinds)
    return [Part(named.start, named.end, Role.TYPE)] if is_meant and " " in written else []


def names_by_span(text: str, annotation: Annotation) -> dict[tuple[int, int], Name]:
    """Where a span has several meanings, the chemical one."""
    kinds = ("Gene", "Chemical", "Reaction")
    mentions = [m for m in (*annotation.mentions, *annotation.reaction_names) if m.type in kinds]
    return {
        (each.start, each.end): name_of(text, each, annotation)
        for each in sorted(mentions, key=lambda each: kinds.index(each.type))
    }
