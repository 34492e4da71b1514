"""Taggers that score each word's tags, in NumPy, and the chances of spans that follow from that."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Tag 0 is outside. Then each label has a tag for a span's first word, and one for the others.
DILATIONS = (1, 2, 4)
NEGLIGIBLE = 0.02

Labelled = tuple[range, str]


class Tagger(NamedTuple):
    """A conditional random field over a linear model, or with `layers` over a convolutional one."""

    # A row for each feature. The first is for unknown features, and is zero.
    table: np.ndarray
    transitions: np.ndarray
    # Each ends in a row of biases.
    layers: list[np.ndarray]

    def scores(self, features: list[int], starts: np.ndarray) -> np.ndarray:
        states = np.add.reduceat(self.table[features].astype(np.float32), starts)
        if not self.layers:
            return states
        *convolutions, output = self.layers
        states = np.tanh(states)
        for step, layer in zip(DILATIONS, convolutions, strict=True):
            edge = np.zeros((step, states.shape[1]), np.float32)
            padded = np.vstack([edge, states, edge])
            window = np.hstack([padded[: -2 * step], states, padded[2 * step :]])
            states = states + np.maximum(window @ layer[:-1] + layer[-1], 0)
        return states @ output[:-1] + output[-1]


def span_chances(scores: np.ndarray, transitions: np.ndarray) -> Iterator[tuple[range, int, float]]:
    """The chance that exactly these words have this label, by the forward-backward algorithm."""
    emit = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float)
    move = np.exp(transitions, dtype=float)
    forward, backward = np.empty_like(emit), np.ones_like(emit)
    for place in range(len(emit)):
        reached = emit[place] * (forward[place - 1] @ move if place else 1)
        total = reached.sum()
        forward[place] = reached / total
        emit[place] /= total
    for place in range(len(emit) - 1, 0, -1):
        backward[place - 1] = move @ (emit[place] * backward[place])
    for first, label in np.argwhere((forward * backward)[:, 1::2] > NEGLIGIBLE).tolist():
        tag, inside = 2 * label + 1, 2 * label + 2
        mass = forward[first, tag]
        at_least, end = mass * backward[first, tag], first + 1
        while at_least > NEGLIGIBLE:
            longer = 0.0
            if end < len(emit):
                mass *= move[tag, inside] * emit[end, inside]
                longer = mass * backward[end, inside]
            yield range(first, end), label, at_least - longer
            at_least, tag, end = longer, inside, end + 1


class Ensemble:
    def __init__(self, path: Path, likely: float) -> None:
        self.likely = likely
        with np.load(path) as arrays:
            self.labels = arrays["labels"].tolist()
            features = arrays["features"].tobytes().decode().split("\n")
            self.rows = {feature: row for row, feature in enumerate(features, 1)}
            self.shares = arrays["shares"].tolist()
            self.taggers = [
                Tagger(
                    arrays[f"{number}.table"],
                    arrays[f"{number}.transitions"],
                    [arrays[name] for name in sorted(arrays) if name.startswith(f"{number}.layer")],
                )
                for number in range(len(self.shares))
            ]

    def chances(self, words: list[list[str]]) -> dict[Labelled, float]:
        row = self.rows.get
        features = [row(feature, 0) for word in words for feature in word]
        starts = np.cumsum([0, *map(len, words[:-1])])
        chances: dict[Labelled, float] = {}
        for tagger, share in zip(self.taggers, self.shares, strict=True):
            scores = tagger.scores(features, starts)
            for places, label, chance in span_chances(scores, tagger.transitions):
                span = places, self.labels[label]
                chances[span] = chances.get(span, 0) + share * chance
        return chances

    def spans(self, words: list[list[str]]) -> list[Labelled]:
        """The likely spans, each unless it overlaps a likelier one."""
        spans = []
        taken: set[int] = set()
        for span, chance in Counter(self.chances(words) if words else {}).most_common():
            if chance >= self.likely and taken.isdisjoint(span[0]):
                taken.update(span[0])
                spans.append(span)
        return spans
