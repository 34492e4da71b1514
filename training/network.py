"""The tagger's network: Sachan et al. 2018, with clues from the vocabularies and without a CRF."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from biotext.tagger.scheme import CLUE_BITS, SORT_BITS, TAGS, TYPES

UNKNOWN = -1
WIDTH = 128
STATE = 160
DROPOUT = 0.2
FEATURES = 256


def bits(packed: Tensor, count: int) -> Tensor:
    return (packed[..., None] // 2 ** torch.arange(count, device=packed.device) % 2).float()


class Words(nn.Module):
    """A vector for a word, from its letters, its row in the table and what it is a name for."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(256, 32)
        self.filters = nn.ModuleList(nn.Conv1d(32, FEATURES // 2, size) for size in (3, 5))
        self.table = nn.Embedding(rows, WIDTH)
        self.mix = nn.Linear(FEATURES + WIDTH, 2 * FEATURES)
        self.sorts = nn.Linear(SORT_BITS, 2 * FEATURES, bias=False)
        self.out = nn.Sequential(nn.Linear(2 * FEATURES, WIDTH), nn.LayerNorm(WIDTH))

    def forward(self, letters: Tensor, rows: Tensor, sorts: Tensor) -> Tensor:
        spelled = self.letters(letters).transpose(1, 2)
        parts = [each(spelled).amax(dim=2).relu() for each in self.filters]
        mixed = self.mix(torch.cat([*parts, self.table(rows)], dim=1))
        return self.out((mixed + self.sorts(bits(sorts, SORT_BITS))).relu())


class Clues(nn.Module):
    def __init__(self, hidden: int = 64) -> None:
        super().__init__()
        self.bits = nn.Linear(CLUE_BITS, hidden)
        self.head = nn.Linear(WIDTH, hidden, bias=False)
        self.out = nn.Linear(hidden, WIDTH)

    def forward(self, clues: Tensor, heads: Tensor) -> Tensor:
        return self.out((4 * self.bits(bits(clues, CLUE_BITS)) + self.head(heads)).relu())


class Network(nn.Module):
    """Places come first in its inputs and its scores, and texts second."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.words = Words(rows)
        self.clues = Clues()
        self.windows = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(2))
        self.context = nn.LSTM(WIDTH, STATE, bidirectional=True)
        self.mix = nn.Linear(2 * STATE, WIDTH)
        self.out = nn.Linear(WIDTH, len(TYPES) * len(TAGS))

    def dropout(self, hidden: Tensor) -> Tensor:
        """One mask for all the places of a text."""
        return hidden * F.dropout(torch.ones_like(hidden[:1]), DROPOUT) if self.training else hidden

    def forward(self, words: Tensor, clues: Tensor, heads: Tensor) -> Tensor:
        hidden = self.dropout(words + self.clues(clues, heads))
        for window in self.windows:
            edge = torch.zeros_like(hidden[:1])
            around = [torch.cat([edge, hidden[:-1]]), hidden, torch.cat([hidden[1:], edge])]
            hidden = hidden + window(torch.cat(around, dim=-1)).relu()
        scores = self.out(self.mix(self.dropout(self.context(hidden)[0])).relu())
        return scores.reshape(-1, words.shape[1], len(TYPES), len(TAGS))
