"""Every chemical name in the index, each with what is needed to search by structure.

Rows are only ever added, so a reader just fetches those that it lacks.
"""

import re
import sqlite3
import zlib
from contextlib import closing
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from biotext.chemistry.spelling import PLURAL, name_key
from biotext.lexicon import Entry, Lexicon
from search.index.occurrences import Name, Sort

FILE = "names.sqlite3"
INCHI_KEY = re.compile(r"[A-Z]{14}-[A-Z]{10}-[A-Z]")
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE name (
        row INTEGER PRIMARY KEY, sort, written, long_form, smiles, concept,
        key, short_key, own, parent, classes, screen, fingerprint, molecule,
        UNIQUE (sort, written, long_form, smiles, concept)
    );
"""


class Row(NamedTuple):
    name: Name
    key: str
    short_key: str
    # As in `biotext.chemistry.molecules.Identity`.
    own: str
    parent: str
    # Its concept, its actions and those above them, each between spaces.
    classes: str
    screen: bytes
    fingerprint: bytes
    molecule: bytes


@cache
def rdkit_release() -> int:
    """Its fingerprints change from one to the next."""
    return zlib.crc32(version("rdkit").encode()) >> 1


@lru_cache(maxsize=10_000)
def of_structure(smiles: str) -> tuple[Any, ...] | None:
    # RDKit is slow to import, and papers that are not annotated need none of it.
    from biotext.chemistry import molecules

    if not (molecule := molecules.from_smiles(smiles)):
        return None
    prints = molecules.screen_of(molecule), molecules.fingerprint_of(molecule)
    return *molecules.identity_of(molecule), *prints, molecule.ToBinary()


def classes_of(entry: Entry, lexicon: Lexicon) -> set[str]:
    direct = {entry.id, *entry.actions}
    return direct.union(*map(lexicon.ancestors, direct))


def derived(name: Name, lexicon: Lexicon | None) -> tuple[Any, ...]:
    own, parent, *structure = (name.smiles and of_structure(name.smiles)) or ("", "", b"", b"", b"")
    classes = ""
    if lexicon and name.sort is Sort.COMPOUND and (entry := lexicon.entry(name.concept)):
        classes = " ".join(["", *sorted(classes_of(entry, lexicon)), ""])
        # DrugBank knows what many a drug is without giving its structure.
        if not own and not PLURAL.search(name.in_full):
            own = parent = next(filter(INCHI_KEY.fullmatch, entry.aliases), "")[:25]
    return name_key(name.in_full), name_key(name.written), own, parent, classes, *structure


def connect(folder: Path, mode: str = "rw") -> sqlite3.Connection:
    address = f"{(folder / FILE).resolve().as_uri()}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)


class DictionaryWriter:
    def __init__(self, folder: Path, is_new: bool) -> None:
        self.database = connect(folder, "rwc" if is_new else "rw")
        if is_new:
            self.database.executescript(f"{SCHEMA} PRAGMA user_version = {rdkit_release()};")
        self.row_of = lru_cache(maxsize=200_000)(self.find_or_add)

    def find_or_add(self, name: Name, lexicon: Lexicon | None) -> int:
        query = (
            "SELECT row FROM name WHERE (sort, written, long_form, smiles, concept) = (?,?,?,?,?)"
        )
        for (row,) in self.database.execute(query, name):
            return row - 1
        values = (*name, *derived(name, lexicon))
        added = self.database.execute(
            f"INSERT INTO name VALUES (NULL{', ?' * len(values)})", values
        )
        return (added.lastrowid or 0) - 1

    def close(self) -> None:
        with closing(self.database):
            self.database.commit()


class Dictionary:
    def __init__(self, folder: Path) -> None:
        self.database = connect(folder)
        self.has_rows()  # A damaged file shows now.
        if self.database.execute("PRAGMA user_version").fetchone() != (rdkit_release(),):
            raise ValueError("it was made with another release of RDKit")

    def __del__(self) -> None:
        if hasattr(self, "database"):
            self.database.close()

    def has_rows(self) -> bool:
        return bool(self.database.execute("SELECT max(row) FROM name").fetchone()[0])

    def rows_from(self, first: int) -> list[Row]:
        found = self.database.execute("SELECT * FROM name WHERE row > ? ORDER BY row", [first])
        sorts = {each.value: each for each in Sort}
        return [Row(Name(sorts[each[1]], *each[2:6]), *each[6:]) for each in found]
