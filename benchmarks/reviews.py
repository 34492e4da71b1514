"""The screening reviews, pooled into one library of titles and abstracts."""

import csv
import gzip
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Library, Paper, write_jsonl


class Review(NamedTuple):
    name: str
    included: list[str]
    excluded: list[str]


def pooled(data: Path) -> tuple[list[Paper], list[Review]]:
    """A paper that several reviews screened is there once."""
    papers: dict[str, Paper] = {}
    reviews = []
    for path in sorted(data.glob("screening/*.csv.gz")):
        name, labelled = path.name.partition(".")[0], {"0": {}, "1": {}}
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for number, row in enumerate(csv.DictReader(file)):
                if row["title"] or row["abstract"]:
                    own = f"{name}-{number}"
                    paper = {"_id": own, "title": row["title"], "text": row["abstract"]}
                    first = papers.setdefault(row.get("pmid") or own, paper)
                    labelled[row["label_included"]][first["_id"]] = None
        excluded = [each for each in labelled["0"] if each not in labelled["1"]]
        reviews.append(Review(name, list(labelled["1"]), excluded))
    return list(papers.values()), reviews


def library_of(work: Path, data: Path, reuse: bool) -> tuple[Library, list[Paper], list[Review]]:
    papers, reviews = pooled(data)
    library = Library(work, data, "reviews", reuse)
    if not reuse:
        library.run("import", write_jsonl(library.folder / "papers.jsonl", papers))
    return library, papers, reviews
