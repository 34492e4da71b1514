"""The compiled form of an ontology's phenotypes.

Each class of words has a random 64-bit number, and a wording's key is the sum of its words'
numbers. So word order does not count, and replacing a word in a key is one addition.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from biotext.phenotypes.wordings import analyse

# The first rows are no roots: punctuation or an unknown word, and a filler.
BREAK, FILLER = 0, 1
OMITTED = 0
SIEVE_MASK = (1 << 22) - 1
MOST_CACHED_WORDS = 100_000

Phrase = tuple[str, ...]


class Strings(msgspec.Struct):
    roots: list[str]
    # These two have an item for each wording.
    concepts: list[str]
    forms: list[str]
    # Pairs of words in several concepts' names, which are no finding alone: "small intestine".
    parts: list[str]


class Arrays(NamedTuple):
    # For each root.
    numbers: np.ndarray
    root_vectors: np.ndarray
    # Where each root's substitutes start, the number that each takes on, and its similarity.
    substitute_starts: np.ndarray
    substitutes: np.ndarray
    similarities: np.ndarray
    # For each wording, in the order of the keys.
    keys: np.ndarray
    sources: np.ndarray
    wording_vectors: np.ndarray
    # The mean over the wordings of the same concept.
    concept_vectors: np.ndarray
    # The number of each word of each wording, in order, and the wording that it is in.
    word_numbers: np.ndarray
    word_wordings: np.ndarray


def save_index(strings: Strings, arrays: Arrays, folder: Path) -> None:
    (folder / "phenotypes.json").write_bytes(msgspec.json.encode(strings))
    for name, array in arrays._asdict().items():
        np.save(folder / f"phenotype-{name}.npy", array)


class RootRows(dict[str, int]):
    """Each word's row. Every word of every text is looked up, and `lru_cache` is slower."""

    def __init__(self, roots: list[str]) -> None:
        self.of_root = {word: row for row, word in enumerate(roots)}

    def __missing__(self, word: str) -> int:
        if len(self) >= MOST_CACHED_WORDS:
            self.clear()
        analysed = analyse(word)
        row = self[word] = self.of_root.get(analysed[1], BREAK) if analysed else FILLER
        return row


class Index:
    def __init__(self, folder: Path) -> None:
        self.strings = msgspec.json.decode((folder / "phenotypes.json").read_bytes(), type=Strings)
        files = (folder / f"phenotype-{name}.npy" for name in Arrays._fields)
        self.arrays = Arrays(*(np.asarray(np.load(file, mmap_mode="r")) for file in files))
        self.parts = frozenset(self.strings.parts)
        self.rows = RootRows(self.strings.roots)
        # Nearly all keys are no wording's, which this shows faster than a search.
        self.sieve = np.zeros(SIEVE_MASK + 1, bool)
        self.sieve[self.arrays.keys & SIEVE_MASK] = True

    def may_have(self, key: int) -> bool:
        return self.sieve.item(key & SIEVE_MASK)

    def wordings(self, key: int) -> range:
        if not self.may_have(key):
            return range(0)
        return range(*self.arrays.keys.searchsorted([key, key + 1]).tolist())

    def numbers(self, words: Sequence[str]) -> list[int]:
        return [self.arrays.numbers.item(self.rows[word]) for word in words]

    def substitutes(self, word: str) -> slice:
        row = self.rows[word]
        return slice(*self.arrays.substitute_starts[row : row + 2].tolist())

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        return self.arrays.root_vectors[[self.rows[word] for word in words]].astype(np.float32)

    def query(self, words: Sequence[str]) -> np.ndarray:
        """A phrase's vector, scaled so that its product with a wording's codes is a cosine."""
        vector = self.vectors(words).sum(axis=0)
        return vector / (127 * float(vector @ vector) ** 0.5 + 1e-9)
