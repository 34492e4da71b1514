"""F1 on each GSC+ abstract's set of HPO ids, beside plain matching of names.

The abstracts at even positions were used for tuning. The others never were.
"""

import gzip
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks import harness
from biotext.phenotypes.wordings import depths
from biotext.vocabularies.hpo import read_hpo
from biotext.words import WORD


class Abstract(NamedTuple):
    pmid: str
    text: str
    concepts: set[str]


def current_ids(ontology: Path) -> dict[str, str]:
    """GSC+ is older than this HPO, which has merged or replaced some of its terms."""
    merged, replaced = {}, {}
    with gzip.open(ontology, "rt", encoding="utf-8") as lines:
        for line in lines:
            match line.split()[:2]:
                case ["id:", value]:
                    own = value
                case ["alt_id:", value]:
                    merged[value] = own
                case ["replaced_by:", value]:
                    replaced[own] = value
    return replaced | merged


def read_gsc(data: Path) -> list[Abstract]:
    current = current_ids(data / "vocab/hp.obo.gz")
    with gzip.open(data / "entities/hpo_gsc/dev.tsv.gz", "rt", encoding="utf-8") as file:
        blocks = [block.split("\n") for block in file.read().strip().split("\n\n")]
    return [
        Abstract(pmid, text, {current.get(c, c) for c in re.findall(r"HP:\d+", " ".join(rows))})
        for pmid, text, *rows in blocks
    ]


def annotated(library: harness.Library, abstracts: list[Abstract]) -> list[set[str]]:
    path = library.folder / "gsc.pubtator"
    documents = (f"{pmid}|t|{text}\n{pmid}|a|\n\n" for pmid, text, _ in abstracts)
    path.write_text("".join(documents), encoding="utf-8")
    found = defaultdict(set)
    for line in library.run("annotate", path, "--format", "pubtator").output.split("\n"):
        match line.split("\t"):
            case [pmid, _, _, _, "Phenotype", concept] if concept.startswith("HP:"):
                found[pmid].add(concept)
    return [found[abstract.pmid] for abstract in abstracts]


def matched_exactly(data: Path, abstracts: list[Abstract]) -> list[set[str]]:
    """The longest name or synonym at each word, in any case, and none inside it."""
    entries = list(read_hpo(data / "vocab/hp.obo.gz"))
    phenotypes = depths(entries)
    names: dict[tuple[str, ...], str] = {}
    for kind in (lambda e: [e.name], lambda e: e.terms, lambda e: e.aliases):
        for entry in entries:
            for name in kind(entry) if entry.id in phenotypes else ():
                names.setdefault(tuple(WORD.findall(name.lower())), entry.id)
    longest = max(map(len, names))

    def concepts(words: list[str]) -> set[str]:
        found, start = set(), 0
        while start < len(words):
            runs = (tuple(words[start : start + length]) for length in range(longest, 0, -1))
            if name := next((run for run in runs if run in names), ()):
                found.add(names[name])
            start += len(name) or 1
        return found

    return [concepts(WORD.findall(abstract.text.lower())) for abstract in abstracts]


def report(name: str, abstracts: list[Abstract], found: list[set[str]]) -> None:
    for half, part in {"tuned on": slice(0, None, 2), "held out": slice(1, None, 2)}.items():
        gold = [abstract.concepts for abstract in abstracts[part]]
        right = sum(len(ours & theirs) for ours, theirs in zip(found[part], gold, strict=True))
        given, wanted = sum(map(len, found[part])), sum(map(len, gold))
        print(
            f"{name:16} {half}: precision {100 * right / max(given, 1):.1f}, "
            f"recall {100 * right / wanted:.1f}, F1 {200 * right / (given + wanted):.1f}",
            flush=True,
        )


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    abstracts = read_gsc(options.data)
    library = harness.Library(options.work, options.data, "phenotypes")
    report("litrec annotate", abstracts, annotated(library, abstracts))
    report("exact names", abstracts, matched_exactly(options.data, abstracts))


if __name__ == "__main__":
    main()
