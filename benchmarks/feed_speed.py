"""A feed after a click, and digests for 1,000 interests, on the library of `search_speed`."""

import html
import os
import random
import re
import socket
import time
from collections import defaultdict
from typing import Any

import django
import requests
from aiosmtpd.controller import Controller

from benchmarks import harness
from benchmarks.harness import Library

INTERESTS, NEW_PAPERS = 1000, 5000
FEEDS, CLICKS = 10, 10
BUTTON = re.compile(r'formaction="([^"]*)" name="action" value="(like|dislike|hide|save)"')
PASSWORD = "only for this benchmark"


class Mailbox:
    def __init__(self) -> None:
        self.count = 0

    async def handle_DATA(self, *_: object) -> str:
        self.count += 1
        return "250 OK"


class People:
    """Each with one interest, for which the same 5,000 encoded papers are new."""

    def __init__(self, library: Library, sentences: list[str], seed: int) -> None:
        os.environ.update(library.env, DJANGO_SETTINGS_MODULE="litrec.settings")
        django.setup()
        from corpus.access import COMMAND_LINE, visible_to
        from litrec.feeds.models import packed
        from search import index
        from search.filters import Filters

        self.index, self.sentences, self.chance = index.catch_up(), sentences, random.Random(seed)
        everything = self.index.words.passing(Filters(visible_to(COMMAND_LINE)))
        self.new = self.index.vectors.encoded[-NEW_PAPERS:]
        self.old = everything - self.new
        self.known = packed(self.old)

    def remove_all(self) -> None:
        from litrec.models import User

        User.objects.filter(username__startswith="reader-").delete()

    def likes(self, themes: int, each: int) -> set[int]:
        liked = set()
        for paper in (self.chance.choice(self.old) for _ in range(themes)):
            vector = self.index.vectors.rows_of([paper])[paper].vector
            near = self.index.vectors.nearest(vector, self.old, max(100, 3 * each))
            liked.update(self.chance.sample(list(near), each))
        return liked

    def add(self, liked: set[int] = frozenset(), **fields: object) -> object:
        from litrec.feeds import subscribers
        from litrec.feeds.models import Interest, Rating
        from litrec.models import User

        name = f"reader-{User.objects.count()}"
        user = User.objects.create(username=name, email=f"{name}@example.org", email_confirmed=True)
        subscribers.of(user)
        sets = dict.fromkeys(("known", "known_now", "judged", "reported"), self.known)
        interest = Interest.objects.create(user=user, name=name, **sets, **fields)
        Rating.objects.bulk_create(
            Rating(interest=interest, paper_id=pk, is_liked=True) for pk in liked
        )
        return interest


class Browser:
    def __init__(self, url: str, seconds: dict[str, list[float]]) -> None:
        self.url, self.seconds, self.session = url, seconds, requests.Session()

    def timed(self, name: str, path: str, **form: str) -> str:
        start = time.perf_counter()
        if form:
            form["csrfmiddlewaretoken"] = self.session.cookies["litrec_csrf"]
            headers = {"HX-Request": "true"}
            reply = self.session.post(self.url + path, form, headers=headers, allow_redirects=False)
        else:
            reply = self.session.get(self.url + path)
        reply.raise_for_status()
        self.seconds[name].append(time.perf_counter() - start)
        return reply.text


def visit(browser: Browser, interest: Any, chance: random.Random) -> None:
    interest.user.set_password(PASSWORD)
    interest.user.save()
    browser.timed("", "/sign-in/")
    browser.timed("", "/sign-in/", username=interest.user.username, password=PASSWORD)
    page = browser.timed("first opening", interest.get_absolute_url())
    for _ in range(CLICKS):
        if buttons := BUTTON.findall(page):
            path, action = chance.choice(buttons)
            page = browser.timed("after a click", html.unescape(path), action=action)
    browser.timed("home page", "/")


def time_feeds(library: Library, people: People) -> None:
    kinds = {
        "a sentence": lambda: people.add(sentence=people.chance.choice(people.sentences)),
        "5 likes": lambda: people.add(people.likes(1, 5)),
        "30 likes, 3 themes": lambda: people.add(people.likes(3, 10)),
        "300 likes, 6 themes": lambda: people.add(people.likes(6, 50)),
    }
    with library.serving("--no-workers") as url:
        time.sleep(10)  # It loads the encoder.
        for kind, make in kinds.items():
            seconds = defaultdict(list)
            for _ in range(FEEDS):
                visit(Browser(url, seconds), make(), people.chance)
            print(kind)
            for name in filter(None, seconds):
                harness.report_times(name, seconds[name])


def time_digests(library: Library, people: People, topics: list[str]) -> None:
    from litrec.feeds.models import Arrival

    for number in range(INTERESTS):
        if number % 10 < 6:
            people.add(people.likes(1 + (number % 10 == 0), 5))
        elif number % 10 < 9:
            people.add(sentence=people.chance.choice(people.sentences))
        else:
            people.add(search=people.chance.choice(topics), is_alert=True)
    mailbox = Mailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=free_port())
    server.start()
    library.env["EMAIL_URL"] = f"smtp://127.0.0.1:{server.port}"
    run = library.run("digests", "--now", "--json")
    server.stop()
    papers = sum(map(len, Arrival.objects.values_list("papers", flat=True)))
    print(f"{INTERESTS:,} interests: {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB")
    print(f"  {mailbox.count} mails received, with {papers:,} papers; {run.output.strip()}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["feeds", "digests"])
    options = parser.parse_args()
    library = Library(options.work, options.data, "expert", reuse=True)
    library.run("status")
    people = People(library, harness.claims(options.data), options.seed)
    topics = harness.read_jsonl(options.data / "retrieval/nfcorpus/queries.jsonl.gz")
    if options.only != "digests":
        people.remove_all()
        time_feeds(library, people)
    if options.only != "feeds":
        people.remove_all()
        time_digests(library, people, [each["text"] for each in topics])


if __name__ == "__main__":
    main()
