"""Concept names compiled into memory-mapped tries, and matching them in text."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from marisa_trie import Trie

from biotext.files import build_once, stamp
from biotext.mesh import TOPIC, Entry, download_mesh, find_mesh, read_mesh
from biotext.stopwords import COMMON_WORDS, NO_ENTITY
from biotext.words import WORD, fold

# Raise this when a change here alters what is matched, so that libraries are annotated again.
FORMAT = 1
LONGEST_KEY = 120
KEY_PART = re.compile(r"[^\W_]+")
PROTEIN_RECORD = re.compile(r"(\S*\d\S*|\S{4,}) protein, human")
# The words of a name stand in one clause.
CLAUSE_BREAK = re.compile(r"[.,;:!?)\]]\s|\s[(\[]|\n")


class Concept(NamedTuple):
    id: str
    type: str
    name: str


class Match(NamedTuple):
    start: int
    end: int
    concept: Concept


@lru_cache(maxsize=200_000)
def word_key(word: str) -> str:
    return f"{fold(word).lower()} "


def name_key(name: str) -> str:
    return " ".join(KEY_PART.findall(fold(name).lower())) + " "


def is_symbol(name: str) -> bool:
    """CAT and WAS are names only in capitals; "cat" and "was" are words."""
    return name.isalpha() and not name[1:].islower() and len(name) < 8


def is_ordinary(key: str) -> bool:
    """MeSH has AND-1 and N 30, but every abstract has "and 1" and "n = 30"."""
    return key.rstrip() in NO_ENTITY or all(
        len(word) == 1 or word.isdigit() or word in COMMON_WORDS for word in key.split()
    )


def keys_of(entry: Entry) -> Iterator[str]:
    """The keys of those names of an entry that can be trusted in running text."""
    is_supplement = entry.id.startswith("MESH:C")
    for name in dict.fromkeys([entry.name, *entry.terms]):
        if protein := PROTEIN_RECORD.fullmatch(name):
            name = protein[1]
        if ", " in name or len(name) > LONGEST_KEY:
            continue  # Inverted forms are for catalogues.
        if name.isalpha() and entry.type == TOPIC:
            continue  # "Time", "Role", "Growth": too seldom what the vocabulary means.
        key = name_key(name)
        if len(key) < 4 or is_ordinary(key):
            continue
        if is_symbol(name):
            if len(name) > 3 or not is_supplement:
                yield f"{fold(name)}\t"
        # Short words among the supplementary names are trade names and nicknames: "Advantage".
        elif not (is_supplement and name.isalpha() and len(name) < 10 and name != entry.name):
            yield key


def write_lexicon(entries: Iterable[Entry], folder: Path) -> None:
    meanings: dict[str, str] = {}
    for entry in entries:
        concept = "\t".join((entry.id, entry.type, entry.name))
        for key in keys_of(entry):
            meanings.setdefault(key, concept)  # Descriptors come first and keep their names.
    names, concepts = Trie(meanings), Trie(set(meanings.values()))
    rows = np.zeros(len(names), np.int32)
    rows[[names[key] for key in meanings]] = [concepts[concept] for concept in meanings.values()]
    names.save(str(folder / "names.marisa"))
    concepts.save(str(folder / "concepts.marisa"))
    np.save(folder / "meanings.npy", rows)
    digest = hashlib.blake2b(digest_size=8)
    for key, concept in meanings.items():
        digest.update(f"{key}{concept}".encode())
    (folder / "version").write_text(digest.hexdigest())


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.names = Trie().mmap(str(folder / "names.marisa"))
        self.concepts = Trie().mmap(str(folder / "concepts.marisa"))
        self.meanings = np.load(folder / "meanings.npy")
        self.version = (folder / "version").read_text()
        self.concept = lru_cache(maxsize=50_000)(self.read_concept)

    def read_concept(self, key: str) -> Concept:
        row = int(self.meanings[self.names[key]])
        return Concept(*self.concepts.restore_key(row).split("\t"))

    def match(self, text: str) -> list[Match]:
        """The longest names, from left to right, none overlapping."""
        matches = []
        start = 0
        for end in [*(found.start() for found in CLAUSE_BREAK.finditer(text)), len(text)]:
            matches += self.match_words(text, list(WORD.finditer(text, start, end)))
            start = end
        return matches

    def match_words(self, text: str, words: Sequence[re.Match[str]]) -> list[Match]:
        keys = [word_key(word[0]) for word in words]
        # "Alzheimer's disease" and "Alzheimer disease" are one name.
        if "s " in keys:
            for index, word in enumerate(words):
                if keys[index] == "s " and text[word.start() - 1] in "'’":
                    keys[index] = ""
        line = "".join(keys)
        offsets = [0, *accumulate(map(len, keys))]
        matches = []
        covered = 0
        for word, key, offset in zip(words, keys, offsets, strict=False):
            if offset < covered or not key:
                continue
            if found := self.names.prefixes(line[offset : offset + LONGEST_KEY]):
                covered = offset + len(found[-1])
                last = words[offsets.index(covered) - 1]
                matches.append(Match(word.start(), last.end(), self.concept(found[-1])))
            elif not word[0].islower() and (symbol := f"{fold(word[0])}\t") in self.names:
                matches.append(Match(word.start(), word.end(), self.concept(symbol)))
        return matches


def newest_lexicon(cache: Path) -> Path | None:
    versions = [path for path in cache.glob(f"mesh-{FORMAT}-*/version") if not path.parent.suffix]
    return max(versions, key=lambda path: path.stat().st_mtime).parent if versions else None


def compile_lexicon(files: list[Path], cache: Path) -> Path:
    folder = cache / f"mesh-{FORMAT}-{stamp(*files)}"
    return build_once(folder, lambda partial: write_lexicon(read_mesh(*files), partial))


def prepare_lexicon(cache: Path, downloads: Path | None, url: str, refresh: bool = False) -> Path:
    """From the downloads folder if there is one; else as last compiled; else from NLM."""
    if downloads:
        folder = compile_lexicon(find_mesh(downloads), cache)
    elif not refresh and (newest := newest_lexicon(cache)):
        folder = newest
    else:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            folder = compile_lexicon(download_mesh(Path(scratch), url), cache)
    if folder != newest_lexicon(cache):
        (folder / "version").touch()
    return folder
