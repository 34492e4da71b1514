"""Looking up concepts and their names, and finding the names in running text."""

import json
import sqlite3
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from marisa_trie import Trie

from biotext.lexicon.layout import Trust
from biotext.names import extended, keys_in_any_case
from biotext.pieces import Pieces, split
from biotext.vocabularies.entry import Concept, Entry
from biotext.vocabularies.hpo import PHENOTYPIC_ABNORMALITY
from biotext.words import exact_key

MOST_REMEMBERED = 400_000
STARTS_NO_NAME = (
    "a an and are as at by for from in is of on or that the to was we were with".split()
)
SMALL_WORDS = frozenset([*STARTS_NO_NAME, "but", "per", "it", "no", "be"])
# These may stand inside a name, where no space is next to them.
JOINERS = frozenset("-‐‑–/,.:()[]'’′+")


class Meaning(NamedTuple):
    concept: Concept
    trust: int
    is_symbol: bool


class Match(NamedTuple):
    start: int
    end: int
    concept: Concept


class Prefix(dict[str, "Prefix | None"]):
    """The start of some names. Maps a word as written to the longer prefix, if any name has it."""

    __slots__ = ("is_plain", "key", "lexicon", "sorts", "starts_no_name", "trusted")

    def __init__(self, lexicon: Lexicon, key: str, is_plain: bool = True) -> None:
        """`is_plain` says that it is written as words are, so that it is no symbol."""
        self.lexicon, self.key, self.is_plain = lexicon, key, is_plain
        self.sorts = 0
        self.starts_no_name = False
        self.trusted: list[int] = []
        for trust, row, is_symbol, sort in lexicon.run(key):
            if not (is_symbol and is_plain):
                self.sorts |= 1 << sort
                if trust < Trust.ORDINARY and row not in self.trusted:
                    self.trusted.append(row)

    def __missing__(self, word: str) -> Prefix | None:
        lexicon, longer = self.lexicon, None
        if word[0].isalnum():
            key = extended(self.key, word)
            if not self.key and word.istitle() and key not in lexicon.names:
                key = other if (other := word.lower()) in lexicon.names else key  # "Kras"
            if next(lexicon.names.iterkeys(key), None):
                is_plain = self.is_plain and word.isalpha() and word.islower()
                longer = Prefix(lexicon, key, is_plain)
                if not self.key:
                    longer.distrust_other_case(word)
                    longer.starts_no_name = word.lower() in SMALL_WORDS and not word.isupper()
                elif self.starts_no_name or word in SMALL_WORDS:
                    # Words run together in a key, but "system in" is not systemin.
                    longer.starts_no_name, longer.trusted = self.starts_no_name, []
        self[word] = longer
        lexicon.remembered += 1
        return longer

    def distrust_other_case(self, word: str) -> None:
        """PET is no pet, and "Set" at the start of a sentence is no gene."""
        if word.isalpha() and len(word) < 6 and (word.isupper() or word.istitle()):
            run = self.lexicon.run(self.key)
            fitting = {row for _, row, is_symbol, _ in run if is_symbol == word.isupper()}
            self.trusted = [row for row in self.trusted if row in fitting]


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names = Trie().mmap(str(folder / "names.marisa"))
        self.runs = np.asarray(np.load(folder / "runs.npy", "r"))
        self.table = np.asarray(np.load(folder / "meanings.npy", "r"))
        address = f"{(folder / 'concepts.sqlite3').resolve().as_uri()}?immutable=1"
        self.database = sqlite3.connect(address, uri=True, check_same_thread=False)
        self.database.execute(f"PRAGMA mmap_size = {1 << 30}")
        self.asking = threading.Lock()
        self.concept_in_row = lru_cache(maxsize=50_000)(self.read_concept)
        self.concept = lru_cache(maxsize=50_000)(self.find_concept)
        self.ancestors = lru_cache(maxsize=50_000)(self.read_ancestors)
        self.exploded = lru_cache(maxsize=500)(self.read_exploded)
        self.narrower = lru_cache(maxsize=100)(self.read_narrower)
        self.categories = lru_cache(maxsize=50_000)(self.read_categories)
        self.concept_in_row(0)  # A damaged file shows now.
        self.sources: dict[str, str] = json.loads((folder / "sources.json").read_text())
        self.version = (folder / "version").read_text()
        self.forget()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lexicon) and other.version == self.version

    def __hash__(self) -> int:
        return hash(self.version)

    def forget(self) -> None:
        self.root = Prefix(self, "")
        self.root.update(dict.fromkeys(STARTS_NO_NAME))
        self.remembered = 0

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.asking:
            return self.database.execute(query, values).fetchall()

    def select(self, query: str, value: object) -> list[Any]:
        return self.rows(f"SELECT id, type, name{query}", value)

    def read_concept(self, row: int) -> Concept:
        return Concept(*self.select(" FROM concept WHERE row = ?", row)[0])

    def find_concept(self, key: str) -> Concept | None:
        rows = self.select(" FROM concept WHERE id = ?", key)
        return Concept(*rows[0]) if rows else None

    def entry(self, key: str) -> Entry | None:
        for _, kind, name, rest in self.select(", rest FROM concept WHERE id = ?", key):
            return Entry(key, name, kind, *msgspec.json.decode(rest))
        return None

    def children(self, key: str) -> list[Concept]:
        query = " FROM child JOIN concept USING (row) WHERE parent = ? ORDER BY lower(name)"
        return [Concept(*row) for row in self.select(query, key)]

    def heading(self, name: str) -> Concept | None:
        """The MeSH descriptor that has just these words as its name, or else as an entry term."""
        key = exact_key(name)
        rows = self.select(" FROM heading JOIN concept USING (row) WHERE key = ?", key)
        found = [Concept(*row) for row in rows]
        return min(found, key=lambda each: exact_key(each.name) != key, default=None)

    def heading_keys(self, start: str) -> list[str]:
        query = "SELECT key FROM heading WHERE key BETWEEN ?1 AND ?1 || '~'"
        return [key for (key,) in self.rows(query, start)]

    def read_exploded(self, key: str) -> frozenset[Concept]:
        """A descriptor and those below it. Eye is below Face, but Retina, below Eye, is not."""
        query = " FROM tree JOIN concept USING (row) WHERE number BETWEEN ?1 AND ?1 || '.~'"
        entry = self.entry(key)
        numbers = entry.tree_numbers if entry else []
        found = (Concept(*row) for number in numbers for row in self.select(query, number))
        return frozenset(filter(None, [self.concept(key), *found]))

    def read_narrower(self, key: str) -> frozenset[str]:
        """A concept of any vocabulary, and all below it, supplementary concepts included."""
        query = """SELECT id FROM child JOIN concept USING (row)
            WHERE parent IN (SELECT value FROM json_each(?)) AND id NOT GLOB 'MESH:D*'"""
        found = level = {key, *(each.id for each in self.exploded(key))}
        while level := {each for (each,) in self.rows(query, json.dumps(list(level)))} - found:
            found = found | level
        return frozenset(found)

    def read_ancestors(self, key: str) -> frozenset[str]:
        found: set[str] = set()
        waiting = [key]
        while waiting:
            if entry := self.entry(waiting.pop()):
                waiting += set(entry.parents) - found
                found.update(entry.parents)
        return frozenset(found - {key})

    def read_categories(self, key: str) -> list[Concept]:
        """HPO's top-level categories that hold a term."""
        if not key.startswith("HP:"):
            return []
        above = self.ancestors(key) | {key}
        return [top for top in self.children(PHENOTYPIC_ABNORMALITY) if top.id in above]

    def run(self, key: str) -> list[list[int]]:
        if (number := self.names.get(key)) is None:
            return []
        return self.table[self.runs[number] : self.runs[number + 1]].tolist()

    def meanings(self, key: str) -> list[Meaning]:
        """The most trusted first; then descriptors, supplementary concepts, genes, phenotypes."""
        return [
            Meaning(self.concept_in_row(row), trust, bool(is_symbol))
            for trust, row, is_symbol, _ in self.run(key)
        ]

    def lookup(self, name: str) -> list[Concept]:
        keys = keys_in_any_case(name)
        return list(dict.fromkeys(each.concept for key in keys for each in self.meanings(key)))

    def scan(self, pieces: Pieces) -> list[tuple[int, int, Prefix]]:
        """The longest names from left to right, each with its first and its last piece."""
        if self.remembered > MOST_REMEMBERED:
            self.forget()
        _, words, starts, ends = pieces
        found = []
        last, count = -1, len(words)
        for first, prefix in enumerate(map(self.root.__getitem__, words)):
            if prefix is None or first <= last:
                continue
            name, place = None, first
            while prefix is not None:
                if prefix.sorts:
                    name, last = prefix, place
                place += 1
                while place + 1 < count and words[place] in JOINERS:
                    if words[place] in "'’":
                        # "Alzheimer's disease" and "Alzheimer disease" are one name.
                        place += words[place + 1] == "s"
                    elif starts[place] != ends[place - 1] or ends[place] != starts[place + 1]:
                        break
                    place += 1
                prefix = prefix[words[place]] if place < count else None
            if name is not None:
                found.append((first, last, name))
        return found

    def trusted(self, pieces: Pieces, names: list[tuple[int, int, Prefix]]) -> list[Match]:
        """Those of the names that can be believed without a tagger, in each of their meanings."""
        return [
            Match(pieces.starts[first], pieces.ends[last], self.concept_in_row(row))
            for first, last, name in names
            for row in name.trusted
        ]

    def match(self, text: str) -> list[Match]:
        pieces = split(text)
        return self.trusted(pieces, self.scan(pieces))
