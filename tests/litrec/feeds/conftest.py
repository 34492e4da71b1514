import re

import pytest

from litrec.feeds import rounds
from litrec.feeds.feed import Feed
from litrec.feeds.models import Interest
from litrec.feeds.reader import Reader
from litrec.models import User
from tests.litrec.feeds.papers import FIRST, TEXTS, records
from tests.litrec.people.steps import signed_in
from tests.samples import xml


class Person:
    def __init__(self, library, name):
        self.library, self.address = library, f"{name}@example.org"
        self.user = User.objects.create_user(name, self.address, email_confirmed=True)
        self.client = signed_in(self.user)

    def interest(self, **form):
        response = self.client.post("/interests/new/", form)
        assert response.status_code == 302, response.context["refusal"]
        return self.user.interests.last()

    def feed(self, interest, part="older"):
        feed = Feed(Reader.now(self.user), Interest.objects.get(pk=interest.pk))
        return [int(hit.paper.citation.pmid) for hit in getattr(feed, part)(20)]

    def react(self, pmid, action, **where):
        address = f"/papers/{self.library.paper(pmid).id}/react/"
        headers = {"HX-Request": "true"}
        return self.client.post(address, {"action": action}, headers=headers, query_params=where)


class Post:
    def __init__(self, server):
        self.server, self.read = server, 0

    def texts(self):
        messages, self.read = self.server.messages[self.read :], len(self.server.messages)
        return [each.get_body("plain").get_content() for each in messages]

    def round(self):
        """Everyone's digest is sent now. For each new mail, the PMIDs that it lists."""
        rounds.send_due(everyone=True)
        listed = [re.findall(r"(?m)^- (.*?)\r?$", text) for text in self.texts()]
        by_title = {title: pmid for pmid, (title, _) in TEXTS.items()}
        return [sorted(by_title.get(title, title) for title in titles) for titles in listed]


@pytest.fixture
def shelf(library):
    library.add(xml(*records(*FIRST)), until="encoded")
    return library


@pytest.fixture
def me(shelf):
    return Person(shelf, "me")


@pytest.fixture
def colleague(shelf):
    return Person(shelf, "colleague")


@pytest.fixture
def post(mail_server):
    return Post(mail_server)
