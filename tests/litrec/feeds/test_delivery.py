import re
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from corpus.models import Corpus
from litrec.feeds import arrivals, digests, rounds, subscribers
from litrec.feeds.models import Subscriber
from litrec.models import User
from tests.litrec.feeds.papers import TAU, TEXTS, records, retraction
from tests.samples import article, jsonl, xml

HEADING = """<MeshHeadingList><MeshHeading><DescriptorName UI="D001241">Aspirin</DescriptorName>
</MeshHeading></MeshHeadingList>"""


class Killed(BaseException):
    pass


def die(*args, **kwargs):
    raise Killed


def test_a_paper_is_sent_once_even_for_two_interests_and_as_a_private_copy(me, shelf, post):
    me.interest(sentence=TAU, name="<b>Tau")
    me.interest(ids="1 2")
    assert post.round() == []
    shelf.add(xml(*records(6, 22)), until="encoded")
    assert post.round() == [[6]]
    html = post.server.messages[0].get_body("html").get_content()
    assert "&lt;b&gt;Tau" in html
    assert "Close to “tau PET" in html
    Corpus.objects.create(name="lab", visibility="group", group=me.user.groups.create(name="lab"))
    shelf.add(xml(*records(6)), "lab")
    shelf.add(jsonl({"pmid": 6, "keywords": ["ours"]}), "lab", until="encoded")
    assert post.round() == []


def test_a_half_done_import_skips_nothing(me, shelf, post):
    me.interest(sentence="heart attack prevention with antiplatelet drugs")
    title = "Clopidogrel against recurrent myocardial infarction"
    shelf.add(xml(article(13, title, "Platelet inhibition prevented coronary events.")))
    assert post.round() == []
    shelf.add(xml(*records(22)), until="encoded")
    assert post.round() == [[title]]


def test_what_a_digest_has_no_room_for_comes_in_the_next(me, shelf, post, monkeypatch):
    monkeypatch.setattr(arrivals, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(arrivals, "MAY_BE_MORE", 1)
    me.interest(sentence=TAU)
    shelf.add(xml(*records(6, 7)), until="encoded")
    assert sorted(post.round() + post.round() + post.round()) == [[6], [7]]


def test_a_mail_server_that_is_down_for_a_day_loses_nothing(me, shelf, post, admin_client):
    me.interest(sentence=TAU)
    subscribers.choose(me.user, 1)
    shelf.add(xml(*records(6)), until="encoded")
    post.server.stop()
    assert post.round() == []
    assert "is held up" in me.client.get("/digest/").text
    assert "Digests are held up" in admin_client.get("/status/").text
    shelf.add(xml(*records(7)), until="encoded")
    post.server.start()
    assert rounds.send_due()["sent"] == 0
    yesterday = timezone.now() - timedelta(days=1)
    outbox = Subscriber.objects.get().outbox | {"at": yesterday.isoformat()}
    Subscriber.objects.update(next_due=yesterday, outbox=outbox)
    assert rounds.send_due()["sent"] == 2 - rounds.send_due()["sent"]
    texts = post.texts()
    assert [[TEXTS[pmid][0] in text for pmid in (6, 7)] for text in texts] == [[1, 0], [0, 1]]
    assert post.round() == []


@pytest.mark.parametrize("step", ["retractions.untold", "letter_for", "message_for"])
def test_a_worker_that_dies_neither_skips_nor_repeats(me, shelf, post, monkeypatch, step):
    me.interest(sentence=TAU)
    shelf.add(xml(*records(6)), until="encoded")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(f"litrec.feeds.digests.{step}", die)
        post.round()
    assert post.round() + post.round() == [[6]]


def test_a_second_try_is_the_same_message_less_what_was_closed_meanwhile(me, shelf, post):
    me.interest(sentence=TAU)
    shelf.add(xml(*records(6)), until="encoded")
    shelf.add(xml(*records(7)), "soon closed", until="encoded")
    post.server.verdict = "451 Try later"
    assert post.round() == [[6, 7]]
    post.server.verdict = "250 OK"
    closed = {"visibility": "group", "group": Group.objects.create(name="others")}
    Corpus.objects.filter(name="soon closed").update(**closed)
    assert post.round() == [[6]]
    assert len({each["Message-ID"] for each in post.server.messages}) == 1


def test_a_paper_that_is_out_of_sight_when_the_mail_leaves_comes_later(me, shelf, post):
    first = me.interest(sentence=TAU)
    me.interest(ids="1 2")
    shelf.add(xml(*records(6)), until="encoded")
    shelf.add(xml(*records(7)), "other", until="encoded")
    post.server.verdict = "451 Try later"
    assert post.round() == [[6, 7]]
    post.server.verdict = "250 OK"
    me.client.post(f"/interests/{first.pk}/change/", {"delete": 1})
    other = Corpus.objects.filter(name="other")
    other.update(is_archived=True)
    assert post.round() + post.round() == [[6]]
    other.update(is_archived=False)
    assert post.round() + post.round() == [[7]]


def test_a_refused_mail_is_made_anew(me, shelf, post):
    me.interest(sentence=TAU)
    shelf.add(xml(*records(6)), until="encoded")
    post.server.verdict = "550 Mailbox full"
    post.round()
    post.server.verdict = "250 OK"
    shelf.add(xml(*records(7)), until="encoded")
    assert post.round() + post.round() == [[6, 7]]


def test_copies_of_a_paper_are_no_news(me, shelf, post):
    me.interest(sentence=TAU)
    me.interest(q="maize[ti]", is_alert=1)
    Corpus.objects.create(name="lab", visibility="group", group=me.user.groups.create(name="lab"))
    shelf.add(xml(*records(22)))
    shelf.add(xml(*records(1, 22)), "lab")
    ours = ({"pmid": pmid, "keywords": ["ours"]} for pmid in (1, 22))
    shelf.add(jsonl(*ours), "lab", until="encoded")
    assert post.round() == [[22]]


def test_changing_an_alert_loses_nothing_that_it_had_found(me, shelf, post):
    alert = me.interest(q="maize[ti]", is_alert=1)
    shelf.add(xml(*records(22)))
    me.client.post(f"/interests/{alert.pk}/edit/", {"q": "gulls[tiab]", "is_alert": 1})
    assert post.round() == [[22]]


def test_a_retraction_reaches_whoever_shares_the_list_or_uploaded_the_paper(
    me, colleague, shelf, post
):
    me.react(1, "save")
    me.client.post(
        f"/lists/{me.user.reading_lists.get().pk}/",
        {"name": "Club", "colleagues": f'"Lab, The" <{colleague.address}>'},
    )
    ris = "TY  - JOUR\nTI  - {}\nAB  - {}\nER  - \n".format(*TEXTS[22])
    me.interest(files=SimpleUploadedFile("own.ris", ris.encode()))
    shelf.add(xml(*retraction(1), *retraction(22)))
    assert sorted(post.round()) == [[1], [1, 22]]


def test_an_alert_reports_each_new_match_even_of_an_older_paper(me, shelf, post, monkeypatch):
    alert = me.interest(q="aspirin[mh] OR maize[ti] OR gulls[tiab]", is_alert=1)
    assert post.round() == []
    shelf.add(xml(*records(22, 6)))
    assert me.feed(alert, "new") == [22]
    assert post.round() == [[22]]
    shelf.add(xml(*records(11, 12, revised="2024", citation=HEADING)))
    monkeypatch.setattr(digests, "MOST_LISTED", 1)
    assert post.round() == [[12]]
    assert "And 1 more" in post.server.messages[-1].get_body("plain").get_content()
    assert me.client.get(f"/interests/{alert.pk}/delivered/").context["total"] == 3
    assert post.round() == []


def test_a_saved_paper_that_is_retracted_later_raises_a_notice(me, shelf, post):
    shelf.add(xml(*retraction(2)))
    for pmid in (1, 2):
        me.react(pmid, "save")
    assert not me.client.get("/").context["retracted"]
    shelf.add(xml(*retraction(1)))
    assert "has been retracted" in me.client.get("/").text
    assert post.round() + post.round() == [[1]]
    me.client.post(f"/papers/{shelf.paper(1).id}/dismiss/")
    assert "has been retracted" not in me.client.get("/lists/").text


def test_unsubscribing_takes_one_post_and_no_sign_in(me, shelf, post):
    me.interest(sentence=TAU)
    shelf.add(xml(*records(6)), until="encoded")
    post.round()
    [message], stranger = post.server.messages, Client(enforce_csrf_checks=True)
    address = message["List-Unsubscribe"].strip("<> ")
    assert address.startswith("http://testserver/")
    me.client.post("/account/delete/", {"username": "me"})
    me.interest(sentence=TAU)
    stranger.get(address)
    assert subscribers.reachable().exists()
    assert "unsubscribed" in stranger.post(address, {"List-Unsubscribe": "One-Click"}).text
    shelf.add(xml(*records(7)), until="encoded")
    assert post.round() == []


def test_a_typed_address_gets_digests_once_its_account_confirms_it(me, colleague, shelf, post):
    User.objects.update(email_confirmed=False)
    me.interest(sentence=TAU)
    shelf.add(xml(*records(6)), until="encoded")
    assert post.round() == []
    me.client.post("/account/confirm/")
    link = re.search(r"http\S+", post.texts()[0])[0]
    assert colleague.client.post(link).status_code == 404
    me.client.post(link)
    assert post.round() == [[6]]


def test_an_atom_feed_is_private_and_revocable(me, shelf, post, client):
    interest = me.interest(sentence=TAU, name="<Tau> & \x07co")

    def switched(state):
        me.client.post(f"/interests/{interest.pk}/change/", {"atom": state})
        interest.refresh_from_db()
        return f"/atom/{interest.atom_secret}.xml"

    def entries():
        feed = etree.fromstring(client.get(address).content)
        return [(e.findtext("{*}title"), e.findtext("{*}id")) for e in feed.iter("{*}entry")]

    address = switched("on")
    assert entries() == []
    shelf.add(xml(*records(6, 22)), until="encoded")
    [first] = entries()
    shelf.add(xml(*records(7)), until="encoded")
    assert [title for title, _ in entries()] == [TEXTS[7][0], TEXTS[6][0]]
    assert entries()[1] == first
    assert post.round() == [[6, 7]]
    User.objects.update(is_active=False)
    assert client.get(address).status_code == 404
    User.objects.update(is_active=True)
    switched("off")
    assert client.get(address).status_code == 404


MANY_ALERTS = """
from litrec.models import User
for n in range({count}):
    user = User.objects.create(username=f"u{{n}}", email=f"{{n}}@example.org", email_confirmed=True)
    user.interests.create(name="Maize", search="maize[ti]", is_alert=True)
"""


def test_two_processes_share_many_digests_and_send_each_once(bare_shell, mail_server):
    bare_shell.env["EMAIL_URL"] = mail_server.url
    bare_shell.run("import", bare_shell.write("new.xml", xml(*records(22))), "--until", "stored")
    bare_shell.python(MANY_ALERTS.format(count=(count := rounds.HELP_FROM)))
    assert bare_shell.json("digests", "--now") == {"sent": count, "nothing_new": 0, "failed": 0}
    assert len({each["To"] for each in mail_server.messages}) == len(mail_server.messages) == count


@given(st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)), st.sampled_from([1, 7]))
def test_the_next_digest_is_due_within_its_period(moment, days):
    due = subscribers.slot_after(moment := moment.replace(tzinfo=UTC), days)
    assert moment < due <= moment + timedelta(days=days)
    assert (due.hour, due.minute) == (6, 0)
    assert days == 1 or due.weekday() == 0
