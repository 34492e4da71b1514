"""Reactions in text: patterns over mentions, completed in synthetic chemistry by a model."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from biotext.annotation import Mention, Part, Reaction, Role
from biotext.chemistry.reactions.gate import by_sentence, promising
from biotext.chemistry.reactions.merging import completed, learned_products
from biotext.chemistry.reactions.model import ReactionModel
from biotext.chemistry.reactions.phrases import Span
from biotext.chemistry.reactions.sentence import Sentence
from biotext.chemistry.reactions.steps import Roles, Step
from biotext.chemistry.reactions.wording import EVERYDAY

__all__ = ["ReactionReader"]

# Work on a sentence grows faster than its length, and one longer than this is a list or a table.
LONGEST_SENTENCE = 1200
MOST_STEPS = 5
RATIO = re.compile(r"\bratios? of")
CHANGE_OF_DRUG = re.compile(
    r"transplant|recipients|regimen|switch(?:ed|ing)|dose equivalen|equivalent dos|mg(?:/d| daily)"
)


def is_report(roles: Roles, step: Step) -> bool:
    """That a compound was heated is none, nor is the conversion of one therapy to another."""
    found = list(roles.values())
    if Role.CATALYST not in found and CHANGE_OF_DRUG.search(step.text, *step.extent()):
        return False
    if not step.is_synthetic and RATIO.search(step.text, *step.extent()):
        return False
    if len(step.core) == 1 and set(found) == {Role.REACTANT, Role.TYPE}:
        types = [step.name(span).lower() for span in roles if roles[span] is Role.TYPE]
        if all(map(EVERYDAY.match, types)):
            return False
    reactants = found.count(Role.REACTANT)
    is_specific = Role.TYPE in found or Role.CATALYST in found
    return Role.PRODUCT in found or reactants > 1 or (reactants == 1 and is_specific)


class ReactionReader:
    def __init__(self, weights: Path) -> None:
        self.weights = weights

    @cached_property
    def model(self) -> ReactionModel:
        return ReactionModel(self.weights)

    def read(
        self, text: str, sentences: list[int], mentions: list[Mention], is_synthetic: bool
    ) -> list[Reaction]:
        """A sentence gives a reaction for each step that it reports."""
        numbers = range(len(sentences)) if is_synthetic else promising(text, sentences, mentions)
        if not numbers:
            return []
        named = by_sentence(sentences, mentions)
        ends = [*sentences[1:], len(text)]
        reactions = []
        for number in numbers:
            start = sentences[number]
            written = text[start : ends[number]].rstrip()
            if len(written) > LONGEST_SENTENCE:
                continue
            span = start, start + len(written)
            inside = named.get(number, [])
            sentence = Sentence(text, span, inside, is_synthetic or "% yield" in written)
            for roles in self.reports(sentence):
                parts = [Part(*place, role) for place, role in sorted(roles.items())]
                reactions.append(Reaction(*span, parts))
        return reactions

    def reports(self, sentence: Sentence) -> Iterator[Roles]:
        steps = [each for each in sentence.steps if not each.is_denied()]
        # The model reads the whole sentence once more for each step.
        asks_model = 0 < len(steps) <= MOST_STEPS and steps[0].is_synthetic
        products = learned_products(self.model, sentence) if asks_model else []
        earlier: set[Span] = set()
        for step in steps:
            if asks_model:
                roles = completed(self.model, sentence, step, products, earlier)
            else:
                roles = step.roles if step.is_found else {}
            if is_report(roles, step):
                earlier.update(roles)
                yield roles
