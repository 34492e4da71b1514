"""The transformations that a sentence reports, and the parts that patterns find for each."""

import re
from collections.abc import Iterator
from functools import cached_property

from biotext.annotation import Role
from biotext.chemistry.reactions import patterns
from biotext.chemistry.reactions.phrases import CHANGES, Phrase, Span
from biotext.chemistry.reactions.wording import NEEDS_REAGENT, VAGUE
from biotext.chemistry.reagents import usual_role

Roles = dict[Span, Role]

UNSPOKEN = (0, 0)
VERBS = ("changed", "turned", "joined")
# Where a new step may begin. It may go on with the product of the last, as after "which".
BORDER = (
    "but|which|(?: and|followed by|comma) (?= word{0,2}"
    " (?: Event|treat|making|compound|enzyme|be|changed|turned|joined|to compound"
    "|by enzyme to compound))"
)
GOES_ON = (
    "(?: which|and|followed by|comma) (?= (?: at|by)? word{0,2}"
    " (?: be|changed|turned|joined|react|undergo|enzyme? to compound|(?: Event|treat) (?! of)))"
)
# "A is converted to B and to C" has one reactant, unless a word says that C comes later.
BRANCH = "(?: and|comma) (?= (?: by enzyme)? to compound)"
LATER = re.compile(r"\b(?:then(?:ce)?|subsequently|further|finally|ultimately|eventually|turn)\b")
# Something more happens to the product, though the sentence does not say what comes of it.
AFTERWARDS = (
    "which (?: be? word? (?: by|undergo) word? Event|be? word? (?: Verb))"
    "|and be? (?: joined|changed|react)"
)
DENIAL = r"not|no word? (?: compound|Event|making|word be)"


class Step:
    def __init__(self, text: str, phrases: list[Phrase], is_synthetic: bool) -> None:
        self.text, self.phrases, self.is_synthetic = text, phrases, is_synthetic
        self.spelling = patterns.spelled(phrases)
        self.places: dict[int, str] = {}
        self.match(patterns.ANYWHERE)
        if is_synthetic:
            self.match(patterns.IN_SYNTHESIS)
        self.is_found = bool(self.places)
        self.core = dict(self.places)

    def match(self, some: str) -> None:
        for number, place in patterns.matches(some, self.spelling):
            self.places.setdefault(number, place)

    def has_product(self) -> bool:
        return "PRODUCT" in self.core.values()

    def is_denied(self) -> bool:
        """A denial counts up to the verb that follows the last compound of the reaction."""
        last = max(self.core, default=len(self.phrases))
        denial = patterns.compiled(DENIAL)[0].search(self.spelling)
        return bool(denial and denial.start() <= last + (4 if not self.has_product() else 2))

    def extent(self) -> Span:
        return self.phrases[0].spans[0][0], self.phrases[-1].spans[-1][1]

    def subject(self) -> list[Phrase]:
        """The reactant and what happens to it, to go before another product."""
        reactants = [number for number, place in self.core.items() if place == "REACTANT"]
        verbs = [each for each in self.phrases if each.kind in (*VERBS, *CHANGES)]
        verb = Phrase("changed", verbs[-1].spans if verbs else (UNSPOKEN,))
        return [self.phrases[reactants[0]], verb] if reactants else [verb]

    def of_kinds(self, *kinds: str) -> list[Span]:
        return [each.spans[0] for each in self.phrases if each.kind in kinds]

    def types(self) -> list[Span]:
        """A name is better than a noun, and a noun than a verb."""
        first, last = min(self.core, default=0), max(self.core, default=len(self.phrases))
        near = self.phrases if self.is_synthetic else self.phrases[max(first - 3, 0) : last]
        for kinds in (("named",), CHANGES, VERBS):
            spans = [
                each.spans[0] for each in near if each.kind in kinds and UNSPOKEN not in each.spans
            ]
            if spans := [span for span in spans if not VAGUE.match(self.name(span).lower())]:
                return spans
        return []

    def name(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def role(self, number: int, place: str, span: Span) -> Role | None:
        usual = usual_role(self.name(span))
        company = [usual_role(self.name(each)) for each in self.phrases[number].spans]
        match place:
            case "REACTANT":
                is_aid = self.is_synthetic and usual is Role.CATALYST and not all(company)
                return usual if is_aid else Role.REACTANT
            case "PARTNER":
                if usual is Role.CATALYST or (usual and Role.CATALYST in company):
                    return usual
                products = [each for each, other in self.places.items() if other == "PRODUCT"]
                if products and self.phrases[number - 2] == self.phrases[products[0]]:
                    return usual
                is_reagent = any(
                    NEEDS_REAGENT.search(self.name(each).lower()) for each in self.types()
                )
                return Role.CATALYST if is_reagent else Role.REACTANT
            case "AGENT":
                return usual or Role.CATALYST
            case "HELPER":
                # In biology, what is present is more often an inhibitor.
                return usual or (Role.CATALYST if self.is_synthetic else None)
            case "SOURCE":
                # Crystals come "from ethanol".
                return None if set(company) == {Role.SOLVENT} else Role.REACTANT
            case "MEDIUM":
                return (
                    Role.SOLVENT
                    if Role.SOLVENT in company or self.name(span) in ("ether", "alcohol")
                    else usual
                )
            case "":
                return usual
        return Role.CATALYST if place == "ENZYME" else Role(place.lower())

    def conditions(self) -> Roles:
        roles = dict.fromkeys(self.of_kinds(Role.TEMPERATURE), Role.TEMPERATURE)
        if roles or self.is_synthetic:
            roles |= dict.fromkeys(self.of_kinds(Role.TIME), Role.TIME)
        yields = self.of_kinds("outcome") if self.is_synthetic else []
        yields += [
            each.spans[0]
            for number, each in enumerate(self.phrases)
            if each.kind == "share"
            and (self.is_synthetic or self.phrases[number - 2].kind == "give")
            and self.places.get(number - 1) == "PRODUCT"
        ]
        figures = [span for span in yields if "%" in self.name(span)]
        return roles | dict.fromkeys(figures or yields, Role.YIELD)

    @cached_property
    def roles(self) -> Roles:
        self.match(patterns.ATTENDANT)
        roles = self.conditions() | dict.fromkeys(self.types(), Role.TYPE)
        if self.is_synthetic:
            self.match(patterns.ATTENDANT_IN_SYNTHESIS)
        for number, phrase in enumerate(self.phrases):
            place = self.places.get(number, "")
            if place or (self.is_synthetic and phrase.kind == "compound"):
                for span in phrase.spans:
                    if role := self.role(number, place, span):
                        roles[span] = role
        return roles


def steps_of(text: str, phrases: list[Phrase], is_synthetic: bool) -> Iterator[Step]:
    spelling = patterns.spelled(phrases)
    goes_on, branch, afterwards = (
        patterns.compiled(each)[0] for each in (GOES_ON, BRANCH, AFTERWARDS)
    )
    borders = [each.start() for each in patterns.compiled(BORDER)[0].finditer(spelling, 1)]
    step = Step(text, phrases[: borders[0]] if borders else phrases, is_synthetic)
    for start, end in zip(borders, [*borders[1:], len(phrases)], strict=False):
        clause = phrases[start:end]
        if clause[0].kind == "but":
            yield step
            step = Step(text, clause[1:], is_synthetic)
            continue
        if step.has_product():
            own = clause[1:]
            if branch.match(spelling, start) and not is_later(text, phrases, start):
                own = [*step.subject(), *own]
            elif link := goes_on.match(spelling, start):
                product = max(number for number, place in step.places.items() if place == "PRODUCT")
                own = [step.phrases[product], *carried_on(phrases[link.end() : end])]
            following = Step(text, own, is_synthetic)
            if following.has_product() or afterwards.match(spelling, start):
                yield step
                step = following
                continue
        step = Step(text, step.phrases + clause, is_synthetic)
    yield step


def is_later(text: str, phrases: list[Phrase], link: int) -> bool:
    return bool(LATER.search(text, phrases[link].spans[-1][1], phrases[link + 1].spans[0][0]))


def carried_on(clause: list[Phrase]) -> list[Phrase]:
    """The rest of a sentence whose subject is the last product: "then to B", "upon heating"."""
    if clause and clause[0].kind in ("be", *VERBS, "react", "undergo"):
        return clause
    kinds = [each.kind for each in clause[:2]]
    verb = "changed" if kinds[:1] == ["to"] or kinds == ["by", "enzyme"] else "undergo"
    return [Phrase(verb, (UNSPOKEN,)), *clause]
