import csv
import io
import json

import rispy
from django.contrib.auth.models import Group

from corpus import history
from corpus.access import COMMAND_LINE
from corpus.curator import Curator
from corpus.models import Corpus
from litrec.feeds.models import Entry, Interest, Note, ReadingList, Seen
from litrec.models import Token, User
from tests.litrec.feeds.papers import TAU, TEXTS, records
from tests.samples import jsonl, xml


def noted(person, reading_list, pmid, text):
    form = {"paper": person.library.paper(pmid).id, "note": text}
    return person.client.post(reading_list.get_absolute_url(), form)


def exported(person, reading_list, kind):
    return person.client.get(f"/lists/{reading_list.pk}/export/?format={kind}").getvalue().decode()


def test_a_shared_list_keeps_each_note_and_shows_no_closed_paper(me, colleague, shelf):
    Corpus.objects.create(name="lab", visibility="group", group=me.user.groups.create(name="lab"))
    shelf.add(xml(*records(22)), "lab")
    for pmid in (1, 22):
        me.react(pmid, "save")
    saved = ReadingList.objects.get()
    page = saved.get_absolute_url()
    noted(me, saved, 1, "=1+1\r\nER  - ")
    noted(me, saved, 22, "about maize")
    assert colleague.client.get(page).status_code == 404
    assert "No account has" in me.client.post(page, {"name": "Club", "colleagues": "nobody"}).text
    me.client.post(page, {"name": "Club", "colleagues": colleague.address})

    noted(colleague, saved, 1, "<b>mine")
    assert "&lt;b&gt;mine" in me.client.get(page).text
    theirs = colleague.client.get(page).text + exported(colleague, saved, "jsonl")
    assert "maize" not in theirs
    assert "1 more is in a corpus that is closed to you" in theirs
    for form in ({"paper": shelf.paper(1).id, "remove": 1}, {"delete": 1}, {"name": "Mine"}):
        assert colleague.client.post(page, form).status_code == 400

    rows = list(csv.DictReader(io.StringIO(exported(me, saved, "csv"))))
    assert [row["note"][:22] for row in rows] == ["about maize", "'=1+1\nER  -\ncolleague:"]
    assert len(rispy.loads(exported(me, saved, "ris"))) == 2
    # One key must not put a paper before colleagues.
    me.react(2, "save")
    assert saved.entries.count() == 2


def test_a_note_on_a_closed_paper_does_not_pass_to_an_open_one_with_its_title(me, colleague, shelf):
    Corpus.objects.create(name="lab", visibility="group", group=me.user.groups.create(name="lab"))
    shelf.add(jsonl({"_id": "draft", "title": TEXTS[1][0], "text": "Not for outsiders."}), "lab")
    me.react("draft", "save")
    saved = ReadingList.objects.get()
    page = saved.get_absolute_url()
    noted(me, saved, "draft", "our secret")
    me.client.post(page, {"name": "Club", "colleagues": "colleague"})
    assert "lacks them: 999" in colleague.client.post(page, {"ids": "1 999"}, follow=True).text
    assert "our secret" not in colleague.client.get(page).text + exported(colleague, saved, "csv")
    assert saved.entries.count() == 2

    colleague.client.post(page, {"ids": "2"})
    noted(me, saved, 2, "keep this")
    assert colleague.client.post(page, {"paper": shelf.paper(2).id, "remove": 1}).status_code == 400
    assert colleague.client.post(page, {"unavailable": 1}).status_code == 400


def test_notes_outlast_a_merge_and_an_undo_by_mistake(me, shelf):
    shelf.add(jsonl({"_id": "a", "title": "Cliff nests"}, {"_id": "b", "title": "Gull ledges"}))
    for name in "ab":
        me.react(name, "save")
        noted(me, saved := ReadingList.objects.get(), name, f"note {name}")
    assert me.react("a", "unsave", list=saved.pk).status_code == 400
    Curator(COMMAND_LINE).merge(shelf.paper("a").id, shelf.paper("b").id)
    [row] = map(json.loads, exported(me, saved, "jsonl").splitlines())
    assert sorted(row["note"].splitlines()) == ["note a", "note b"]


def test_the_api_has_interests_feedback_and_lists(me, shelf, client):
    headers = {"Authorization": f"Bearer {Token.issue(me.user, 'x')}"}

    def call(method, path, **body):
        reply = client.generic(
            method, f"/api/v1/{path}", json.dumps(body), "application/json", headers=headers
        )
        assert reply.status_code < 300, reply.text
        return json.loads(reply.getvalue() or "null")

    own = call("POST", "interests", like=["11"])["id"]
    [hit] = call("GET", f"interests/{own}/feed")["older"]
    assert (hit["pmid"], hit["reasons"][0]["kind"]) == ("12", "liked")
    call("POST", f"papers/{hit['id']}/reactions", action="dislike", interest=own)
    changed = call("PUT", f"interests/{own}", name="Heart")
    assert (changed["name"], changed["disliked"]) == ("Heart", [hit["id"]])
    listed = call("POST", "lists", name="Club")["id"]
    call("PUT", f"lists/{listed}/papers/{hit['id']}", note="Read it")
    call("PUT", f"lists/{listed}/papers/{hit['id']}")
    assert call("GET", f"lists/{listed}")["note"] == "Read it"
    broken = client.post(
        "/api/v1/lists", r'{"name": "\ud800"}', "application/json", headers=headers
    )
    assert broken.json()["name"] == "?"


def test_a_person_downloads_and_deletes_everything(me, colleague, shelf, admin_user):
    for person in (me, colleague):
        person.interest(sentence=f"{TAU} for {person.user}", ids="1")
        person.react(2, "save")
        person.react(3, "hide")
    theirs = colleague.user.reading_lists.get()
    theirs.groups.add(group := Group.objects.create(name="lab"))
    me.user.groups.add(group)
    me.react(4, "save", list=theirs.pk)
    noted(me, theirs, 2, "my thought")
    noted(colleague, theirs, 2, "their thought")

    text = me.client.get("/account/download/").getvalue().decode()
    data = json.loads(text)
    assert {each["title"] for each in data["papers"]} == {TEXTS[n][0] for n in (1, 2, 3, 4)}
    assert data["interests"][0]["sentence"].endswith("for me")
    assert ("my thought" in text, "their thought" in text, "for colleague" in text) == (1, 0, 0)

    assert me.client.post("/account/delete/", {"username": "colleague"}).status_code == 400
    me.client.post("/account/delete/", {"username": "me"})
    for table in (Interest, ReadingList, Seen, Note):
        assert table.objects.get().user == colleague.user
    assert Entry.objects.get(paper__pmid=4).added_by is None

    history.note(colleague.user, Corpus.objects.get(), "Did something")
    for person in (me, colleague):
        person.client.post("/account/delete/", {"username": str(person.user), "account": 1})
    left = User.objects.exclude(pk=admin_user.pk).get()
    assert (left.username[:7], left.email, left.is_active) == ("former-", "", False)
    assert not Interest.objects.exists()


def test_the_only_admin_cannot_delete_their_account(library, admin_client):
    refused = admin_client.post("/account/delete/", {"username": "admin", "account": 1})
    assert "the only admin" in refused.text
