"""Duplicates merged and distinct papers lost in two real searches, and how the time grows."""

import csv
import gzip
import json
import random
from collections import defaultdict
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Library

PAPERS_AND_DOUBTS = """
import json
from corpus.models import Doubt, Record
print(json.dumps([list(Record.objects.values_list("source_id", "paper")), Doubt.objects.count()]))
"""


def rows_of(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def accuracy(work: Path, data: Path, folder: Path) -> None:
    groups = [row["merged_ids"].split(";") for row in rows_of(folder / "merged_record_ids.csv.gz")]
    truth = {own_id: group[0] for group in groups for own_id in group}
    library = Library(work, data, "duplicates")
    library.run("import", folder / "records_pre_merged.csv.gz", "--until", "stored")
    records, doubts = json.loads(library.python(PAPERS_AND_DOUBTS))
    in_paper = defaultdict(set)
    for own_id, paper in records:
        in_paper[paper].add(truth.get(own_id, own_id))
    distinct = len(set().union(*in_paper.values()))
    duplicates, pieces = len(records) - distinct, sum(map(len, in_paper.values()))
    merged = len(records) - pieces
    print(
        f"{folder.name}: {merged} of {duplicates} duplicates merged ({merged / duplicates:.1%}), "
        f"{pieces - len(in_paper)} of {distinct:,} papers merged away, {doubts} pairs queued",
        flush=True,
    )


def made_up_search(data: Path, path: Path, count: int) -> Path:
    """Real words, names and journals in new combinations. Every fifth record is a duplicate."""
    real = [row for file in data.glob("duplicates/*/records_*") for row in rows_of(file)]
    chance, rows = random.Random(0), []
    for number in range(count):
        if number % 5 == 4:
            row = chance.choice(rows)
            rows.append(row | {"ID": number, "title": row["title"].upper() + " [Review]"})
            continue
        one, two, three = chance.sample(real, 3)
        words = one["title"].split()[:6] + two["title"].split()[-6:]
        page = chance.randrange(1, 2000)
        place = {"author": three["author"], "pages": f"{page}-{page + 7}"}
        rows.append(one | place | {"ID": number, "title": " ".join(words)})
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    work, data = options.work, options.data
    for folder in sorted(data.glob("duplicates/*/")):
        accuracy(work, data, folder)
    for count in (10_000, 100_000):
        library = Library(work, data, "duplicates")
        path = made_up_search(data, library.folder / "search.csv", count)
        run = library.run("import", path, "--until", "stored", "--json")
        print(f"{count:,} records: {run.seconds:.1f} s, {json.loads(run.output)['added']:,} papers")


if __name__ == "__main__":
    main()
