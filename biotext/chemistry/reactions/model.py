"""Two conditional random fields: one finds products, the other the roles around a product."""

from pathlib import Path

from pycrfsuite import Tagger

from biotext.chemistry.reactions.features import role_features
from biotext.chemistry.reactions.tokens import Token

PRODUCTS_FILE = "reaction-products.crfsuite"
ROLES_FILE = "reaction-roles.crfsuite"
OUTSIDE = "O"
# Annotators passed over many products, so the best path through a sentence finds too few.
LIKELY_PRODUCT = 0.2
LIKELY_ROLE = 0.35


class SpanTagger:
    def __init__(self, path: Path, likely: float) -> None:
        self.tagger = Tagger()
        self.tagger.open(str(path))
        self.tags = [tag for tag in self.tagger.labels() if tag != OUTSIDE]
        self.likely = likely

    def spans(self, rows: list[list[str]]) -> list[tuple[range, str]]:
        self.tagger.set(rows)
        chance = self.tagger.marginal
        spans: list[tuple[range, str]] = []
        for place in range(len(rows)):
            if 1 - chance(OUTSIDE, place) < self.likely:
                continue
            tag = max(self.tags, key=lambda tag: chance(tag, place))
            first, label = place, tag[2:]
            if tag[0] == "I" and spans and (spans[-1][0].stop, spans[-1][1]) == (place, label):
                first = spans.pop()[0].start
            spans.append((range(first, place + 1), label))
        return spans


class ReactionModel:
    def __init__(self, weights: Path) -> None:
        self.product_tagger = SpanTagger(weights / PRODUCTS_FILE, LIKELY_PRODUCT)
        self.role_tagger = SpanTagger(weights / ROLES_FILE, LIKELY_ROLE)

    def products(self, rows: list[list[str]]) -> list[range]:
        return [places for places, _ in self.product_tagger.spans(rows)]

    def roles(
        self, tokens: list[Token], rows: list[list[str]], product: range
    ) -> list[tuple[range, str]]:
        return self.role_tagger.spans(role_features(tokens, rows, product))
