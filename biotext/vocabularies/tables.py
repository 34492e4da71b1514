"""The vocabularies that come as tables: HGNC's genes and DrugBank's synonyms."""

import csv
from collections.abc import Iterator
from pathlib import Path

from biotext.errors import Unavailable
from biotext.files import text_of
from biotext.vocabularies.entry import Entry


def rows(path: Path, delimiter: str, needed: list[str]) -> Iterator[dict[str, str]]:
    with text_of(path) as lines:
        table = csv.DictReader(lines, delimiter=delimiter, restval="")
        if missing := [name for name in needed if name not in (table.fieldnames or ())]:
            raise Unavailable(f"{path.name} is not the expected table: it has no “{missing[0]}”")
        yield from table


def values(row: dict[str, str], *columns: str) -> list[str]:
    listed = (value.strip() for column in columns for value in row.get(column, "").split("|"))
    return [value for value in listed if value]


def read_hgnc(path: Path) -> Iterator[Entry]:
    for row in rows(path, "\t", ["hgnc_id", "symbol", "name"]):
        if row.get("status", "Approved") == "Approved":
            aliases = values(row, "alias_symbol", "prev_symbol", "alias_name", "prev_name")
            kind = row.get("locus_type", "")
            yield Entry(row["hgnc_id"], row["symbol"], "Gene", [row["name"]], aliases, [], kind)


def read_drugbank(path: Path) -> Iterator[list[str]]:
    """Each drug's names, the common one first, and its CAS number and InChIKey."""
    for row in rows(path, ",", ["Common name", "Synonyms"]):
        yield values(row, "Common name", "Synonyms", "CAS", "Standard InChI Key")
