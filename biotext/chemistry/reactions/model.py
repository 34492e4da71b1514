"""The learned model: one ensemble finds products, and another the roles around a product."""

from pathlib import Path

from biotext.chemistry.reactions.network import Ensemble, Labelled
from biotext.chemistry.reactions.sentence import Sentence

PRODUCTS_FILE = "reaction-products.npz"
ROLES_FILE = "reaction-roles.npz"
# Chosen by cross-validation. The corpus leaves many products unmarked, which lowers all chances.
LIKELY_PRODUCT = 0.3
LIKELY_ROLE = 0.4


class ReactionModel:
    """Spans count the sentence's tokens."""

    def __init__(self, weights: Path) -> None:
        self.product_finder = Ensemble(weights / PRODUCTS_FILE, LIKELY_PRODUCT)
        self.role_finder = Ensemble(weights / ROLES_FILE, LIKELY_ROLE)

    def products(self, sentence: Sentence) -> list[range]:
        return [places for places, _ in self.product_finder.spans(sentence.product_features())]

    def roles(self, sentence: Sentence, product: range) -> list[Labelled]:
        return self.role_finder.spans(sentence.role_features(product))
