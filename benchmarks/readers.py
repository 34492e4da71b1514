"""Records a second for each reader, on a small and a large file, beside a parsing library."""

import csv
import io
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape

import bibtexparser
import django
import openpyxl
import rispy
from Bio import Medline
from lxml import etree

from benchmarks import harness
from benchmarks.harness import Library

SIZES = (200, 20_000)


def text_of(path: Path) -> io.TextIOWrapper:
    return path.open(encoding="utf-8-sig", newline="")


# These only split a file into fields: they clean no name, date or identifier.
PEERS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "ris": ("rispy", lambda path: rispy.load(text_of(path))),
    "nbib": ("Biopython", lambda path: list(Medline.parse(text_of(path)))),
    "bibtex": ("bibtexparser", lambda path: bibtexparser.parse_file(str(path))),
    "csv": ("csv", lambda path: list(csv.DictReader(text_of(path)))),
    "jsonl": ("json", lambda path: list(map(json.loads, text_of(path)))),
    "endnote": ("lxml", lambda path: etree.parse(path)),
    "xlsx": ("openpyxl", lambda path: list(openpyxl.load_workbook(path, True).active.values)),
}


def endnote_record(row: dict[str, str]) -> str:
    cell = {name: escape(text) for name, text in row.items()}
    authors = "".join(f"<author>{escape(name)}</author>" for name in row["authors"].split("; "))
    fields = (
        "<titles><title>{title}</title><secondary-title>{journal}</secondary-title></titles>"
        "<dates><year>{year}</year></dates><volume>{volume}</volume><pages>{pages}</pages>"
        "<abstract>{abstract}</abstract><electronic-resource-num>{doi}</electronic-resource-num>"
    ).format(**cell)
    return f"<record><contributors><authors>{authors}</authors></contributors>{fields}</record>"


def make_files(library: Library, count: int) -> dict[str, Path]:
    """The library's papers, over and over."""
    from corpus.export import FORMATS
    from corpus.papers import FullPaper
    from ingest.readers.jsonl import citation_of

    real = [citation_of(json.loads(line))[0] for line in library.run("export").output.splitlines()]
    papers = [FullPaper(n, real[n % len(real)], None, []) for n in range(count)]
    paths = {name: library.folder / f"{count}.{name}" for name in PEERS}
    for name, kind in FORMATS.items():
        paths[name].write_bytes((kind.head + "".join(map(kind.write, papers))).encode())
    rows = list(csv.DictReader(text_of(paths["csv"])))
    paths["endnote"].write_text(
        f"<xml><records>{''.join(map(endnote_record, rows))}</records></xml>"
    )
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for cells in csv.reader(text_of(paths["csv"])):
        sheet.append(cells)
    book.save(paths["xlsx"])
    return paths


def seconds_for(read: Callable[[Path], object], path: Path) -> float:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        read(path)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    library = Library(options.work, options.data, "readers")
    library.run("import", options.data / "pubmed/alzheimer", "--until", "stored")
    os.environ |= library.env | {"DJANGO_SETTINGS_MODULE": "litrec.settings"}
    django.setup()
    from ingest import readers

    for count in SIZES:
        for name, path in make_files(library, count).items():

            def ours(path: Path, count: int = count) -> None:
                assert sum(1 for _ in readers.read(path.open("rb"))) == count

            peer, theirs = PEERS[name]
            rate, their_rate = (count / seconds_for(read, path) for read in (ours, theirs))
            print(f"{name:8} {count:6,}: {rate:7,.0f}/s  {peer} {their_rate:,.0f}/s", flush=True)


if __name__ == "__main__":
    main()
