"""From the vocabularies' entries to the files of a lexicon."""

import hashlib
import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
from marisa_trie import Trie

from biotext.annotation import TOPIC
from biotext.lexicon.layout import REACTIONS_FILE, SORTS, Trust, loose_key
from biotext.names import name_key, words_of
from biotext.phenotypes import write_phenotypes
from biotext.phenotypes.wordings import depths
from biotext.stopwords import COMMON_WORDS, NO_ENTITY
from biotext.vocabularies import Files
from biotext.vocabularies.entry import Entry
from biotext.words import exact_key

LONGEST_NAME = 120
PROTEIN_RECORD = re.compile(r"(.+) protein, (.+)|([a-z]{3}) Proteins")
# "p35" gives only a protein's mass, which many proteins share.
MASS_NAME = re.compile(r"(?i)p-?\d+")


def is_symbol(name: str) -> bool:
    """CAT and WAS are names only in capitals; "cat" and "was" are words."""
    return len(name) < 8 and " " not in name and name[1:] != name[1:].lower()


def is_ordinary(name: str, entry: Entry) -> bool:
    """MeSH has AND-1 and N 30, but every abstract has "and 1" and "n = 30"."""
    words = words_of(name.lower())
    is_supplement = entry.id.startswith("MESH:C")
    if name.isalpha() and not is_symbol(name):
        # "Time", "Role" and "Growth" are too seldom what the vocabulary means, and short words
        # among the supplementary names are trade names and nicknames: "Advantage".
        if entry.type == TOPIC or (is_supplement and len(name) < 10 and name != entry.name):
            return True
    elif is_supplement and (len(name) < 4 or MASS_NAME.fullmatch(name)):
        return True
    return (
        len("".join(words)) < 3
        or ", " in name
        or " ".join(words) in NO_ENTITY
        or all(len(word) == 1 or word.isdigit() or word in COMMON_WORDS for word in words)
    )


def names_of(entry: Entry) -> Iterator[tuple[str, Trust]]:
    trusts = dict.fromkeys(entry.aliases, Trust.ALIAS) | dict.fromkeys(entry.terms, Trust.TERM)
    for name, trust in (trusts | {entry.name: Trust.NAME}).items():
        if protein := PROTEIN_RECORD.fullmatch(name):
            if protein[2] not in ("human", None):
                continue  # Nothing here tells which species' protein a text means.
            name, trust = protein[1] or protein[3], Trust.ALIAS
            name += " protein" if " " in name else ""
        if len(name) <= LONGEST_NAME:
            yield name, Trust.ORDINARY if is_ordinary(name, entry) else trust


def sort_of(entry: Entry, trust: Trust) -> str:
    if entry.type == "Gene" and not entry.id.startswith("MESH:D"):
        return (
            "Gene symbol" if entry.id.startswith("HGNC") and trust < Trust.ALIAS else "Gene alias"
        )
    is_obscure = entry.id.startswith("MESH:C") or trust == Trust.ALIAS
    return "Chemical supplement" if entry.type == "Chemical" and is_obscure else entry.type


def write_names(entries: list[Entry], folder: Path) -> None:
    """A trie of keys, and for each key a run of meanings: trust, row, whether a symbol, sort."""
    meanings = defaultdict(set)
    findings = depths([entry for entry in entries if entry.type == "Phenotype"])
    for row, entry in enumerate(entries):
        for name, trust in names_of(entry):
            sort = SORTS.index(sort_of(entry, trust))
            # HPO also has "Mild" and "Onset", and HGNC has "hole".
            is_modifier = entry.type == "Phenotype" and entry.id not in findings
            is_nickname = entry.id[:4] == "HGNC" and name.isalpha() and name.islower()
            if is_modifier or (is_nickname and trust == Trust.ALIAS):
                trust = Trust.ORDINARY
            if key := name_key(name):
                meanings[key].add((int(trust), row, is_symbol(name), sort))
                if entry.type == "Disease" and not is_symbol(name):
                    meanings[loose_key(name)].add((Trust.ORDINARY.value, row, False, sort))
    names = Trie(meanings)
    runs = [sorted(meanings[names.restore_key(number)]) for number in range(len(names))]
    names.save(str(folder / "names.marisa"))
    np.save(folder / "runs.npy", np.cumsum([0, *map(len, runs)], dtype=np.int32))
    np.save(folder / "meanings.npy", np.array([each for run in runs for each in run], np.int32))


def heading_keys(entry: Entry) -> Iterable[str]:
    return map(exact_key, (entry.name, *entry.terms)) if entry.id.startswith("MESH:D") else ()


def write_entries(entries: list[Entry], path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE concept (row INTEGER PRIMARY KEY, id UNIQUE, type, name, rest);
            CREATE TABLE child (parent, row, PRIMARY KEY (parent, row)) WITHOUT ROWID;
            CREATE TABLE tree (number, row, PRIMARY KEY (number, row)) WITHOUT ROWID;
            CREATE TABLE heading (key, row, PRIMARY KEY (key, row)) WITHOUT ROWID;
        """)
        database.executemany(
            "INSERT INTO concept VALUES (?, ?, ?, ?, ?)",
            (
                (row, entry.id, entry.type, entry.name, msgspec.json.encode(entry[3:]))
                for row, entry in enumerate(entries)
            ),
        )
        keys_of: dict[str, Callable[[Entry], Iterable[str]]] = {
            "child": lambda entry: entry.parents,
            "tree": lambda entry: entry.tree_numbers,
            "heading": heading_keys,
        }
        for table, keys in keys_of.items():
            pairs = {(key, row) for row, entry in enumerate(entries) for key in keys(entry)}
            database.executemany(f"INSERT INTO {table} VALUES (?, ?)", sorted(pairs))


def write_lexicon(files: Files, folder: Path) -> None:
    entries = list({entry.id: entry for entry in files.entries()}.values())
    write_names(entries, folder)
    write_entries(entries, folder / "concepts.sqlite3")
    write_phenotypes([entry for entry in entries if entry.type == "Phenotype"], folder)
    (folder / "sources.json").write_text(json.dumps(files.versions()))
    (folder / REACTIONS_FILE).write_bytes(reactions := msgspec.json.encode(files.reactions()))
    digest = hashlib.blake2b(msgspec.json.encode(entries) + reactions, digest_size=8)
    (folder / "version").write_text(digest.hexdigest())
