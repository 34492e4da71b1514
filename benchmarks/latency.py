"""Time to an answer by page, API and command, on the libraries that `ranking` leaves behind."""

import json
import random
import subprocess
import time
from collections.abc import Iterable

import numpy as np
import requests

from benchmarks import harness
from benchmarks.harness import Library

REQUESTS = 100
COMMAND_RUNS = 5
OPEN_TO_ALL = "from corpus.models import Corpus; Corpus.objects.update(visibility='public')"


def report(name: str, seconds: Iterable[float]) -> None:
    median, p95 = np.percentile(list(seconds), [50, 95]) * 1000
    print(f"  {name:16} median {median:6.0f} ms   p95 {p95:6.0f} ms", flush=True)


def measure(library: Library, queries: list[str]) -> None:
    papers = [json.loads(line) for line in library.run("export").output.splitlines()]
    print(f"{len(papers):,} papers")
    papers = random.Random(0).sample([paper for paper in papers if paper["source_id"]], REQUESTS)
    report("litrec --help", (library.run("--help").seconds for _ in range(COMMAND_RUNS)))
    report("litrec search", (library.run("search", q).seconds for q in queries[:COMMAND_RUNS]))
    ids = [paper["source_id"] for paper in papers]
    report("litrec similar", (library.run("similar", i).seconds for i in ids[:COMMAND_RUNS]))

    library.run("shell", "--command", OPEN_TO_ALL)
    command = [harness.LITREC, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=library.env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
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
        finally:
            server.terminate()


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    claims = harness.read_jsonl(options.data / "retrieval" / "scifact" / "queries.jsonl.gz")
    queries = [claim["text"] for claim in random.Random(0).sample(claims, REQUESTS)]
    for name in ("similar", "pooled"):
        measure(Library(options.work, options.data, name, reuse=True), queries)


if __name__ == "__main__":
    main()
