"""Reading the Human Phenotype Ontology."""

import re
from collections.abc import Iterator
from pathlib import Path

from biotext.errors import Unavailable
from biotext.files import text_of
from biotext.vocabularies.entry import Entry

# The terms directly below this one are the top-level categories.
PHENOTYPIC_ABNORMALITY = "HP:0000118"
QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')


def quoted(value: str) -> tuple[str, str]:
    """The text in quotes, and the word after it."""
    match = QUOTED.match(value)
    return (match[1].replace('\\"', '"').replace("\\n", " "), match[2]) if match else ("", "")


def read_hpo(path: Path) -> Iterator[Entry]:
    import obonet

    with text_of(path) as lines:
        terms = obonet.read_obo(lines)
    if PHENOTYPIC_ABNORMALITY not in terms:
        raise Unavailable(f"{path.name} is not HPO: it has no {PHENOTYPIC_ABNORMALITY}")
    for key, term in terms.nodes(data=True):
        if key.startswith("HP:") and "name" in term:
            synonyms = [quoted(synonym) for synonym in term.get("synonym", [])]
            yield Entry(
                key,
                term["name"],
                "Phenotype",
                [name for name, scope in synonyms if scope == "EXACT"],
                [name for name, scope in synonyms if scope != "EXACT"],
                term.get("is_a", []),
                quoted(term.get("def", ""))[0],
            )


def hpo_version(path: Path) -> str:
    with text_of(path) as lines:
        stated = re.search(r"data-version: \S*?([\d-]{10})", lines.read(2000))
    return stated[1] if stated else ""
