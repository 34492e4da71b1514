"""Concept names compiled into memory-mapped tries, and matching them in text."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import accumulate, count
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
MOST_REMEMBERED = 300_000
STARTS_NO_NAME = "a an and are as at by for from is of on or that the to was we were with".split()
KEY_PART = re.compile(r"[^\W_]+")
WORD_SPLIT = re.compile(f"({WORD.pattern})")
PROTEIN_RECORD = re.compile(r"(\S*\d\S*|\S{4,}) protein, human|([a-z]{3}) Proteins")
# "p35" gives only a protein's mass, which many proteins share.
MASS_NAME = re.compile(r"(?i)p-?\d+")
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
            name = protein[1] or protein[2]
        if is_supplement and MASS_NAME.fullmatch(name):
            continue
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


class Prefix(dict[str, "Prefix | None"]):
    """The start of some names. Maps a word as written to the longer prefix, if any name has it."""

    __slots__ = ("concept", "key", "lexicon")

    def __init__(self, lexicon: "Lexicon", key: str, concept: Concept | None) -> None:
        self.lexicon, self.key, self.concept = lexicon, key, concept

    def __missing__(self, word: str) -> "Prefix | None":
        lexicon, folded = self.lexicon, fold(word)
        key = f"{self.key}{folded.lower()} "
        concept = lexicon.concept(key)
        if not self.key:
            # PET is no pet.
            is_acronym = folded.isalpha() and folded[:3].isupper() and len(folded) < 6
            concept = lexicon.concept(f"{folded}\t") or (None if is_acronym else concept)
        is_known = concept or next(lexicon.names.iterkeys(key), None)
        self[word] = longer = Prefix(lexicon, key, concept) if is_known else None
        lexicon.remembered += 1
        return longer


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names = Trie().mmap(str(folder / "names.marisa"))
        self.concepts = Trie().mmap(str(folder / "concepts.marisa"))
        self.meanings = np.load(folder / "meanings.npy")
        self.version = (folder / "version").read_text()
        self.forget()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lexicon) and other.version == self.version

    def __hash__(self) -> int:
        return hash(self.version)

    def forget(self) -> None:
        self.root = Prefix(self, "", None)
        self.root.update(dict.fromkeys(STARTS_NO_NAME))
        self.remembered = 0

    def concept(self, key: str) -> Concept | None:
        if (number := self.names.get(key)) is None:
            return None
        return Concept(*self.concepts.restore_key(int(self.meanings[number])).split("\t"))

    def match(self, text: str) -> list[Match]:
        """The longest names, from left to right, none overlapping."""
        if self.remembered > MOST_REMEMBERED:
            self.forget()
        # Words are at the odd places, and what parts them at the even ones.
        pieces = WORD_SPLIT.split(text)
        ends = list(accumulate(map(len, pieces)))
        matches = []
        last = 0
        for first, prefix in zip(count(1, 2), map(self.root.__getitem__, pieces[1::2])):
            if prefix is None or first <= last:
                continue
            concept, place = None, first
            while prefix is not None:
                if prefix.concept:
                    concept, last = prefix.concept, place
                place += 2
                # "Alzheimer's disease" and "Alzheimer disease" are one name.
                if place < len(pieces) and pieces[place] == "s" and pieces[place - 1] in "'’":
                    place += 2
                if place >= len(pieces):
                    break
                if pieces[place - 1] != " " and CLAUSE_BREAK.search(pieces[place - 1]):
                    break
                prefix = prefix[pieces[place]]
            if concept:
                matches.append(Match(ends[first - 1], ends[last], concept))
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
