"""Pretraining the network as a language model, and teaching it to tag."""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from biotext.tagger.scheme import SORT_BITS
from training.network import STATE, UNKNOWN, WIDTH, Network, bits
from training.stream import Stream

PRETRAINING_STEPS, DRAFT_STEPS, FINAL_STEPS = 3000, 2500, 8000
LABELLED_WINDOWS, WEAK_WINDOWS = 16, 8
PREDICTED_WORDS = 2000
# How often a corpus is seen: most the one that labels most types, least the plain ones.
REPEATS = {"biored": 4, "anatem": 1, "species800": 1}
USUAL_REPEATS = 2


def optimise(parts: list[nn.Module], rate: float, steps: int, loss: Callable[[], Tensor]) -> None:
    start = time.monotonic()
    weights = [each for part in parts for each in part.train().parameters()]
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(20 * (step + 1) / steps, 1 - step / steps)
    )
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        (last := loss()).backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            seconds = time.monotonic() - start
            print(f"  step {step} of {steps}: loss {last.item():.3f}, {seconds:.0f} s", flush=True)


def untrained(stream: Stream) -> Network:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = Network(len(stream.vectors))
    network.words.table.weight.data.copy_(stream.vectors)
    return network


def pretrain(network: Network, stream: Stream, steps: int = PRETRAINING_STEPS) -> None:
    """It predicts the next and the last word, and the sorts of name that a word occurs in.

    The windows and the clues would show it the answer, so they join only for tagging.
    """
    texts = stream.places(np.isin(stream.splits, ["train", "unlabelled"]))
    forward, backward = nn.Linear(STATE, 96), nn.Linear(STATE, 96)
    predict, classify = nn.Linear(96, PREDICTED_WORDS), nn.Linear(WIDTH, SORT_BITS)
    named = stream["in_names"].nonzero()[:, 0]

    def loss() -> Tensor:
        numbers = stream["stream"][stream.windows(texts, 32)]
        rows = stream["rows"][numbers]
        rows = rows * (rows < PREDICTED_WORDS)
        ahead, back = network.context(stream.embed(network.words, numbers, 0.05))[0].chunk(2, -1)
        guesses = predict(torch.cat([forward(ahead[:-1]), backward(back[1:])])).flatten(0, 1)
        words = F.cross_entropy(guesses, torch.cat([rows[1:], rows[:-1]]).flatten())
        sample = named[torch.randint(len(named), (256,))]
        sorts = classify(stream.embed(network.words, sample, 0.5))
        truth = bits(stream["in_names"][sample], SORT_BITS)
        return words + 2 * F.binary_cross_entropy_with_logits(sorts, truth)

    parts = [network.words, network.context, forward, backward, predict, classify]
    optimise(parts, 5e-3, steps, loss)


class EachTag(nn.Module):
    """Tags are judged one by one. `training.compare` tries a CRF in its place."""

    def loss(self, scores: Tensor, tags: Tensor) -> Tensor:
        return F.cross_entropy(
            scores.flatten(0, 2), tags.flatten(), ignore_index=UNKNOWN, reduction="sum"
        )

    def chances(self, scores: Tensor) -> Tensor:
        return scores.softmax(dim=-1)


def teach(
    network: Network,
    stream: Stream,
    output: nn.Module | None = None,
    splits: tuple[str, ...] = ("train",),
    steps: int = DRAFT_STEPS,
) -> None:
    output = output or EachTag()
    repeats = np.array([REPEATS.get(corpus, USUAL_REPEATS) for corpus in stream.corpora])
    counts = {True: LABELLED_WINDOWS, False: WEAK_WINDOWS}
    sources = [
        (stream.places(chosen * repeats), count)
        for is_labelled, count in counts.items()
        if (
            chosen := np.isin(stream.splits, splits) & ((stream.corpora != "") == is_labelled)
        ).any()
    ]

    def loss() -> Tensor:
        windows = torch.cat([stream.windows(*source) for source in sources], dim=1)
        scores = stream.scores(network, windows, noise=0.1)
        return output.loss(scores, stream["tags"][windows].long()) / windows.numel()

    optimise([network, output], 3e-3, steps, loss)
