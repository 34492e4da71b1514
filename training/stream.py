"""The dataset in memory: windows of it, and scores on its held-out part."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from biotext.tagger.scheme import FOLLOWS_NO_SPACE, OUTSIDE, TAGS, TYPES, candidates
from training.network import Network, Words

WINDOW = 96
# For a score, each window is read with so many more pieces on either side.
MARGIN = 32
COMMONEST = 200


def thinned(values: Tensor, rate: float) -> Tensor:
    return values * (torch.rand(values.shape) >= rate)


class Stream:
    def __init__(self, path: Path, uses_vocabularies: bool = True) -> None:
        with np.load(path) as arrays:
            numbers = ("stream", "clues", "heads", "letters", "rows", "sorts", "in_names")
            self.columns = {name: torch.from_numpy(arrays[name]).long() for name in numbers}
            self.columns["tags"] = torch.from_numpy(arrays["tags"])
            self.vectors = torch.from_numpy(arrays["vectors"]) / 32
            self.corpora, self.splits = arrays["corpora"], arrays["splits"]
            self.lengths = arrays["lengths"]
        if not uses_vocabularies:
            self["sorts"].zero_()
            self["clues"].bitwise_and_(FOLLOWS_NO_SPACE)

    def __getitem__(self, name: str) -> Tensor:
        return self.columns[name]

    def places(self, documents: np.ndarray) -> Tensor:
        """Of all the pieces of the chosen documents, each as often as it is chosen."""
        starts = np.cumsum(self.lengths) - self.lengths
        chosen = np.random.default_rng(0).permutation(np.repeat(np.arange(len(starts)), documents))
        return torch.tensor(
            np.concatenate([starts[n] + np.arange(self.lengths[n]) for n in chosen])
        )

    def windows(self, places: Tensor, count: int) -> Tensor:
        """They start anywhere, and run on into the next document, so that none needs padding."""
        starts = torch.randint(len(places), (count,))
        return places[(starts + torch.arange(WINDOW)[:, None]) % len(places)]

    def embed(self, words: Words, numbers: Tensor, noise: float) -> Tensor:
        """`noise` hides rows of the table and of the vocabularies, so that letters must do."""
        distinct, inverse = numbers.unique(return_inverse=True)
        rows = self["rows"][distinct]
        rows = torch.where(rows < COMMONEST, rows, thinned(rows, 2 * noise))
        sorts = thinned(self["sorts"][distinct], noise)
        return F.embedding(inverse, words(self["letters"][distinct], rows, sorts))

    def scores(self, network: Network, windows: Tensor, noise: float = 0) -> Tensor:
        clues = self["clues"][windows]
        is_told = thinned(torch.ones_like(clues[:1]), noise).bool()
        numbers = torch.stack([self["stream"][windows], self["heads"][windows]])
        words, heads = self.embed(network.words, numbers, noise)
        return network(words, torch.where(is_told, clues, clues & FOLLOWS_NO_SPACE), heads)

    @torch.no_grad()
    def chances(
        self, network: Network, decode: Callable[[Tensor], Tensor], places: Tensor
    ) -> Tensor:
        network.eval()
        offsets = torch.arange(-MARGIN, 2 * WINDOW + MARGIN)[:, None]
        parts = []
        for starts in torch.arange(0, len(places), 2 * WINDOW).split(32):
            chances = decode(self.scores(network, places[(starts + offsets) % len(places)]))
            parts.append(chances[MARGIN:-MARGIN].transpose(0, 1).flatten(0, 1))
        return torch.cat(parts)[: len(places)]

    def held_out_f1(self, network: Network, decode: Callable[[Tensor], Tensor]) -> dict[str, float]:
        """Of the network alone, for exact spans, in each corpus."""
        figures = {}
        for corpus in sorted(set(self.corpora[self.splits == "dev"])):
            places = self.places((self.corpora == corpus) & (self.splits == "dev"))
            tags = self["tags"][places].long()
            is_known = ((tags >= OUTSIDE).float().mean(dim=0) > 0.9).tolist()
            truth = F.one_hot(tags.clamp(min=0), len(TAGS)).float()
            gold, found = (
                {
                    span[:3]
                    for span in candidates(chances.numpy())
                    if span.chance > 0.5 and is_known[TYPES.index(span.type)]
                }
                for chances in (truth, self.chances(network, decode, places))
            )
            figures[corpus] = 200 * len(gold & found) / (len(gold) + len(found))
        return figures
