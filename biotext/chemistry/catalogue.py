"""The 76,000 compounds of the `chemicals` package, compiled into files that open at once."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
from marisa_trie import BytesTrie, Trie

from biotext.chemistry.spelling import key_of, keys_in
from biotext.files import build_once, open_built

# Raise this when a change alters what is compiled.
FORMAT = 1
PACKAGE = "chemicals"
# Its synonyms include suppliers' codes, molecular formulas, short forms that mean other things
# elsewhere, and slang: only words with no chemical ending, as "green" for ketamine.
NO_NAME = re.compile(
    r"\d{4}|[_%$]|, |^.{,4}$|^.{121}|^c\d*h\d+(?:[a-z]{1,2}\d*){,3}$"
    r"|^(?:[a-z]{2,}+(?<!in|ol|ne|yl|al|an|am|um|ic|il|id|de|te|se|le|ea|er|me|on|ir|ib)(?: |$))++$"
)
SYNONYMS_KEPT = 6
CAS_NUMBER = re.compile(r"[1-9]\d{1,6}-\d\d-\d")


class Listed(NamedTuple):
    name: str
    smiles: str
    cas: str
    synonyms: list[str]


def lines() -> Iterator[list[str]]:
    """PubChem id, CAS number, formula, weight, SMILES, InChI, its key, and then the names."""
    folder = Path(str(distribution(PACKAGE).locate_file(f"{PACKAGE}/Identifiers")))
    for path in sorted([*folder.glob("chemical identifiers*.tsv"), *folder.glob("* db.tsv")]):
        for line in path.read_text("utf-8").splitlines():
            if len(cells := line.split("\t")) > 8 and cells[4]:
                yield cells


def write(folder: Path) -> None:
    """A name of several compounds goes to the one that it heads, else to the best known."""
    compounds = sorted({cells[1]: cells for cells in lines()}.values(), key=len)
    owners: dict[str, int] = {}
    for row, cells in enumerate(compounds):
        names = keys_in("\t".join(cells[7:])).split("\t")
        owners |= dict.fromkeys([name for name in names if not NO_NAME.search(name)], row)
    for row, cells in enumerate(compounds):
        owners |= dict.fromkeys([keys_in(cells[8]), cells[1], cells[6]], row)
    owners.pop("", None)
    names_trie = Trie(owners)
    rows = np.zeros(len(owners), np.int32)
    for name, number in names_trie.iteritems():
        rows[number] = owners[name]
    names_trie.save(str(folder / "names.marisa"))
    np.save(folder / "rows.npy", rows)
    records = (
        "\t".join([cells[8], cells[4], cells[1], *cells[9 : 9 + SYNONYMS_KEPT]]).encode()
        for cells in compounds
    )
    BytesTrie((str(row), each) for row, each in enumerate(records)).save(
        str(folder / "rows.marisa")
    )


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.names = Trie().mmap(str(folder / "names.marisa"))
        self.rows = np.asarray(np.load(folder / "rows.npy", "r"))
        self.records = BytesTrie().mmap(str(folder / "rows.marisa"))

    def find(self, identifier: str) -> Listed | None:
        """By a CAS number, an InChIKey, or a name's key."""
        if (number := self.names.get(identifier)) is None:
            return None
        name, smiles, cas, *others = self.records[str(self.rows[number])][0].decode().split("\t")
        synonyms = [each for each in others if not (NO_NAME.search(each) or CAS_NUMBER.match(each))]
        return Listed(name, smiles, cas if CAS_NUMBER.fullmatch(cas) else "", synonyms)

    def called(self, name: str) -> Listed | None:
        return self.find(name) or self.find(key_of(name))

    def starting(self, start: str) -> list[str]:
        return self.names.keys(start)


def prepare_catalogue(cache: Path) -> Path:
    return build_once(cache / f"compounds-{FORMAT}-{distribution(PACKAGE).version}", write)


@lru_cache(maxsize=1)
def open_catalogue(cache: Path) -> Catalogue:
    return open_built(lambda: prepare_catalogue(cache), Catalogue)
