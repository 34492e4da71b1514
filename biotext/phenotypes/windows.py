"""Every run of words whose key is a wording's, as it stands or with one word replaced."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from biotext.phenotypes.index import OMITTED, SIEVE_MASK, Index
from biotext.phenotypes.wordings import MOST_WORDS

# By the run's length: the more words agree, the less the replaced one has to prove.
LEAST_SIMILARITY = {2: 0.62, 3: 0.55, 4: 0.55, 5: 0.55}
# For each run around a replaced word: the words before it, its length, and the similarity needed.
BEFORE, LENGTH, NEEDED = map(
    np.array,
    zip(*((b, n, least) for n, least in LEAST_SIMILARITY.items() for b in range(n)), strict=True),
)
LENGTHS = np.arange(1, MOST_WORDS + 1)


class Replacement(IntEnum):
    NONE = 0
    # By a rule of English, or an aside left out.
    SURE = 1
    BY_VECTOR = 2


class Window(NamedTuple):
    first: int
    length: int
    key: int
    replacement: Replacement


def look_up(index: Index, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the column and the key of each cell in a table of keys that is a wording's."""
    places = np.flatnonzero(index.sieve.take(keys & SIEVE_MASK))
    wanted, known = keys.take(places), index.arrays.keys
    found = known.take(known.searchsorted(wanted)) == wanted
    rows, columns = np.divmod(places[found], keys.shape[1])
    return rows, columns, wanted[found]


def windows(index: Index, roots: np.ndarray) -> list[Window]:
    """`roots` has no fillers, and `MOST_WORDS` breaks at each end."""
    arrays = index.arrays
    numbers = arrays.numbers[roots]
    # An overflow does no harm: the differences are right all the same.
    sums = np.concatenate([[0], numbers.cumsum()])
    count = len(roots) - MOST_WORDS
    keys = np.stack([sums[length : count + length] for length in LENGTHS]) - sums[:count]
    rows, firsts, found = look_up(index, keys)
    exact = np.stack([firsts, LENGTHS[rows], found, np.full_like(rows, Replacement.NONE)])

    # From here on, there is a column for each substitute of each word.
    starts = arrays.substitute_starts[roots]
    counts = arrays.substitute_starts[roots + 1] - starts
    places = np.repeat(np.arange(len(roots)), counts)
    options = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(len(places))
    changes = arrays.substitutes[options] - numbers[places]
    around = [keys[n - 1].take(places - b) for b, n in zip(BEFORE, LENGTH, strict=True)]
    shapes, columns, found = look_up(index, np.stack(around) + changes)
    before, length, option = BEFORE[shapes], LENGTH[shapes], options[columns]
    similarity = arrays.similarities[option]
    is_inside = (before > 0) & (before < length - 1)
    fits = np.where(arrays.substitutes[option] == OMITTED, is_inside, similarity >= NEEDED[shapes])
    kinds = np.where(similarity < 1, Replacement.BY_VECTOR, Replacement.SURE)
    replaced = np.stack([places[columns] - before, length, found, kinds])
    return list(map(Window._make, np.hstack([exact, replaced[:, fits]]).T.tolist()))
