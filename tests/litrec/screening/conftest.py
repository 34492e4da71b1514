import json
import secrets

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from litrec.models import Token, User
from litrec.screening import tasks
from litrec.screening.models import Review
from tests.litrec.people.steps import signed_in
from tests.litrec.screening.records import QUESTION, is_relevant


class Reviewer:
    """At the library's only review, through its pages and its API."""

    def __init__(self, name):
        self.user = User.objects.create_user(name)
        self.client = signed_in(self.user)
        self.headers = {"Authorization": f"Bearer {Token.issue(self.user, name)}"}

    @property
    def review(self):
        return Review.objects.get()

    def start(self, **form):
        assert self.client.post("/reviews/new/", {"question": QUESTION, **form}).status_code == 302

    def get(self, path="", **query):
        return self.client.get(f"/reviews/{self.review.pk}/{path}", query)

    def post(self, path, **form):
        return self.client.post(f"/reviews/{self.review.pk}/{path}", form)

    def api(self, path="", method="GET", status=200, **body):
        address = f"/api/v1/reviews/{self.review.pk}{path}"
        reply = self.client.generic(
            method, address, json.dumps(body), "application/json", headers=self.headers
        )
        assert reply.status_code == status, reply.text
        return json.loads(reply.content or "null")

    def add(self, **form):
        response = self.post("sources/", **form)
        assert response.status_code == 302, response.context["refusal"]
        tasks.sweep()
        return self.review.sources.last()

    def upload(self, text, name="export.csv"):
        return self.add(kind="file", files=SimpleUploadedFile(name, text.encode()), takes_labels=1)

    def next(self, stage=1):
        return self.api(f"/next?stage={stage}", "POST")

    def decide(self, record, verdict, **more):
        return self.api("/decisions", "POST", record=record, verdict=verdict, **more)

    def screen(self, count=10**6, until_safe=False):
        """Truthfully. Returns the records."""
        done = []
        while len(done) < count and not (until_safe and self.may_stop) and (record := self.next()):
            self.decide(record["id"], "include" if is_relevant(record["title"]) else "exclude")
            done.append(record)
        return done

    def bulk(self, verdict, q="", **filters):
        query = "&".join(f"{name}={value}" for name, value in {"q": q, **filters}.items())
        total = self.api(f"/records?{query}")["total"]
        form = {"all": total, "verdict": verdict, "key": secrets.token_hex(8)}
        assert self.post(f"records/?{query}", **form).status_code == 302
        return form["key"]

    def states(self, stage="1"):
        rows = self.api("/records?limit=1000")["results"]
        return {row["id"]: row["stages"][stage]["state"] for row in rows if stage in row["stages"]}

    def exported(self, kind="csv"):
        return self.get("export/", format=kind).getvalue().decode()

    @property
    def may_stop(self):
        return self.api()["stopping"]["may_stop"]


@pytest.fixture
def lead(library):
    return Reviewer("lead")


@pytest.fixture
def second(library):
    return Reviewer("second")
