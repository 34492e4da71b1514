"""What is known of a text before it is tagged."""

from bisect import bisect_left
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biotext.abbreviations import definitions
from biotext.lexicon.reader import Lexicon, Prefix
from biotext.pieces import Pieces, split
from biotext.tagger import scheme

if TYPE_CHECKING:
    from spacy.tokens import Doc

# The first and the last piece.
Place = tuple[int, int]


class Abbreviation(NamedTuple):
    short: str
    long_form: Place
    uses: list[Place]


class Reading(NamedTuple):
    pieces: Pieces
    names: list[tuple[int, int, Prefix]]
    abbreviations: list[Abbreviation]

    def text_at(self, first: int, last: int) -> str:
        return self.pieces.text[self.pieces.starts[first] : self.pieces.ends[last]]


def place_of(pieces: Pieces, start: int, end: int) -> Place:
    """The pieces that a span of characters touches."""
    return bisect_left(pieces.ends, start + 1), bisect_left(pieces.starts, end) - 1


def occurrences(pieces: Pieces, name: str) -> list[Place]:
    found = []
    start = pieces.text.find(name)
    while start >= 0:
        first, last = place_of(pieces, start, end := start + len(name))
        if pieces.starts[first] == start and pieces.ends[last] == end:
            found.append((first, last))
        start = pieces.text.find(name, end)
    return found


def read(doc: Doc, text: str, lexicon: Lexicon) -> Reading:
    pieces = split(text)
    abbreviations = []
    for short, long in definitions(doc).items():
        first, last = place_of(pieces, long.start_char, long.end_char)
        if first <= last and short == short.strip():
            other_number = short[:-1] if short[-1] == "s" else f"{short}s"
            forms = [short, other_number] if short.removesuffix("s").isupper() else [short]
            uses = [place for form in forms for place in occurrences(pieces, form)]
            apart = sorted(use for use in uses if use[1] < first or use[0] > last)
            abbreviations.append(Abbreviation(short, (first, last), apart))
    return Reading(pieces, lexicon.scan(pieces), abbreviations)


def network_input(reading: Reading) -> tuple[list[str], NDArray[np.int32], NDArray[np.int32]]:
    """The words between two line breaks, their clues, and where their heads are.

    A short form's head is the last word of its long form. Every other word has the first break.
    """
    pieces = reading.pieces
    clues = [0] * len(pieces.words)
    by_end = {}
    for first, last, name in reading.names:
        clues[first : last + 1] = [name.sorts] * (last + 1 - first)
        clues[first] |= scheme.STARTS_NAME
        clues[last] |= scheme.ENDS_NAME
        by_end[last] = first, name.sorts
    heads = np.zeros(len(clues) + 2, np.int32)
    for _, (first, last), uses in reading.abbreviations:
        name_start, sorts = by_end.get(last, (last + 1, 0))
        bits = scheme.IS_SHORT_FORM | sorts << scheme.SORT_BITS
        bits |= scheme.LONG_FORM_IS_A_NAME if name_start <= first else 0
        while last > first and not (len(pieces.words[last]) > 2 and pieces.words[last].isalpha()):
            last -= 1
        for use in uses:
            for place in range(use[0], use[1] + 1):
                clues[place] |= bits
                heads[place + 1] = last + 1
    packed = np.array([0, *clues, 0], np.int32)
    packed[2:-1][np.equal(pieces.starts[1:], pieces.ends[:-1])] |= scheme.FOLLOWS_NO_SPACE
    return ["\n", *pieces.words, "\n"], packed, heads


def own_sorts(lexicon: Lexicon, word: str) -> int:
    """What a word is a name for when it stands alone."""
    name = lexicon.root[word]
    return 0 if name is None else name.sorts
