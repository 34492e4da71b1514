"""`litrec simulate` on the screening reviews, beside ASReview's default model."""

import csv
import gzip
import json
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import harness
from benchmarks.harness import Library

RUNS = 3
# The command's own calls, with one encoding for all the runs of a review.
FURTHER_RUNS = """
import json, pathlib
from corpus import engines
from litrec.screening import labelled, meaning
from litrec.screening.learning.features import Features
from litrec.screening.learning.simulation import simulate
from litrec.screening.learning.stopping import Goal
citations, labels = labelled.read(pathlib.Path({path!r}))
encoder, features = engines.encoder({encoder!r}), Features(citations)
features.use_vectors(meaning.of_records(encoder, citations))
for priors, question in {runs!r}:
    asked = features.likeness_to(question, meaning.of_question(encoder, question))
    print(json.dumps(simulate(features, labels, priors, asked, Goal())._asdict()))
"""


def own_seconds(library: Library, path: Path, priors: list[int]) -> float:
    """The whole process, less what it reports for loading the encoder and encoding."""
    command = [harness.LITREC, "simulate", path, "--priors", ",".join(map(str, priors)), "--json"]
    start = time.perf_counter()
    done = subprocess.run(command, env=library.env, capture_output=True, text=True, check=True)
    return time.perf_counter() - start - float(re.search(r"in ([0-9.]+) s", done.stderr)[1])


def asreview_seconds(command: str, path: Path, priors: list[int], folder: Path) -> float:
    """It stops at the last include, where litrec orders every row."""
    plain = folder / path.stem
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    start = time.perf_counter()
    arguments = ["simulate", plain, "--prior-idx", *map(str, priors)]
    subprocess.run([command, *arguments], capture_output=True, check=True)
    return time.perf_counter() - start


def starts_of(path: Path) -> tuple[list[dict], np.ndarray, list[list[int]]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    labels = np.array([row["label_included"] == "1" for row in rows])
    sides = np.flatnonzero(labels), np.flatnonzero(~labels)
    return rows, labels, [[int(side[k]) for side in sides] for k in range(RUNS)]


def quality(library: Library, folder: Path) -> None:
    theirs, questions = (
        json.loads((folder / f"{n}.json").read_text()) for n in ("asreview", "questions")
    )
    means, recalls, saved, places = defaultdict(list), [], [], defaultdict(list)
    for name, peer in theirs.items():
        path = folder / f"{name}.csv.gz"
        rows, labels, starts = starts_of(path)
        runs = [(priors, "") for priors in starts]
        if question := questions.get(name):
            runs += [*((priors, question) for priors in starts), ([], question)]
        code = FURTHER_RUNS.format(path=str(path), encoder=harness.MINILM, runs=runs)
        results = list(map(json.loads, library.python(code).splitlines()))
        scores = np.array([[each["loss"], each["wss95"]] for each in results])
        means["litrec"].append(plain := scores[:RUNS].mean(axis=0))
        means["ASReview"].append([peer["loss"], peer["wss95"]])
        if question:
            means["litrec, those with a question, without it"].append(plain)
            means["litrec, with it"].append(scores[RUNS:-1].mean(axis=0))
            means["litrec, with it and no starting record"].append(scores[-1])
        for each in results[:RUNS]:
            recalls.append(labels[each["order"][: each["stopped_at"]]].sum() / labels.sum())
            saved.append(1 - each["stopped_at"] / len(labels))
            for place, row in enumerate(each["order"][2:]):
                kind = (
                    "an abstract"
                    if rows[row]["abstract"]
                    else "only a title"
                    if rows[row]["title"]
                    else "no text"
                )
                places[kind] += [place / len(labels)] * int(labels[row])
        print(
            f"{name:30} {plain[0]:.4f} {plain[1]:.3f}   {peer['loss']:.4f} {peer['wss95']:.3f}",
            flush=True,
        )
    for name, each in means.items():
        print("{:42} loss {:.4f}  WSS@95 {:.3f}".format(name, *np.mean(each, axis=0)))
    reached = sum(each >= 0.95 for each in recalls)
    print(
        f"stopping: 95% recall in {reached} of {len(recalls)} runs, "
        f"least {min(recalls):.3f}, work saved {np.mean(saved):.1%}"
    )
    for kind, each in places.items():
        print(
            f"includes with {kind}: median place {np.median(each):.1%}, {len(each) // RUNS} records"
        )


def speed(library: Library, folder: Path, asreview: str) -> None:
    total = np.zeros(2)
    for path in sorted(folder.glob("*.csv.gz")):
        priors = starts_of(path)[2][0]
        seconds = (
            own_seconds(library, path, priors),
            asreview_seconds(asreview, path, priors, library.folder),
        )
        total += seconds
        print("{:38} {:5.1f} s  ASReview {:5.1f} s".format(path.name, *seconds), flush=True)
    print("all: {:.0f} s, ASReview {:.0f} s".format(*total))


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--asreview", metavar="COMMAND", help="time both, and score nothing")
    options = parser.parse_args()
    library, folder = Library(options.work, options.data, "simulation"), options.data / "screening"
    speed(library, folder, options.asreview) if options.asreview else quality(library, folder)


if __name__ == "__main__":
    main()
