"""Finding and reading NLM's MeSH files: descriptors and supplementary concepts."""

import zlib
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from lxml import etree

from biotext.annotation import TOPIC
from biotext.errors import Unavailable
from biotext.files import download, unpacked
from biotext.vocabularies.entry import Entry

MESH_URL = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/"

# The first branch that holds one of a descriptor's tree numbers gives its type.
TYPE_BY_BRANCH = [
    (("C", "F03"), "Disease"),
    (("A11.251.210",), "CellLine"),
    (("B",), "Species"),
    (("D12.776", "D08.811", "D12.644.276", "D12.644.360", "G05.360.340.024.340"), "Gene"),
    (("D",), "Chemical"),
    (("A",), "Anatomy"),
]
TYPE_BY_SUPPLEMENT_CLASS = {"2": TOPIC, "3": "Disease", "4": "Species", "5": TOPIC, "6": "Anatomy"}


def type_of_descriptor(tree_numbers: list[str]) -> str:
    # "Disease Models, Animal" is a method, though it is filed under animal diseases too.
    numbers = [number for number in tree_numbers if not number.startswith("C22")] or tree_numbers
    for branches, kind in TYPE_BY_BRANCH:
        if any(number.startswith(branches) for number in numbers):
            return kind
    return TOPIC


def records(path: Path, tag: str) -> Iterator[etree._Element]:
    found = False
    try:
        with path.open("rb") as file:
            for _, record in etree.iterparse(unpacked(file), tag=tag, resolve_entities=False):
                found = True
                yield record
                record.clear()
                while record.getprevious() is not None:
                    del record.getparent()[0]
    except (etree.XMLSyntaxError, EOFError, OSError, zlib.error) as error:
        raise Unavailable(f"{path.name} is damaged or is not a MeSH file: {error}") from error
    if not found:
        raise Unavailable(f"{path.name} is not a MeSH file: it holds no {tag}")


def read_mesh(descriptors: Path, supplements: Path | None = None) -> Iterator[Entry]:
    def texts(path: str) -> etree.XPath:
        return etree.XPath(f"{path}/text()", smart_strings=False)

    terms = texts("ConceptList/Concept/TermList/Term/String")
    tree_numbers = texts("TreeNumberList/TreeNumber")
    descriptor_head = texts("(DescriptorUI | DescriptorName/String)")
    supplement_head = texts("(SupplementalRecordUI | SupplementalRecordName/String)")
    headings = texts("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
    action_ids = texts("PharmacologicalActionList/*/DescriptorReferredTo/DescriptorUI")

    def actions(record: etree._Element) -> list[str]:
        return [f"MESH:{each}" for each in action_ids(record)]

    note = etree.XPath(
        "normalize-space(ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote | Note)",
        smart_strings=False,
    )

    found: list[tuple[Any, ...]] = [
        (
            *descriptor_head(record),
            tree_numbers(record),
            terms(record),
            note(record),
            actions(record),
        )
        for record in records(descriptors, "DescriptorRecord")
    ]
    owners = {number: f"MESH:{ui}" for ui, _, numbers, *_ in found for number in numbers}
    types = {}
    for ui, name, numbers, names, definition, acts in found:
        types[ui] = type_of_descriptor(numbers)
        above = (owners.get(number.rpartition(".")[0], "") for number in numbers)
        parents = list(dict.fromkeys(filter(None, above)))
        yield Entry(f"MESH:{ui}", name, types[ui], names, [], parents, definition, numbers, acts)
    for record in records(supplements, "SupplementalRecord") if supplements else ():
        ui, name = supplement_head(record)
        mapped = [heading.lstrip("*") for heading in headings(record)]
        kinds = (types.get(heading, TOPIC) for heading in mapped)
        kind = TYPE_BY_SUPPLEMENT_CLASS.get(record.get("SCRClass")) or next(
            (kind for kind in kinds if kind != TOPIC), "Chemical"
        )
        parents = [f"MESH:{heading}" for heading in dict.fromkeys(mapped)]
        yield Entry(
            f"MESH:{ui}", name, kind, terms(record), [], parents, note(record), [], actions(record)
        )


def find_mesh(folder: Path) -> list[Path]:
    """The newest descriptor file in the folder and, if there is one, the supplementary file."""
    files = [
        sorted(
            path
            for pattern in (f"{kind}[0-9][0-9][0-9][0-9]*", f"mesh_{kind}*")
            for path in folder.glob(pattern)
            if path.suffix in (".gz", ".xml")
        )
        for kind in ("desc", "supp")
    ]
    if not files[0]:
        raise Unavailable(
            f"{folder} has no MeSH file: put descYYYY.gz and suppYYYY.gz from {MESH_URL} there"
        )
    return [paths[-1] for paths in files if paths]


def download_mesh(folder: Path, base_url: str) -> list[Path]:
    """NLM keeps one year's files at a time, and switches to the next year's in December."""
    this_year = date.today().year
    failures = []
    for year in (this_year, this_year + 1, this_year - 1):
        names = (f"desc{year}.gz", f"supp{year}.gz")
        try:
            return [download(f"{base_url.rstrip('/')}/{name}", folder / name) for name in names]
        except Unavailable as failure:
            failures.append(failure)
    raise Unavailable(f"MeSH could not be downloaded: {failures[0]}")
