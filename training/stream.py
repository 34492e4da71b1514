"""The dataset on the training device: windows of it, and scores on its held-out part."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from biotext.tagger.scheme import FOLLOWS_NO_SPACE, OUTSIDE, TAGS, TYPES, candidates

WINDOW = 96
# When all is tagged, each window is read with so many more pieces on either side.
MARGIN = 32


class Stream:
    def __init__(self, path: Path) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with np.load(path) as arrays:
            numbers = ("stream", "clues", "heads", "tags", "letters", "rows", "sorts", "in_names")
            self.columns = {name: self.tensor(arrays[name]).long() for name in numbers}
            self.vectors = self.tensor(arrays["vectors"]) / 32
            self.corpora, self.splits = arrays["corpora"], arrays["splits"]
            self.lengths = arrays["lengths"]
        self.uses_vocabulary = True

    def __getitem__(self, name: str) -> Tensor:
        return self.columns[name]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def places(self, documents: np.ndarray) -> Tensor:
        """Of all the pieces of the chosen documents, each as often as it is chosen."""
        starts = np.cumsum(self.lengths) - self.lengths
        chosen = np.random.default_rng(0).permutation(np.repeat(np.arange(len(starts)), documents))
        return self.tensor(np.concatenate([starts[n] + np.arange(self.lengths[n]) for n in chosen]))

    def windows(self, places: Tensor, count: int) -> Tensor:
        """They start anywhere, and run on into the next document, so that none needs padding."""
        starts = torch.randint(len(places), (count,), device=self.device)
        return places[(starts + torch.arange(WINDOW, device=self.device)[:, None]) % len(places)]

    def kept(self, values: Tensor, rate: float) -> Tensor:
        return values * (torch.rand(values.shape, device=self.device) >= rate) if rate else values

    def embed(self, words: nn.Module, numbers: Tensor, noise: float) -> Tensor:
        """`noise` hides rows of the table and of the vocabulary, so that letters must do."""
        distinct, inverse = numbers.unique(return_inverse=True)
        rows = self["rows"][distinct]
        rows = torch.where(rows < 200, rows, self.kept(rows, 2 * noise))
        sorts = self.kept(self["sorts"][distinct], noise) * self.uses_vocabulary
        return nn.functional.embedding(inverse, words(self["letters"][distinct], rows, sorts))

    def scores(self, network: nn.Module, windows: Tensor, noise: float = 0) -> Tensor:
        clues = self["clues"][windows]
        told = torch.ones_like(clues[:1]) * self.uses_vocabulary
        clues = torch.where(self.kept(told, noise).bool(), clues, clues & FOLLOWS_NO_SPACE)
        numbers = torch.stack([self["stream"][windows], self["heads"][windows]])
        with self.half_precision():
            words, heads = self.embed(network.words, numbers, noise)
            return network(words, clues, heads)

    def half_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.float16, self.device.type == "cuda")

    @torch.no_grad()
    def chances(
        self, network: nn.Module, decode: Callable[[Tensor], Tensor], places: Tensor
    ) -> Tensor:
        network.eval()
        length = 2 * WINDOW
        offsets = torch.arange(-MARGIN, length + MARGIN, device=self.device)[:, None]
        parts = []
        for starts in torch.arange(0, len(places), length, device=self.device).split(256):
            chances = decode(self.scores(network, places[(starts + offsets) % len(places)]))
            parts.append(chances[MARGIN:-MARGIN].transpose(0, 1).flatten(0, 1).half())
        return torch.cat(parts)[: len(places)]

    def report(self, name: str, chances_of: Callable[[Tensor], Tensor]) -> None:
        """F1 of the network alone, for exact spans, on each corpus's held-out part."""
        figures = []
        for corpus in sorted(set(self.corpora) - {""}):
            places = self.places((self.corpora == corpus) & (self.splits == "dev"))
            tags = self["tags"][places]
            known = (tags >= OUTSIDE).float().mean(dim=0) > 0.9
            truth = nn.functional.one_hot(tags.clamp(min=0), len(TAGS))
            gold, found = (
                {
                    span[:3]
                    for span in candidates(chances.float().cpu().numpy())
                    if span.chance > 0.5 and known_types[TYPES.index(span.type)]
                }
                for known_types in [known.tolist()]
                for chances in (truth, chances_of(places))
            )
            figures.append(f"{corpus} {200 * len(gold & found) / (len(gold) + len(found)):.1f}")
        print(f"{name}: {', '.join(figures)}", flush=True)
