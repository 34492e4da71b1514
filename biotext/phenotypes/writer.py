"""Compiling an ontology's phenotypes into the files that `Index` opens."""

import hashlib
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from biotext.phenotypes import english
from biotext.phenotypes.index import OMITTED, Arrays, Strings, save_index
from biotext.phenotypes.substitutes import Substitutes
from biotext.phenotypes.vectors import load_vectors, unit
from biotext.phenotypes.wordings import Source, Wording, wordings
from biotext.vocabularies.entry import Entry

LEAST_CONCEPTS_FOR_PART = 3


def number_of(word: str) -> int:
    """Short of 64 bits, so that no phrase's sum overflows."""
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest()) >> 6


def parts(named: list[Wording]) -> list[str]:
    longer = (each for each in named if len(each.forms) > 2 and each.source <= Source.SYNONYM)
    uses = {(" ".join(pair), each.concept) for each in longer for pair in pairwise(each.forms)}
    counts = Counter(pair for pair, _ in uses)
    return sorted(pair for pair, count in counts.items() if count >= LEAST_CONCEPTS_FOR_PART)


def sums(groups: list[list[int]], vectors: np.ndarray) -> np.ndarray:
    """The direction of the sum of each group of rows."""
    rows = np.array([row for group in groups for row in group], int)
    starts = np.cumsum([0, *map(len, groups)])
    shape = len(groups), len(vectors)
    return unit(sparse.csr_array((np.ones(len(rows), np.float32), rows, starts), shape) @ vectors)


def codes(unit_vectors: np.ndarray) -> np.ndarray:
    return np.round(unit_vectors * 127).astype(np.int8)


class Space:
    """The vectors of roots, wordings and concepts."""

    def __init__(self, named: list[Wording]) -> None:
        table = load_vectors()
        wanted = english.KNOWN.union(*(each.roots for each in named))
        others = sorted(wanted.difference(table.roots))
        self.roots = ["<break>", "<filler>", *table.roots, *others]
        self.rows = {word: row for row, word in enumerate(self.roots)}
        self.vectors = np.pad(table.vectors, [(2, len(others)), (0, 0)])
        for words in english.SAME:
            self.vectors[[self.rows[word] for word in words]] = self.vectors[self.rows[words[0]]]
        groups = defaultdict(list)
        for row, wording in enumerate(named):
            groups[wording.concept].append(row)
        self.concept_rows = {concept: row for row, concept in enumerate(groups)}
        self.concept_vectors = sums(list(groups.values()), self.of_wordings(named))

    def of_wordings(self, named: list[Wording]) -> np.ndarray:
        return sums([[self.rows[word] for word in each.roots] for each in named], self.vectors)

    def of_concepts(self, named: list[Wording]) -> np.ndarray:
        return self.concept_vectors[[self.concept_rows[each.concept] for each in named]]


def write_phenotypes(entries: list[Entry], folder: Path) -> None:
    named = wordings(entries)
    space = Space(named)
    substitutes = Substitutes(named, space.roots, space.vectors)
    classes = substitutes.classes()
    numbers = {word: number_of(classes[word]) for word in space.roots}
    neighbours = substitutes.neighbours(classes)
    options = [
        [(numbers[other], similarity) for other, similarity in neighbours.get(word, [])]
        + [(OMITTED, 1)] * (word in english.ASIDES)
        for word in space.roots
    ]

    def key(wording: Wording) -> int:
        return sum(numbers[word] for word in wording.roots)

    named = sorted(named, key=key)
    words = np.array([numbers[word] for each in named for word in each.roots], np.int64)
    owners = np.repeat(np.arange(len(named)), np.array([len(each.roots) for each in named], int))
    order = np.argsort(words, kind="stable")
    arrays = Arrays(
        numbers=np.array(list(numbers.values()), np.int64),
        root_vectors=space.vectors.astype(np.float16),
        substitute_starts=np.cumsum([0, *map(len, options)]),
        substitutes=np.array([number for each in options for number, _ in each], np.int64),
        similarities=np.array([value for each in options for _, value in each], np.float32),
        # The last is no wording's, and gives every search a place to land.
        keys=np.array([*map(key, named), np.iinfo(np.int64).max], np.int64),
        sources=np.array([each.source for each in named], np.int8),
        wording_vectors=codes(space.of_wordings(named)),
        concept_vectors=codes(space.of_concepts(named)),
        word_numbers=words[order],
        word_wordings=owners[order],
    )
    concepts, forms = [each.concept for each in named], [" ".join(each.forms) for each in named]
    save_index(Strings(space.roots, concepts, forms, parts(named)), arrays, folder)
