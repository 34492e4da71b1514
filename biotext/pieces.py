"""Text in the small units that names are made of.

scispaCy's tokens are too coarse for exact spans: "cocaine-induced" is one of them.
"""

import re
from itertools import accumulate
from typing import NamedTuple

from biotext.words import WORD

PIECE = re.compile(rf"({WORD.pattern}|[^\s]|\n)")


class Pieces(NamedTuple):
    text: str
    # Runs of letters and digits, single punctuation marks, and line breaks.
    words: list[str]
    starts: list[int]
    ends: list[int]


def split(text: str) -> Pieces:
    parts = PIECE.split(text)
    borders = list(accumulate(map(len, parts)))
    return Pieces(text, parts[1::2], borders[:-1:2], borders[1::2])
