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

from biotext.chemistry.reagents import DATA
from biotext.chemistry.spelling import name_key
from biotext.lexicon import Entry, Lexicon
from search.index.occurrences import Name, Sort

GROUP_BYTES = 32
FILE = "names.sqlite3"
INCHI_KEY = re.compile(r"[A-Z]{14}-[A-Z]{10}-[A-Z]")
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE name (
        row INTEGER PRIMARY KEY, sort, written, long_form, smiles, concept,
        key, short_key, own, parent, classes, groups, screen, fingerprint, molecule,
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
    # A bit for each of litrec's own groups that it is directly in.
    groups: bytes
    screen: bytes
    fingerprint: bytes
    molecule: bytes


@cache
def recipe() -> int:
    """Changes with the groups, and with RDKit's release, whose fingerprints may differ."""
    return zlib.crc32(version("rdkit").encode() + (DATA / "groups.toml").read_bytes()) >> 1


def group_bits(molecule: Any, key: str, classes: set[str], lexicon: Lexicon | None) -> bytes:
    # RDKit is slow to import, and papers that are not annotated need none of it.
    from biotext.chemistry.groups import open_groups

    found = open_groups().directly(molecule, key, classes, lexicon)
    return sum(1 << (each.number or 0) for each in found).to_bytes(GROUP_BYTES, "little")


@lru_cache(maxsize=10_000)
def of_structure(smiles: str) -> tuple[Any, ...] | None:
    from biotext.chemistry import molecules

    if not (molecule := molecules.from_smiles(smiles)):
        return None
    prints = molecules.screen_of(molecule), molecules.fingerprint_of(molecule)
    groups = group_bits(molecule, "", set(), None)
    return *molecules.identity_of(molecule), groups, *prints, molecule.ToBinary()


def classes_of(entry: Entry, lexicon: Lexicon) -> set[str]:
    direct = {entry.id, *entry.actions}
    return direct.union(*map(lexicon.ancestors, direct))


def derived(name: Name, lexicon: Lexicon | None) -> tuple[Any, ...]:
    from biotext.chemistry.structures import is_class

    key, is_compound = name_key(name.in_full), name.sort is Sort.COMPOUND
    entry = lexicon.entry(name.concept) if lexicon and is_compound else None
    classes = classes_of(entry, lexicon) if entry and lexicon else set()
    if not (structure := name.smiles and of_structure(name.smiles)):
        # DrugBank knows what many a drug is without giving its structure. To a chemist,
        # "alcohol" is a class, though it links to ethanol.
        aliases = entry.aliases if entry and not is_class(name.in_full) else ()
        own = next(filter(INCHI_KEY.fullmatch, aliases), "")[:25]
        groups = group_bits(None, key, classes, lexicon) if is_compound else bytes(GROUP_BYTES)
        structure = own, own, groups, b"", b"", b""
    spaced = " ".join(["", *sorted(classes), ""])
    return key, name_key(name.written), *structure[:2], spaced, *structure[2:]


def connect(folder: Path, mode: str = "rw") -> sqlite3.Connection:
    address = f"{(folder / FILE).resolve().as_uri()}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)


class DictionaryWriter:
    def __init__(self, folder: Path, is_new: bool) -> None:
        self.database = connect(folder, "rwc" if is_new else "rw")
        if is_new:
            self.database.executescript(f"{SCHEMA} PRAGMA user_version = {recipe()};")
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
        if self.database.execute("PRAGMA user_version").fetchone() != (recipe(),):
            raise ValueError("it was made with other groups or another RDKit")

    def __del__(self) -> None:
        if hasattr(self, "database"):
            self.database.close()

    def has_rows(self) -> bool:
        return bool(self.database.execute("SELECT max(row) FROM name").fetchone()[0])

    def rows_from(self, first: int) -> list[Row]:
        found = self.database.execute("SELECT * FROM name WHERE row > ? ORDER BY row", [first])
        sorts = {each.value: each for each in Sort}
        return [Row(Name(sorts[each[1]], *each[2:6]), *each[6:]) for each in found]
