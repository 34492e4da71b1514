"""The pages of a review of 50,000 records, on a running site whose workers train meanwhile."""

import argparse
import json
import random
import re
import secrets
import time
from collections import defaultdict

from benchmarks import harness
from benchmarks.feed_speed import PASSWORD, Browser
from benchmarks.harness import Library

DECISIONS, PAUSE_SECONDS = 300, 0.25
PERSON = (
    f"from litrec.models import User; User.objects.create_user('reviewer', password={PASSWORD!r})"
)
PAGES = [
    "",
    "progress/",
    "records/",
    "records/?q=placebo",
    "sources/",
    "report/",
    "prisma.png",
    "export/",
]


def records(options: argparse.Namespace) -> bytes:
    """Real abstracts, repeated under PMIDs of their own. A tenth are duplicates."""
    abstracts, chance = harness.screening_abstracts(options.data), random.Random(options.seed)
    rows = [chance.choice(abstracts) | {"pmid": n + 1} for n in range(options.records)]
    rows += chance.sample(rows, options.records // 10)
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def screen(browser: Browser, name: str, chance: random.Random) -> None:
    card = browser.timed("", "/reviews/1/act/", stage="1")
    for _ in range(DECISIONS):
        form = {"record": re.search(r'data-record="(\d+)"', card)[1], "key": secrets.token_hex(8)}
        verdict = "include" if chance.random() < 0.1 else "exclude"
        card = browser.timed(name, "/reviews/1/act/", action="decide", verdict=verdict, **form)
        time.sleep(PAUSE_SECONDS)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    library, seconds = Library(options.work, options.data, "review"), defaultdict(list)
    library.python(PERSON)
    content = records(options)
    with library.serving() as url:
        browser = Browser(url, seconds)
        browser.timed("", "/sign-in/")
        browser.timed("", "/sign-in/", username="reviewer", password=PASSWORD)
        browser.timed("", "/reviews/new/", question="Does hormone therapy prevent fractures?")
        form, start = (
            {"kind": "file", "csrfmiddlewaretoken": browser.session.cookies["litrec_csrf"]},
            time.perf_counter(),
        )
        browser.session.post(f"{url}/reviews/1/sources/", form, files={"files": content})

        def wait_for(what: str, is_done: object) -> None:
            while not is_done():
                time.sleep(0.5)
            print(f"{what} {time.perf_counter() - start:.0f} s after the upload began", flush=True)

        def api(path: str) -> dict:
            return browser.session.get(f"{url}/api/v1/reviews/1{path}").json()

        wait_for("ready to screen", lambda: api("")["records"])
        wait_for("ranked", lambda: api("/records?limit=1")["results"][0]["rank"])
        screen(browser, "next record", random.Random(options.seed))
        for page in PAGES * 3:
            browser.timed(page or "summary", f"/reviews/1/{page}")
    for name in filter(None, seconds):
        harness.report_times(name, seconds[name])


if __name__ == "__main__":
    main()
