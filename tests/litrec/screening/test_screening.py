import csv
import io
import json
import random

import pytest
import rispy
from lxml import etree

from litrec.models import User
from litrec.screening import decisions, tasks
from litrec.screening.models import Decision, Member, Review
from tests.litrec.screening.records import as_csv, is_relevant, made_up, unlabelled


def test_the_question_ranks_first_and_then_the_decisions_do(lead):
    lead.start()
    lead.upload(unlabelled(made_up(60)))
    assert lead.get("records/").context["page"].number == 1
    served = []
    for _ in range(10):
        served += [is_relevant(each["title"]) for each in lead.screen(1)]
        tasks.sweep()
    assert (served[0], sum(served)) == (True, 6)


def test_a_decision_sent_twice_or_from_two_tabs_counts_once_and_can_be_undone(lead):
    lead.start()
    lead.upload(unlabelled(made_up(5)))
    first = lead.post("act/").context["row"].record.pk
    assert lead.post("act/").context["row"].record.pk == first
    form = {
        "action": "decide",
        "record": first,
        "verdict": "exclude",
        "reason": "Mice",
        "note": "<b>",
    }
    shown = {
        lead.post("act/", key=key, **form).context["row"].record.pk
        for key in ("a" * 8, "a" * 8, "b" * 8)
    }
    assert (Decision.objects.count(), len(shown - {first})) == (1, 1)
    for _ in range(2):
        again = lead.post("act/", action="undo", undoes="a" * 8)
        assert (again.context["row"].record.pk, Decision.objects.count()) == (first, 2)
    assert 'data-note="&lt;b&gt;"' in again.text
    # A retry that comes late must not bring it back.
    lead.post("act/", key="a" * 8, **form)
    assert lead.states()[first] == "open"


def test_two_people_who_screen_singly_share_the_work(lead, second):
    lead.start(colleagues="second")
    lead.upload(unlabelled(made_up(4)))
    assert lead.next()["id"] != second.next()["id"]
    assert (len(lead.screen()), len(second.screen())) == (3, 1)
    assert "Only a lead" in second.post("settings/", delete=1).text


def test_nothing_that_a_colleague_decides_shows_under_the_blind(lead, second):
    lead.start(colleagues="second", reviewers_needed=2)
    lead.upload(unlabelled(made_up(6)))
    record = lead.next()["id"]
    second.next()
    second.decide(record, "exclude")
    pages = [
        "",
        "sources/",
        "duplicates/",
        "conflicts/",
        "progress/",
        "records/",
        "report/",
        "prisma.svg",
    ]
    pages += [
        "screen/?stage=2",
        "records/?stage=2",
        "records/?state=exclude",
        "records/?tag=hush",
        "export/",
        "export/?format=ris",
    ]

    def all_that_second_sees():
        base = f"/reviews/{second.review.pk}"
        calls = [
            f"/api/v1{base}{path}"
            for path in ("", "/records", "/records?state=conflict", "/report", "/export")
        ]
        answers = [
            second.client.get(each) for each in [*(f"{base}/{page}" for page in pages), *calls]
        ]
        answers += [second.post("act/", mode=mode, record=record) for mode in ("one", "resolve")]
        lines = [line for each in answers for line in each.getvalue().splitlines()]
        return [line for line in lines if b"csrfmiddlewaretoken" not in line]

    lead.decide(record, "exclude", reason="hush", note="hush", tags=["hush"])
    agreed = all_that_second_sees()
    for verdict in ("include", "maybe"):
        lead.decide(record, verdict, note=verdict, tags=[verdict])
        tasks.sweep()
        assert all_that_second_sees() == agreed
    second.api("/decisions", "POST", 400, record=record, verdict="include", is_final=True)
    assert "Only a lead" in second.post("settings/", blind_from=2).text
    lead.post("settings/", blind_from=2)
    assert "lead: maybe" in second.exported()


def test_a_pair_screens_resolves_and_reports(lead, second):
    lead.start(colleagues="second", reviewers_needed=2)
    lead.upload(unlabelled(made_up(12, every=3)), "$a^$<b>.csv")
    lead.upload(unlabelled(made_up(12, every=3)[:2]))
    ahead = [each["id"] for each in lead.screen(9)]
    assert [each["id"] for each in second.screen(8)] == ahead[:8]
    second.decide(disputed := ahead[0], "exclude", note="=1+1")
    lead.post("settings/", blind_from=2)
    assert lead.post("act/", mode="resolve").context["row"].record.pk == disputed
    lead.decide(disputed, "include", is_final=True)
    included = [pk for pk, state in lead.states().items() if state == "include"]
    lead.api("/decisions", "POST", 400, record=disputed, stage=2, verdict="exclude")
    for person in (lead, second):
        for pk, verdict in zip(included, ("include", "exclude", "missing"), strict=False):
            person.decide(pk, verdict, stage=2, reason="Wrong dose")
    assert lead.api("/report")["flow"]["assessed"] == 0
    lead.post("settings/", blind_from=3)

    key = second.decide(included[1], "exclude", stage=2, reason="Wrong age")["key"]
    assert lead.states("2")[included[1]] == "conflict"
    second.api(f"/decisions/{key}", "DELETE", 204)

    report = lead.api("/report")
    expected = {"identified": 14, "duplicates": 2, "unscreened": 3, "screened": 9, "undecided": 1}
    expected |= {"not_retrieved": 1, "included": 1, "excluded_by_reason": {"Wrong dose": 1}}
    assert expected.items() <= report["flow"].items()
    assert (report["agreement"][0]["records"], report["agreement"][0]["share"]) == (8, 7 / 8)
    words = "".join(etree.fromstring(lead.get("prisma.svg").content).itertext()).replace(
        "\xa0", " "
    )
    assert "Records not screened (n = 3)" in words
    assert "$a^$<b>.csv (n = 12)" in words
    assert lead.get("prisma.png").content.startswith(b"\x89PNG")

    rows = list(csv.DictReader(io.StringIO(lead.exported().removeprefix("\ufeff"))))
    assert [row["rank"] for row in rows] == [str(n) for n in range(1, 13)]
    assert (rows[0]["decision"], rows[0]["note"]) == ("include", "second: =1+1")
    assert "second: exclude; lead: resolved as include" in rows[0]["reviewers"]
    assert "ASReview_relevant" in rispy.loads(lead.exported("ris"))[0]["notes"]


@pytest.mark.parametrize("kind", ["csv", "ris"])
def test_an_export_starts_another_review(lead, kind):
    lead.start()
    lead.upload(unlabelled(made_up(12)))
    lead.screen(4)
    before, text = list(lead.states().values()), lead.exported(kind)
    lead.post("settings/", delete=1)
    lead.start()
    lead.upload(text)
    assert sorted(lead.states().values()) == sorted(before)


def test_only_resolved_decisions_in_the_order_served_make_it_safe_to_stop(lead):
    lead.start(recall=80, confidence=80)
    lead.upload(unlabelled(made_up(80, every=4)))
    for _ in range(2):
        lead.screen(3)
        tasks.sweep()
    done = lead.screen(until_safe=True)
    assert lead.may_stop
    assert len(done) < 40
    assert "Recall curve" in lead.get().text

    key = lead.decide(done[-2]["id"], "maybe")["key"]
    lead.screen(2)
    assert "conflicts and maybes" in lead.api()["stopping"]["sentence"]
    lead.api(f"/decisions/{key}", "DELETE", 204)
    assert lead.may_stop
    wrong = lead.upload(unlabelled(made_up(81)[80:]))
    assert not lead.may_stop
    lead.post("sources/", remove=wrong.pk)
    assert lead.may_stop

    key = lead.bulk("maybe", state="open")
    assert not lead.may_stop
    lead.post("records/", undo=key)
    lead.bulk("exclude", state="open")
    assert "cannot vouch" in lead.api()["stopping"]["sentence"]
    assert "The stopping rule was" in lead.api("/report")["methods"]


def test_two_who_resolve_at_once_override_only_what_they_saw(lead, second):
    lead.start(colleagues="second", reviewers_needed=2)
    lead.upload(unlabelled(made_up(3)))
    one, other, _ = lead.states()
    for person, verdicts in {lead: ("include", "include"), second: ("exclude", "include")}.items():
        for pk, verdict in zip((one, other), verdicts, strict=True):
            person.decide(pk, verdict)
    lead.post("settings/", reviewers_needed=1)
    assert "two reviewers, blind to each other’s decisions until" in lead.api("/report")["methods"]
    agreement = lead.api("/report")["agreement"]
    form = {
        "action": "decide",
        "record": one,
        "final": 1,
        "seen": lead.post("act/", mode="resolve").context["seen"],
    }
    for key in ("a" * 8, "b" * 8):
        lead.post("act/", key=key, verdict="include", **form)
    assert Decision.objects.filter(is_final=True).count() == 1
    second.post("act/", key="c" * 8, verdict="exclude", **form)
    assert lead.states()[one] == "conflict"
    lead.bulk("exclude", state="unresolved")
    assert lead.states()[one] == "exclude"
    lead.decide(one, "exclude")
    assert lead.api("/report")["agreement"] == agreement


def test_undoing_a_replaced_decision_leaves_the_latest(lead):
    lead.start()
    lead.upload(unlabelled(made_up(1)))
    [record] = lead.states()
    keys = [lead.decide(record, each)["key"] for each in ("include", "maybe", "exclude")]
    lead.api(f"/decisions/{keys[1]}", "DELETE", 204)
    assert lead.states() == {record: "exclude"}


def test_labels_bulk_and_chosen_decisions_never_say_stop(lead):
    lead.start(recall=50, confidence=50)
    rows = made_up(40)
    lead.upload(as_csv(rows[:20]))
    lead.upload(unlabelled(rows[20:]))
    lead.screen(1)
    p = lead.api()["stopping"]["p"]
    for pk in [pk for pk, state in lead.states().items() if state == "open"][:9]:
        lead.decide(pk, "exclude")
    key = lead.bulk("exclude", state="open")
    stopping = lead.api()["stopping"]
    assert (stopping["may_stop"], stopping["p"]) == (False, p)
    assert "cannot vouch" in stopping["sentence"]
    assert "Decisions on 10 records were made in bulk" in lead.api("/report")["methods"]
    lead.post("records/", undo=key)
    assert lead.api("/records?state=open")["total"] == 10


def test_the_filter_takes_whole_words_and_a_changed_list_is_not_decided(lead):
    lead.start()
    lead.upload(
        as_csv([{"title": each} for each in ("In the rat", "Odds ratio", "Rat, and human")])
    )
    totals = [
        lead.api(f"/records?q={q}")["total"]
        for q in ("RAT", "rat*", "rat -human", '"odds ratio"', "odds, rat -human")
    ]
    assert totals == [2, 3, 1, 1, 2]
    assert "has changed" in lead.post("records/?q=rat", all=1, verdict="exclude", key="k" * 8).text
    lead.decide(kept := lead.next()["id"], "include")
    lead.post("records/", all=2, verdict="exclude", key="k" * 8)
    assert [pk for pk, state in lead.states().items() if state != "exclude"] == [kept]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_a_team_does_the_log_only_grows_and_the_numbers_add_up(lead, second, seed):
    chance = random.Random(seed)
    lead.start(colleagues="second", reviewers_needed=1 + seed % 2)
    Review.objects.update(blind_from=3)
    lead.upload(as_csv(made_up(3)))
    lead.upload(unlabelled(made_up(8)))
    ids, keys, log = list(lead.review.records.values_list("pk", flat=True)), [], []
    for _ in range(60):
        person, record, step = chance.choice([lead, second]), chance.choice(ids), chance.random()
        if step < 0.7:
            keys.append((person, key := f"{chance.getrandbits(64):016x}"))
            verdict = chance.choice(["include", "include", "exclude", "maybe", "missing"])
            more = {"stage": chance.choice([1, 2]), "final": "1" * (step < 0.15), "reason": "Why"}
            person.post("act/", action="decide", key=key, record=record, verdict=verdict, **more)
        elif step < 0.8 and keys:
            person, key = chance.choice(keys)
            person.post("act/", action="undo", undoes=key)
        else:
            person.post(
                "duplicates/",
                record=record,
                other=chance.choice(ids),
                **{"same": 1} if step < 0.88 else {},
            )
        before, log = log, list(Decision.objects.order_by("pk").values())
        assert log[: len(before)] == before
        f = lead.api("/report")["flow"]
        assert f["identified"] == f["duplicates"] + f["unscreened"] + f["screened"] == 11
        assert f["screened"] == f["excluded"] + f["undecided"] + f["sought"]
        assert f["sought"] == f["not_retrieved"] + f["not_assessed"] + f["assessed"]
        assert (
            f["assessed"]
            == sum(f["excluded_by_reason"].values()) + f["undecided_in_full"] + f["included"]
        )
    states = lead.states()
    decisions.settle(lead.review, list(states))
    assert lead.states() == states


def test_a_persons_own_data_has_their_decisions_and_leaves_the_teams_numbers(
    lead, second, admin_user
):
    lead.start(colleagues="second")
    lead.upload(unlabelled(made_up(3)))
    lead.decide(lead.next()["id"], "include", note="mine")
    [own] = json.loads(lead.client.get("/account/download/").getvalue())["reviews"]
    assert (own["decisions"][0]["verdict"], own["remarks"][0]["note"]) == ("include", "mine")
    lead.client.post("/account/delete/", {"username": "lead", "account": 1})
    assert not User.objects.filter(username="lead").exists()
    assert "mine" not in second.exported()
    assert f"Former member {Member.objects.first().pk}: include" in second.exported()
    assert second.post("settings/", title="Ours now").status_code == 302
    second.client.post("/account/delete/", {"username": "second"})
    assert not Review.objects.exists()
