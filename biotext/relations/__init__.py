"""Relations, by a linear model: a pair scores by its standing in the text and its best sentence."""

from collections.abc import Iterator
from math import exp
from pathlib import Path

import numpy as np

from biotext.annotation import RELATION_KINDS, Relation
from biotext.relations.pairs import Pair

MODEL_FILE = "relations.npz"
KINDS = list(RELATION_KINDS)
LIKELY = dict.fromkeys(KINDS, 0.5) | {"causes": 0.3, "treats": 0.65}


class RelationModel:
    def __init__(self, weights: Path) -> None:
        with np.load(weights / MODEL_FILE) as arrays:
            features = arrays["features"].tobytes().decode().split("\n")
            # The first row is for unknown features, and is zero.
            self.rows = {feature: row for row, feature in enumerate(features, 1)}
            self.weights = arrays["weights"].astype(np.float32)

    def scores(self, lists: list[list[str]]) -> list[list[float]]:
        row = self.rows.get
        rows = [row(feature, 0) for features in lists for feature in features]
        starts = np.cumsum([0, *map(len, lists[:-1])])
        return np.add.reduceat(self.weights[rows].astype(float), starts).tolist()

    def relations(self, pairs: list[Pair]) -> Iterator[Relation]:
        lists = []
        for pair in pairs:
            lists += [pair.features, *(each.features for each in pair.statements)]
        scores = iter(self.scores(lists) if pairs else ())
        for pair in pairs:
            standing = next(scores)
            said = [(each, next(scores)) for each in pair.statements]
            said = [(each, score) for each, score in said if not each.subject_is_modifier]
            odds = []
            for column, kind in enumerate(KINDS):
                fitting = [(score[column], each[:2]) for each, score in said if kind in each.kinds]
                if fitting:
                    score, sentence = max(fitting)
                    odds.append((exp(score + standing[column]), kind, sentence))
            best, kind, sentence = max(odds, default=(0, KINDS[0], (0, 0)))
            if best / (1 + sum(each[0] for each in odds)) >= LIKELY[kind]:
                yield Relation(kind, pair.subject, pair.object, *sentence)
