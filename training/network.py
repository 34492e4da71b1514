"""The networks. The teacher follows Sachan et al. 2018; the student is what ships."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from biotext.tagger.scheme import CLUE_BITS, SORT_BITS, TAGS, TYPES

UNKNOWN = -1
WORD_WIDTH = 128
FEATURES = 256


def bits(packed: Tensor, count: int) -> Tensor:
    return (packed[..., None] // 2 ** torch.arange(count, device=packed.device) % 2).float()


def channel_dropout(hidden: Tensor, rate: float, training: bool) -> Tensor:
    """One mask for all the places of a text, which come first."""
    return hidden * F.dropout(torch.ones_like(hidden[:1]), rate) if training else hidden


class Words(nn.Module):
    """A vector for a word, from its letters, its row in the table and what it is a name for."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(256, 32)
        self.filters = nn.ModuleList(nn.Conv1d(32, FEATURES // 2, size) for size in (3, 5))
        self.table = nn.Embedding(rows, WORD_WIDTH)
        self.mix = nn.Linear(FEATURES + WORD_WIDTH, 2 * FEATURES)
        self.sorts = nn.Linear(SORT_BITS, 2 * FEATURES, bias=False)
        self.out = nn.Sequential(nn.Linear(2 * FEATURES, width), nn.LayerNorm(width))

    def forward(self, letters: Tensor, rows: Tensor, sorts: Tensor) -> Tensor:
        spelled = self.letters(letters).transpose(1, 2)
        parts = [each(spelled).amax(dim=2).relu() for each in self.filters]
        mixed = self.mix(torch.cat([*parts, self.table(rows)], dim=1))
        return self.out((mixed + self.sorts(bits(sorts, SORT_BITS))).relu())


class Clues(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.bits = nn.Linear(CLUE_BITS, hidden)
        self.head = nn.Linear(width, hidden, bias=False)
        self.out = nn.Linear(hidden, width)

    def forward(self, clues: Tensor, heads: Tensor) -> Tensor:
        return self.out((4 * self.bits(bits(clues, CLUE_BITS)) + self.head(heads)).relu())


class LanguageModel(nn.Module):
    """Two stacks that read in opposite directions, so that neither sees the word it predicts."""

    width = 512

    def __init__(self) -> None:
        super().__init__()
        self.stacks = nn.ModuleList(
            nn.ModuleList(nn.LSTM(size, self.width) for size in (FEATURES, self.width))
            for _ in range(2)
        )

    def forward(self, words: Tensor, dropout: float) -> list[Tensor]:
        states = []
        for (lower, upper), hidden in zip(self.stacks, (words, words.flip(0)), strict=True):
            hidden = lower(channel_dropout(hidden, dropout, self.training))[0]
            states.append(hidden + upper(channel_dropout(hidden, dropout, self.training))[0])
        return [states[0], states[1].flip(0)]


class Teacher(nn.Module):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.words = Words(rows, FEATURES)
        self.language = LanguageModel()
        self.clues = Clues(FEATURES, FEATURES)
        self.norm = nn.LayerNorm(2 * LanguageModel.width)
        self.context = nn.LSTM(2 * LanguageModel.width + 2 * FEATURES, 320, bidirectional=True)
        self.out = nn.Linear(640, len(TYPES) * len(TAGS))
        self.transitions = nn.Parameter(torch.zeros(len(TYPES), len(TAGS), len(TAGS)))

    def forward(self, words: Tensor, clues: Tensor, heads: Tensor) -> Tensor:
        states = self.norm(torch.cat(self.language(words, 0.15), dim=-1))
        hidden = torch.cat([states, words, self.clues(clues, heads)], dim=-1)
        hidden = self.context(channel_dropout(hidden, 0.45, self.training))[0]
        scores = self.out(channel_dropout(hidden, 0.3, self.training))
        return scores.unflatten(-1, (len(TYPES), len(TAGS))).float()


class Student(nn.Module):
    width = 128

    def __init__(self, rows: int, sizes: tuple[int, ...] = (160,), windows: int = 2) -> None:
        super().__init__()
        self.words = Words(rows, self.width)
        self.clues = Clues(self.width, 64)
        self.windows = nn.ModuleList(nn.Linear(3 * self.width, self.width) for _ in range(windows))
        inputs = (self.width, *(2 * size for size in sizes))
        self.context = nn.ModuleList(
            nn.LSTM(*pair, bidirectional=True) for pair in zip(inputs, sizes, strict=False)
        )
        self.mix = nn.Linear(inputs[-1], self.width)
        self.out = nn.Linear(self.width, len(TYPES) * len(TAGS))

    def forward(self, words: Tensor, clues: Tensor, heads: Tensor) -> Tensor:
        hidden = channel_dropout(words + self.clues(clues, heads), 0.1, self.training)
        for window in self.windows:
            edge = torch.zeros_like(hidden[:1])
            around = [torch.cat([edge, hidden[:-1]]), hidden, torch.cat([hidden[1:], edge])]
            hidden = hidden + window(torch.cat(around, dim=-1)).relu()
        for layer in self.context:
            hidden = channel_dropout(layer(hidden)[0], 0.1, self.training)
        scores = self.out(self.mix(hidden).relu())
        return scores.reshape(-1, words.shape[1], len(TYPES), len(TAGS)).float()
