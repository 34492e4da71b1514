"""What the network is given and what it gives back. Training shares this with the product."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TYPES = ("Chemical", "Disease", "Gene", "Species", "Variant", "CellLine", "Anatomy")
# Each type is tagged on its own, since each corpus labels only some of them.
TAGS = OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)

# A piece's clues are bits. Two groups of them say what sorts of name the vocabularies know.
SORT_BITS = 11
STARTS_NAME, ENDS_NAME, FOLLOWS_NO_SPACE, IS_SHORT_FORM, LONG_FORM_IS_A_NAME = (
    1 << bit for bit in range(2 * SORT_BITS, 2 * SORT_BITS + 5)
)
CLUE_BITS = 2 * SORT_BITS + 5

LETTERS = 24
LEAST_CHANCE = 0.08
DIGIT = re.compile(r"\d")


class Span(NamedTuple):
    """In pieces, both ends included."""

    first: int
    last: int
    type: str
    chance: float


def table_word(word: str) -> str:
    """The form under which a word may have a vector of its own."""
    return DIGIT.sub("0", word) if word.isdigit() and len(word) > 1 else word.lower()


def letters(words: Sequence[str]) -> NDArray[np.uint8]:
    """Each word's bytes between two marks; of a long word, both ends."""
    half = LETTERS // 2
    marked = (b"\1" + word.encode(errors="replace") + b"\2" for word in words)
    rows = (row[:half] + row[half:][-half:] for row in marked)
    packed = b"".join(row.ljust(LETTERS, b"\0") for row in rows)
    return np.frombuffer(packed, np.uint8).reshape(-1, LETTERS)


def candidates(chances: NDArray[np.float32]) -> Iterator[Span]:
    """Every span with some chance, which is that of its weakest tag. They may overlap."""
    places, kinds = np.nonzero(chances[:, :, BEGIN] + chances[:, :, SINGLE] > LEAST_CHANCE)
    starts = zip(places.tolist(), kinds.tolist(), chances[places, kinds].tolist(), strict=True)
    for first, kind, tags in starts:
        if tags[SINGLE] > LEAST_CHANCE:
            yield Span(first, first, TYPES[kind], tags[SINGLE])
        chance, last = tags[BEGIN], first + 1
        while chance > LEAST_CHANCE and last < len(chances):
            tags = chances[last, kind].tolist()
            if tags[END] > LEAST_CHANCE:
                yield Span(first, last, TYPES[kind], min(chance, tags[END]))
            chance, last = min(chance, tags[INSIDE]), last + 1
