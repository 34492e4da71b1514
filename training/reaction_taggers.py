"""Fitting an ensemble of span taggers: a linear one and some small convolutional ones."""

import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from biotext.chemistry.reactions.network import DILATIONS, Labelled

LINEAR_SHARE = 0.4
BATCH = 16
# Weights rounded to this many steps in one pack into half the space.
STEPS = 64


class Example(NamedTuple):
    words: list[list[str]]
    spans: list[Labelled]


class Recipe(NamedTuple):
    l1: float
    l2: float
    networks: int
    width: int
    epochs: int
    # How often a feature must occur for the networks to know it.
    least_count: int
    # With so few examples, a network learns best when it sees a small part of the features.
    feature_dropout: float


class Network(nn.Module):
    def __init__(self, features: int, tags: int, recipe: Recipe) -> None:
        super().__init__()
        width = recipe.width
        self.kept = 1 - recipe.feature_dropout
        self.table = nn.EmbeddingBag(features + 1, width, mode="sum")
        nn.init.normal_(self.table.weight, std=0.03)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, width, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.dropout = nn.Dropout(0.3)
        self.output = nn.Linear(width, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def loss(self, features: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        seen = (features > 0) & (torch.rand(features.shape) < self.kept)
        counts = seen.sum(2).flatten()
        sums = self.table(features[seen], counts.cumsum(0) - counts).view(*tags.shape, -1)
        states = self.dropout((sums / self.kept).tanh()).transpose(1, 2)
        for convolution in self.convolutions:
            states = states + self.dropout(convolution(states).relu())
        scores = self.output(states.transpose(1, 2)).log_softmax(2)
        gold = scores.gather(2, tags[..., None]).sum()
        gold = gold + self.transitions[tags[:, :-1], tags[:, 1:]].sum()
        forward, *rest = scores.exp().unbind(1)
        move, totals = self.transitions.exp(), [torch.ones(len(tags), 1)]
        for emitted in rest:
            forward = forward @ move * emitted
            totals.append(forward.sum(1, keepdim=True))
            forward = forward / totals[-1]
        return (torch.cat(totals).log().sum() - gold) / len(tags)

    def arrays(self) -> dict[str, np.ndarray]:
        layers = [
            (each.weight.permute(2, 1, 0).flatten(0, 1), each.bias) for each in self.convolutions
        ]
        layers.append((self.output.weight.T, self.output.bias))
        tensors = {f"layer{number}": torch.vstack(layer) for number, layer in enumerate(layers)}
        tensors |= {"table": self.table.weight, "transitions": self.transitions}
        return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def tags_of(example: Example, labels: list[str]) -> list[int]:
    tags = [0] * len(example.words)
    for places, label in example.spans:
        for place in places:
            tags[place] = 2 * labels.index(label) + 1 + (place > places.start)
    return tags


def fit_linear(
    examples: list[Example], labels: list[str], recipe: Recipe
) -> pycrfsuite._dumpparser.ParsedDump:
    settings = {"c1": recipe.l1, "c2": recipe.l2, "max_iterations": 60}
    trainer = pycrfsuite.Trainer(
        params=settings | {"feature.possible_transitions": 1}, verbose=False
    )
    for example in examples:
        trainer.append(example.words, list(map(str, tags_of(example, labels))))
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        with (tagger := pycrfsuite.Tagger()).open(f"{folder}/model"):
            return tagger.info()


def batches_of(
    examples: list[Example], labels: list[str], rows: dict[str, int]
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    most = max(len(word) for example in examples for word in example.words)

    def encoded(example: Example) -> torch.Tensor:
        known = [[rows[each] for each in word if each in rows] for word in example.words]
        return torch.tensor([word + [0] * (most - len(word)) for word in known], dtype=torch.int32)

    examples = sorted(examples, key=lambda example: len(example.words))
    return [
        (
            pad_sequence([encoded(each) for each in some], batch_first=True),
            pad_sequence([torch.tensor(tags_of(each, labels)) for each in some], batch_first=True),
        )
        for some in (examples[first : first + BATCH] for first in range(0, len(examples), BATCH))
    ]


def teach(network: Network, batches: list[tuple[torch.Tensor, torch.Tensor]], epochs: int) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 0.007, epochs * len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    order = random.Random(torch.initial_seed())
    for _ in range(epochs):
        for features, tags in order.sample(batches, len(batches)):
            optimizer.zero_grad()
            network.loss(features.long(), tags).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimizer.step()
            schedule.step()


def write_ensemble(examples: list[Example], recipe: Recipe, path: Path) -> None:
    labels = sorted({str(label) for example in examples for _, label in example.spans})
    tags = 2 * len(labels) + 1
    counts = Counter(each for example in examples for word in example.words for each in word)
    common = sorted(each for each in counts if counts[each] >= recipe.least_count)
    linear = fit_linear(examples, labels, recipe)
    weighty = {
        each for (each, _), weight in linear.state_features.items() if abs(weight) > 1 / STEPS
    }
    features = common + sorted(weighty.difference(common))
    rows = {feature: row for row, feature in enumerate(features, 1)}

    table, transitions = np.zeros((len(rows) + 1, tags)), np.zeros((tags, tags))
    for (feature, tag), weight in linear.state_features.items():
        table[rows.get(feature, 0), int(tag)] = weight
    for (before, tag), weight in linear.transitions.items():
        transitions[int(before), int(tag)] = weight
    taggers = [{"table": table, "transitions": transitions}]

    batches = batches_of(examples, labels, {feature: rows[feature] for feature in common})
    for seed in range(recipe.networks):
        torch.manual_seed(seed)
        teach(network := Network(len(common), tags, recipe), batches, recipe.epochs)
        taggers.append(network.arrays())

    for tagger in taggers:
        table = np.zeros((len(rows) + 1, tagger["table"].shape[1]), np.float16)
        table[1 : len(tagger["table"])] = np.round(tagger["table"][1:] * STEPS) / STEPS + 0.0
        tagger["table"] = table
    np.savez_compressed(
        path,
        labels=labels,
        features=np.frombuffer("\n".join(features).encode(), np.uint8),
        shares=[LINEAR_SHARE, *[(1 - LINEAR_SHARE) / recipe.networks] * recipe.networks],
        **{f"{n}.{name}": array for n, each in enumerate(taggers) for name, array in each.items()},
    )
