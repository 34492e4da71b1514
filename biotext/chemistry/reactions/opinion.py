"""What the learned model says of a sentence, in terms of the sentence's mentions."""

import re

from biotext.annotation import Mention, Role
from biotext.chemistry.reactions.features import COMPOUNDS, LABELS, word_features, word_of
from biotext.chemistry.reactions.model import ReactionModel
from biotext.chemistry.reactions.phrases import Span
from biotext.chemistry.reactions.tokens import tokenize

BESIDE_NAME = re.compile(r"(?: (?:product|derivative|adduct|complex|intermediate)s?)? ?\(?")
# Patterns find conditions and the type more surely.
SUBSTANCES = (Role.REACTANT, Role.CATALYST, Role.SOLVENT)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


class Opinion:
    def __init__(
        self, model: ReactionModel, text: str, sentence: Span, mentions: list[Mention]
    ) -> None:
        self.model, self.text, self.mentions = model, text, mentions
        self.tokens = tokenize(text, *sentence)
        self.rows = word_features(self.tokens)
        found = model.products(self.rows)
        self.products = [span for places in found for span in self.substances(places)]

    def substances(self, places: range) -> list[Span]:
        """The mentions that these words touch or number, or else the words if they are a name."""
        span = self.tokens[places.start].start, self.tokens[places.stop - 1].end
        last = word_of(self.tokens[places.stop - 1].word).kind
        touched = [each for each in self.mentions if overlap(span, (each.start, each.end))]
        if not touched and (last in LABELS or last == "formula"):
            touched = [
                each
                for each in self.mentions
                if each.end <= span[0] and BESIDE_NAME.fullmatch(self.text, each.end, span[0])
            ]
        if touched:
            return [(each.start, each.end) for each in touched if each.type == "Chemical"]
        return [span] if last in COMPOUNDS and last != "thing" else []

    def around(self, product: Span) -> list[tuple[Span, Role]]:
        inside = [place for place, token in enumerate(self.tokens) if overlap(product, token[:2])]
        if not inside:
            return []
        found = self.model.roles(self.tokens, self.rows, range(inside[0], inside[-1] + 1))
        return [
            (span, Role(label))
            for places, label in found
            if label in SUBSTANCES
            for span in self.substances(places)
        ]
