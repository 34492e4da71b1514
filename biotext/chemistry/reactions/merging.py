"""The learned model fills the gaps that the patterns leave, and never overrules them."""

import re

from biotext.annotation import Role
from biotext.chemistry.reactions.model import ReactionModel
from biotext.chemistry.reactions.phrases import Span
from biotext.chemistry.reactions.sentence import Sentence
from biotext.chemistry.reactions.steps import Roles, Step
from biotext.chemistry.reactions.word_kinds import COMPOUNDS, LABELS, word_of

BESIDE_NAME = re.compile(r"(?: (?:product|derivative|adduct|complex|intermediate)s?)? ?\(?")
# Patterns find conditions and the type more surely.
SUBSTANCES = (Role.REACTANT, Role.CATALYST, Role.SOLVENT)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def substances(sentence: Sentence, places: range) -> list[Span]:
    """The chemicals that these tokens touch or number, or else the tokens if they are a name."""
    last = sentence.tokens[places[-1]]
    span, kind = (sentence.tokens[places[0]].start, last.end), word_of(last.word).kind
    touched = [each for each in sentence.mentions if overlap(span, (each.start, each.end))]
    if not touched and kind in (*LABELS, "formula"):
        touched = [
            each
            for each in sentence.mentions
            if each.end <= span[0] and BESIDE_NAME.fullmatch(sentence.text, each.end, span[0])
        ]
    if touched:
        return [(each.start, each.end) for each in touched if each.type == "Chemical"]
    return [span] if kind in COMPOUNDS and kind != "thing" else []


def learned_products(model: ReactionModel, sentence: Sentence) -> list[Span]:
    return [span for places in model.products(sentence) for span in substances(sentence, places)]


def completed(
    model: ReactionModel, sentence: Sentence, step: Step, products: list[Span], earlier: set[Span]
) -> Roles:
    """A step that borrows its subject reaches back over parts of `earlier` steps."""
    first, last = step.extent()
    roles = dict(step.roles) if step.is_found else {}

    def add(span: Span, role: Role) -> None:
        is_free = not any(overlap(span, each) for each in (*roles, *sentence.absent))
        if first <= span[0] and span[1] <= last and is_free:
            roles[span] = role

    for span in products:
        if span not in earlier:
            add(span, Role.PRODUCT)
    if product := next((span for span in roles if roles[span] is Role.PRODUCT), None):
        for span, role in step.roles.items():
            add(span, role)
        tokens = sentence.touched(product)
        for places, label in model.roles(sentence, tokens) if tokens else ():
            for span in substances(sentence, places) if label in SUBSTANCES else ():
                if span not in earlier:
                    add(span, Role(label))
    named = [(each.start, each.end) for each in sentence.mentions]
    # A number with nothing to go with it tells a reader nothing.
    return roles if len(roles) != 1 or product in named else {}
