"""Time to an answer by page, API and command, on the libraries that `embeddings` leaves."""

import json
import random
import time

import requests

from benchmarks import harness
from benchmarks.harness import Library
from benchmarks.harness import report_times as report

REQUESTS = 100
COMMAND_RUNS = 5
OPEN_TO_ALL = "from corpus.models import Corpus; Corpus.objects.update(visibility='public')"


def measure(library: Library, queries: list[str]) -> None:
    papers = [json.loads(line) for line in library.run("export").output.splitlines()]
    print(f"{len(papers):,} papers")
    papers = random.Random(0).sample([paper for paper in papers if paper["source_id"]], REQUESTS)
    report("litrec --help", (library.run("--help").seconds for _ in range(COMMAND_RUNS)))
    report("litrec search", (library.run("search", q).seconds for q in queries[:COMMAND_RUNS]))
    ids = [paper["source_id"] for paper in papers]
    report("litrec similar", (library.run("similar", i).seconds for i in ids[:COMMAND_RUNS]))

    liked = (ids[first : first + 5] for first in range(0, 5 * COMMAND_RUNS, 5))
    report("litrec recommend", (library.run("recommend", "--like", *e).seconds for e in liked))

    library.python(OPEN_TO_ALL)
    with library.serving() as url:
        time.sleep(15)  # The worker is still loading its models.
        session = requests.Session()

        def timed(path: str, **parameters: str) -> float:
            start = time.perf_counter()
            session.get(url + path, params=parameters).raise_for_status()
            return time.perf_counter() - start

        report("results page", (timed("/", q=query) for query in queries))
        report("API search", (timed("/api/v1/search", q=query) for query in queries))
        report("paper page", (timed(f"/papers/{paper['id']}/") for paper in papers))
        report("API similar", (timed("/api/v1/similar", id=each) for each in ids))
        report("suggestions", (timed("/suggestions/", q=query[:4]) for query in queries))


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    queries = random.Random(0).sample(harness.claims(options.data), REQUESTS)
    for name in ("similar", "reviews"):
        measure(Library(options.work, options.data, name, reuse=True), queries)


if __name__ == "__main__":
    main()
