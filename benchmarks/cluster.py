"""On PostgreSQL and Redis: the same results as embedded, two workers beside one, and 200 people."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psycopg
import requests

from benchmarks import harness
from benchmarks.harness import Library

UNFINISHED = "corpus_paper WHERE NOT is_deleted AND 0 IN (annotated_with, encoded_with)"
PEOPLE = 200
MEAN_PAUSE_SECONDS = 20
CROWD_SECONDS = 90
MAKE_PEOPLE = f"""
import json
from django.conf import settings
from django.test import Client
from litrec.models import SiteKey, Token, User
settings.SECRET_KEY = SiteKey.value()
def cookie(number):
    (client := Client()).force_login(User.objects.create(username=number))
    return client.session.session_key
admin = User.objects.create(username="admin", is_superuser=True)
print(json.dumps([Token.issue(admin, "benchmark"), *map(cookie, range({PEOPLE}))]))
"""


def wait_for(check: Callable[[], bool]) -> None:
    while not check():
        time.sleep(0.5)


def count(library: Library, rows: str) -> int:
    with psycopg.connect(library.env["DATABASE_URL"]) as database:
        return database.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0]


def status(admin: requests.Session, url: str) -> dict[str, Any]:
    return admin.get(f"{url}/api/v1/status").json()


def finish(admin: requests.Session, url: str) -> None:
    wait_for(lambda: not ((now := status(admin, url))["imports"] or now["notes"]))
    time.sleep(20)  # The indexes settle.


def scaling(work: Path, data: Path) -> None:
    rates = []
    for workers in (1, 2):
        library = Library(work, data, "scaling", **harness.new_database(f"scaling_{workers}"))
        library.run("import", data / "pubmed/alzheimer", "--until", "stored")
        start = time.perf_counter()
        with ExitStack() as stack:
            stack.enter_context(library.running("worker", "--queue", "quick"))
            stack.enter_context(library.running("scheduler"))
            for _ in range(workers):
                stack.enter_context(library.running("worker", "--queue", "stages", "--threads", 1))
            wait_for(lambda library=library: not count(library, UNFINISHED))
            rates.append(count(library, "corpus_paper") / (time.perf_counter() - start))
        print(
            f"{workers} worker(s): {rates[-1]:.1f} papers/s, {rates[-1] / rates[0]:.2f}x",
            flush=True,
        )


def upload(admin: requests.Session, url: str, files: list[Path], corpus: str) -> None:
    parts = [("files", (path.name, path.read_bytes())) for path in files]
    admin.post(f"{url}/api/v1/imports", {"corpus": corpus}, files=parts).raise_for_status()


def answers(admin: requests.Session, url: str, queries: list[str], pmids: list[str]) -> list[str]:
    asked = [("export", {}), *(("search", {"q": each}) for each in queries)]
    asked += [("similar", {"id": each}) for each in pmids]
    return [admin.get(f"{url}/api/v1/{route}", params=values).text for route, values in asked]


def crowd(urls: list[str], cookies: list[str], queries: list[str], paper_ids: list[int]) -> None:
    seconds, failures = defaultdict(list), []
    end = time.monotonic() + CROWD_SECONDS

    def person(cookie: str) -> None:
        chance, session = random.Random(cookies.index(cookie)), requests.Session()
        session.cookies["litrec_session"] = cookie
        while time.monotonic() + (pause := chance.expovariate(1 / MEAN_PAUSE_SECONDS)) < end:
            time.sleep(pause)
            kind, path, query = chance.choice(
                [
                    ("results page", "/", {"q": chance.choice(queries)}),
                    ("paper page", f"/papers/{chance.choice(paper_ids)}/", {}),
                ]
            )
            start = time.perf_counter()
            page = session.get(chance.choice(urls) + path, params=query, allow_redirects=False)
            seconds[kind].append(time.perf_counter() - start)
            failures.append(page.status_code != 200)

    with ThreadPoolExecutor(PEOPLE) as threads:
        list(threads.map(person, cookies))
    print(f"  {len(failures):,} requests, {sum(failures)} failed")
    for kind, times in sorted(seconds.items()):
        harness.report_times(kind, times)


def join_as_admin(library: Library) -> tuple[requests.Session, list[str]]:
    token, *cookies = json.loads(library.python(MAKE_PEOPLE))
    admin = requests.Session()
    admin.headers["Authorization"] = f"Bearer {token}"
    return admin, cookies


def cluster(work: Path, data: Path) -> None:
    files = sorted(data.glob("pubmed/*/*.xml.gz"))
    laptop = Library(work, data, "laptop")
    with laptop.serving() as url:
        admin, _ = join_as_admin(laptop)
        upload(admin, url, files, "pubmed")
        finish(admin, url)
        papers = [json.loads(line) for line in laptop.run("export").output.splitlines()]
        print(f"{len(papers):,} papers", flush=True)
        chosen = random.Random(0).sample(papers, 100)
        queries = [" ".join(paper["title"].split()[:6]) for paper in chosen]
        pmids = [paper["pmid"] for paper in chosen]
        expected = answers(admin, url, queries, pmids)
    paper_ids = [paper["id"] for paper in papers]

    servers = harness.new_database("cluster")
    nodes = [Library(work, data, f"node-{n}", apart=True, **servers) for n in range(4)]
    with ExitStack() as stack:
        urls = [stack.enter_context(node.serving("--no-workers")) for node in nodes[:2]]
        doomed, _ = (stack.enter_context(n.running("worker", "--threads", 1)) for n in nodes[2:])
        admin, cookies = join_as_admin(nodes[0])
        upload(admin, urls[0], files, "pubmed")
        wait_for(lambda: count(nodes[0], "corpus_paper WHERE encoded_with > 0") > len(papers) / 2)
        doomed.kill()
        finish(admin, urls[0])
        for url in urls:
            same = [
                a == b for a, b in zip(answers(admin, url, queries, pmids), expected, strict=True)
            ]
            print(
                f"same as embedded, byte for byte: export {same[0]}, "
                f"{sum(same[1:101])} of 100 searches, {sum(same[101:])} of 100 similar lists",
                flush=True,
            )
        print(f"{PEOPLE} people")
        crowd(urls, cookies, harness.claims(data), paper_ids)
        print(f"{PEOPLE} people during an import")
        upload(admin, urls[0], [data / "retrieval/scifact/corpus.jsonl.gz"], "scifact")
        crowd(urls, cookies, harness.claims(data), paper_ids)


def main() -> None:
    parts = {"scaling": scaling, "cluster": cluster}
    parser = harness.parser(__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    for part in options.only or parts:
        parts[part](options.work, options.data)


if __name__ == "__main__":
    main()
