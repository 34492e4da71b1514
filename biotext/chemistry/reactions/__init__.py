"""Reactions in text: patterns over mentions, completed in synthetic chemistry by a model."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from biotext.annotation import Mention, Part, Reaction, Role
from biotext.chemistry.reactions.model import ReactionModel
from biotext.chemistry.reactions.opinion import Opinion, overlap
from biotext.chemistry.reactions.phrases import MENTION_KINDS, phrases_of
from biotext.chemistry.reactions.steps import Roles, Step, steps_of

__all__ = ["ReactionReader"]

# Work on a sentence grows faster than its length, and one longer than this is a list or a table.
LONGEST_SENTENCE = 1200
CUE = re.compile(
    r"conver|transform|metaboli[sz]|catabol|ylat|oxid(?:at|i[sz])|oly[sz]|(?:mer|cl|mat)i[sz]"
    r"|cataly"
    r"|react(?!iv)|(?:gen|min|nid|lf)at(?:io|ed)|esterif|reduc.{,60}to |degrad|cleav|bioactiv|broken"
    r"|breakdown|(?:synthesi|form|produc|generat|prepar).{,80} from|to (?:form|give|yield)|% yield"
)
CLINIC = re.compile(r"transplant|recipients|switch|regimen|equivalen|\d ?mg\b")


def by_sentence(sentences: list[int], mentions: list[Mention]) -> dict[int, list[Mention]]:
    """The outermost mentions that matter. One that runs across sentences is in each of them."""
    found: dict[int, list[Mention]] = {}
    reach = 0
    for mention in [each for each in mentions if each.type in MENTION_KINDS]:
        if mention.start >= reach:
            reach = mention.end
            first = bisect_right(sentences, mention.start) - 1
            for number in range(first, bisect_right(sentences, reach - 1, first)):
                found.setdefault(number, []).append(mention)
    return found


def completed(roles: Roles, step: Step, opinion: Opinion) -> Roles:
    """The model fills the gaps that the patterns leave, and never overrules them."""
    first, last = step.extent()

    def add(span: tuple[int, int], role: Role) -> None:
        if first <= span[0] and span[1] <= last and not any(overlap(span, each) for each in roles):
            roles[span] = role

    for span in opinion.products:
        add(span, Role.PRODUCT)
    if product := next((span for span in roles if roles[span] is Role.PRODUCT), None):
        if not step.places:
            for span, role in step.roles().items():
                add(span, role)
        for span, role in opinion.around(product):
            add(span, role)
    return roles


def is_report(roles: Roles, step: Step) -> bool:
    """ "X was heated" is none, nor is "conversion from X to Y" on a transplant ward."""
    found = list(roles.values())
    if (
        not step.is_synthetic
        and Role.CATALYST not in found
        and CLINIC.search(step.text, *step.extent())
    ):
        return False
    if Role.PRODUCT in found:
        return True
    return Role.REACTANT in found and (
        found.count(Role.REACTANT) > 1 or Role.TYPE in found or Role.CATALYST in found
    )


class ReactionReader:
    def __init__(self, weights: Path) -> None:
        self.weights = weights

    @cached_property
    def model(self) -> ReactionModel:
        return ReactionModel(self.weights)

    def read(
        self, text: str, sentences: list[int], mentions: list[Mention], is_synthetic: bool
    ) -> list[Reaction]:
        if not (is_synthetic or any(each.type == "Chemical" for each in mentions)):
            return []
        named = by_sentence(sentences, mentions)
        ends = [*sentences[1:], len(text)]
        reactions = []
        for number in range(len(sentences)) if is_synthetic else named:
            start, end, inside = sentences[number], ends[number], named.get(number, [])
            if end - start > LONGEST_SENTENCE:
                continue
            if not is_synthetic and not (
                len(inside) > 1
                and any(each.type == "Chemical" for each in inside)
                and CUE.search(text[start:end].lower())
            ):
                continue
            end = start + len(text[start:end].rstrip())
            is_bench = is_synthetic or "% yield" in text[start:end]
            for roles in self.in_sentence(text, start, end, inside, is_bench):
                parts = [Part(*span, role) for span, role in sorted(roles.items())]
                reactions.append(Reaction(start, end, parts))
        return reactions

    def in_sentence(
        self, text: str, start: int, end: int, mentions: list[Mention], is_synthetic: bool
    ) -> Iterator[Roles]:
        phrases = phrases_of(text, start, end, mentions, is_synthetic)
        opinion = Opinion(self.model, text, (start, end), mentions) if is_synthetic else None
        for step in steps_of(text, phrases, is_synthetic):
            if not step.phrases or step.is_denied():
                continue
            roles = step.roles() if step.places else {}
            if opinion:
                roles = completed(roles, step, opinion)
            if is_report(roles, step):
                yield roles
