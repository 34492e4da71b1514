"""Finding, fetching and reading the vocabularies. Only MeSH's descriptors are a must."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from biotext.errors import Unavailable
from biotext.files import download
from biotext.names import name_key
from biotext.vocabularies.entry import Entry
from biotext.vocabularies.hpo import hpo_version, read_hpo
from biotext.vocabularies.mesh import download_mesh, find_mesh, read_mesh
from biotext.vocabularies.rxno import read_rxno
from biotext.vocabularies.tables import read_drugbank, read_hgnc

logger = logging.getLogger(__name__)


class Addresses(NamedTuple):
    mesh: str
    hgnc: str
    hpo: str
    rxno: str


class Files(NamedTuple):
    mesh: list[Path]
    hgnc: Path | None
    hpo: Path | None
    drugbank: Path | None
    rxno: Path | None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (*self.mesh, *self[1:]) if path]

    def versions(self) -> dict[str, str]:
        """The vocabularies that are there, each with its version where the file states one."""
        present = {"MeSH": True, "HGNC": self.hgnc, "HPO": self.hpo, "DrugBank": self.drugbank}
        present["RXNO"] = self.rxno
        versions = {name: "" for name, is_there in present.items() if is_there}
        return versions | ({"HPO": hpo_version(self.hpo)} if self.hpo else {})

    def entries(self) -> list[Entry]:
        entries = list(read_mesh(*self.mesh))
        if self.drugbank:
            entries = with_drug_synonyms(entries, read_drugbank(self.drugbank))
        entries += read_hgnc(self.hgnc) if self.hgnc else ()
        entries += read_hpo(self.hpo) if self.hpo else ()
        return entries

    def reactions(self) -> list[Entry]:
        return list(read_rxno(self.rxno)) if self.rxno else []


def find(folder: Path) -> Files:
    def newest(*patterns: str) -> Path | None:
        return max((path for pattern in patterns for path in folder.glob(pattern)), default=None)

    return Files(
        find_mesh(folder),
        newest("hgnc_complete_set*.txt", "hgnc_complete_set*.gz"),
        newest("hp.obo", "hp.obo.gz"),
        newest("drugbank?vocabulary.csv", "drugbank?vocabulary.csv.gz"),
        newest("rxno.obo", "rxno.obo.gz"),
    )


def fetch(folder: Path, addresses: Addresses) -> Files:
    """DrugBank is left out: it asks for a visit to its site."""
    download_mesh(folder, addresses.mesh)
    for name, url, file in (
        ("HGNC", addresses.hgnc, "hgnc_complete_set.txt"),
        ("HPO", addresses.hpo, "hp.obo"),
    ):
        try:
            download(url, folder / file)
        except Unavailable as failure:
            raise Unavailable(f"{name} could not be downloaded: {failure}") from failure
    try:
        download(addresses.rxno, folder / "rxno.obo")
    except Unavailable as failure:
        (folder / "rxno.obo").unlink(missing_ok=True)
        logger.warning(
            "Only the common name reactions are known, since RXNO is missing: %s", failure
        )
    return find(folder)


def with_drug_synonyms(entries: list[Entry], drugs: Iterable[list[str]]) -> list[Entry]:
    """A drug's names go to the MeSH concept that has its common name, or else a long synonym."""
    owners: dict[str, str] = {}
    for entry in entries:
        if entry.type in ("Chemical", "Gene"):
            for name in (entry.name, *entry.terms):
                owners.setdefault(name.lower(), entry.id)
    synonyms: dict[str, dict[str, str]] = defaultdict(dict)
    for common, *others in filter(None, drugs):
        telling = (name.lower() for name in (common, *(name for name in others if len(name) > 8)))
        if owner := next(filter(None, map(owners.get, telling)), None):
            new = (name for name in (common, *others) if name.lower() not in owners)
            synonyms[owner].update((name_key(name), name) for name in new)
    return [
        entry._replace(aliases=list(synonyms[entry.id].values())) if entry.id in synonyms else entry
        for entry in entries
    ]
