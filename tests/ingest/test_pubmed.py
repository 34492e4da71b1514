import json
import random
from datetime import date, timedelta
from time import monotonic

import pytest
from django.utils import timezone

from corpus.access import COMMAND_LINE
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.models import Paper
from ingest import control, follows, runner
from ingest.models import Follow, Import
from ingest.pubmed import eutils, identifiers, records
from ingest.pubmed.orders import Order
from litrec import tasks
from tests.pubmed import LONG_AGO, Entry
from tests.samples import PAPERS, article, deletion, jsonl, xml
from tests.threads import at_once

TODAY = timezone.now().date()
MISHAPS = [
    (429, '{"error": "API rate limit exceeded"}'),
    (200, "<eSearchResult><ERROR>Backend failed</ERROR></eSearchResult>"),
    (200, "<html><body>Busy</body></html>"),
    (200, xml(*PAPERS)[:900]),
    (200, "<eSearchResult><Count>6</Count><IdList/></eSearchResult>"),
]
DOWN = [MISHAPS[1]] * eutils.ATTEMPTS


def order(library, **what):
    blank = Order("main", "", 0, "", False, False, 0)
    return library.finish(blank._replace(**what).submit(Curator(COMMAND_LINE)))


def counts(job):
    return {name: n for name, n in job.report().items() if n and name not in ("read", "problems")}


def pmids(library, corpus="main"):
    return sorted(int(paper.citation.pmid) for paper in library.papers(corpus))


def wake_after(days):
    """As if the machine had slept that long."""
    for follow in Follow.objects.all():
        follow.next_due -= timedelta(days=days)
        follow.covered_until = follow.covered_until and follow.covered_until - timedelta(days=days)
        follow.save()
    Paper.objects.exclude(checked=None).update(checked=TODAY - timedelta(days=days))
    follows.start_due()
    runner.run_all(runner.runnable())
    return Import.objects.latest("pk")


def test_only_the_newest(library, pubmed, settings):
    settings.NCBI_API_KEY = "key"
    job = order(library, query="any", limit=2)
    assert (job.state, job.found_in_pubmed, pmids(library)) == ("done", 6, [105, 106])
    assert pubmed.requests[0][1].items() >= {"sort": "pub_date", "api_key": "key"}.items()


@pytest.mark.parametrize("seed", range(3))
def test_more_hits_than_one_answer_holds_come_in_whole(library, pubmed, monkeypatch, seed):
    monkeypatch.setattr(eutils, "MOST_IDS", 20)
    pubmed.most_ids, chance = 20, random.Random(seed)
    for pmid in chance.sample(range(1000, 40_000_000), 150):
        day = chance.choice([LONG_AGO, date(1950, 1, 1) + timedelta(chance.randrange(25_000))])
        pubmed.put(pmid, f"Paper {pmid}", crdt=day, dp=chance.choice([LONG_AGO, day]))
    pubmed.mishaps = [each for _ in range(30) for each in (None, None, chance.choice(MISHAPS))]
    job = order(library, query="any")
    assert (job.state, counts(job), pmids(library)) == (
        "done",
        {"added": 156},
        sorted(pubmed.entries),
    )


@pytest.mark.parametrize("mishap", [*MISHAPS, (200, xml(PAPERS[0]))], ids=range(6))
def test_passing_failures_are_retried(library, pubmed, mishap):
    pubmed.mishaps = [mishap, None, mishap]
    assert counts(order(library, query="any")) == {"added": 6}


@pytest.mark.parametrize("successes", [0, 1])
def test_a_lasting_failure_is_never_no_results_and_can_be_resumed(library, pubmed, successes):
    pubmed.mishaps = [None] * successes + DOWN
    job = order(library, query="any")
    assert [each["why"] for each in job.failures] == ["PubMed reported an error: Backend failed"]
    job = library.finish(control.act(Curator(COMMAND_LINE), job.pk, "retry"))
    assert (job.state, job.added, job.failures) == ("done", 6, [])


def test_an_unknown_phrase_is_shown(library, pubmed):
    unknown = "<ErrorList><PhraseNotFound>tauu</PhraseNotFound></ErrorList>"
    pubmed.mishaps = [(200, f"<eSearchResult><Count>0</Count><IdList/>{unknown}</eSearchResult>")]
    job = order(library, query="tauu")
    assert (job.state, job.found_in_pubmed) == ("done", 0)
    assert "“tauu”" in job.problems[0]["why"]


def test_the_rate_limit_holds_across_workers(transactional_db, pubmed, monkeypatch):
    monkeypatch.setattr(eutils, "requests_a_second", lambda: 10)
    start = monotonic()
    at_once(eutils.count, ["any"] * 6)
    assert all(time - start >= 0.1 * n for n, time in enumerate(sorted(pubmed.times), 1))


def test_a_pasted_list_names_what_pubmed_lacks(library, pubmed):
    pasted = (
        "PMID\n102.0, https://pubmed.ncbi.nlm.nih.gov/103/;999\ndoi:10.5555/TAU.101 10.5555/Tau"
    )
    job = order(library, ids=pasted)
    assert (pmids(library), job.read, job.rejected) == ([101, 102, 103], 5, 2)
    assert [each["where"] for each in job.problems] == ["PubMed, PMID 999", "PubMed, 10.5555/Tau"]
    assert identifiers.parse("10.5555/a;2-b,10.5555/c.") == ([], ["10.5555/a;2-b", "10.5555/c"])
    with pytest.raises(Refusal, match="“12x” is neither"):
        identifiers.parse("1 12x")


def test_a_follow_catches_up_on_new_revised_retracted_and_deleted_records(library, pubmed):
    order(library, query="any", follow_every_days=1)
    follows.start_due()
    assert Import.objects.count() == 1
    Curator(COMMAND_LINE).remove(library.scope().corpora[0], [library.paper(106).id])
    day = TODAY - timedelta(days=30)
    pubmed.put(200, "New", crdt=day)
    pubmed.put(102, "Revised", lr=day)
    pubmed.put(106, "Removed by a curator", lr=day)
    pubmed.entries[103] = Entry(PAPERS[4].replace(">105<", ">103<").replace("2020", "2026"), lr=day)
    del pubmed.entries[104]
    job = wake_after(40)
    assert counts(job) == {"added": 1, "updated": 2, "duplicates": 1, "deleted": 1}
    assert pmids(library) == [101, 102, 103, 105, 200]
    assert (library.paper(102).citation.title, library.paper(103).citation.retracted) == (
        "Revised",
        True,
    )
    assert Follow.objects.get().covered_until == Paper.objects.get(pmid=101).checked == TODAY
    assert wake_after(1).read == 0


def test_a_failed_follow_leaves_no_gap_and_is_reported(library, pubmed, admin_client, mail_server):
    order(library, query="any", follow_every_days=1)
    pubmed.put(200, "New", crdt=TODAY - timedelta(days=20))
    pubmed.mishaps = [None, *DOWN]
    assert wake_after(30).state == "failed"
    assert "is not being kept current" in admin_client.get("/corpora/").text
    for _ in range(2):
        tasks.report_failed_follows()
    assert [each["To"] for each in mail_server.messages] == ["admin@example.com"]
    assert wake_after(1).added == 1
    assert "is not being kept current" not in admin_client.get("/corpora/").text


def test_papers_from_files_are_checked_by_pmid(library, pubmed, admin_client):
    upload = library.add(jsonl({"pmid": 105, "title": "Microglia"}, {"pmid": 999, "title": "Typo"}))
    assert "Not yet checked" in admin_client.get(library.paper(105).url).text
    job = order(library, refresh=True)
    assert (counts(job), library.paper(105).citation.retracted) == ({"updated": 1}, True)
    assert "the paper is kept" in job.problems[0]["why"]
    assert f"checked in PubMed on {TODAY}" in admin_client.get(library.paper(105).url).text
    library.finish(control.act(Curator(COMMAND_LINE), upload.pk, "undo"))
    assert library.papers() == []


def test_a_pubmed_that_has_forgotten_everything_deletes_nothing(library, pubmed, monkeypatch):
    monkeypatch.setattr(records, "MOST_VANISHED", 3)
    order(library, query="any")
    pubmed.entries.clear()
    assert "the paper is kept" in order(library, refresh=True).problems[0]["why"]
    assert len(library.papers()) == 6


def test_a_paper_that_pubmed_sends_again_comes_back(library, pubmed):
    order(library, query="any")
    entry = pubmed.entries.pop(101)
    assert order(library, refresh=True).problems[0]["where"] == "PubMed, PMID 101"
    pubmed.entries[101] = entry
    assert order(library, ids="101").added == 1


def test_a_check_neither_deletes_nor_rewrites_a_paper_for_a_mistyped_pmid(library, pubmed):
    library.add("PMID- 999\nTI  - Unknown\n\nPMID- 103\nTI  - Migration of river fish\nDP  - 1990")
    assert "has lost it" in order(library, refresh=True).problems[-1]["why"]
    assert [(p.citation.title, p.citation.pmid) for p in library.papers()] == [
        ("Unknown", "999"),
        ("Migration of river fish", None),
    ]


def test_what_the_baseline_brought_too_outlasts_an_undo_and_its_own_undo_ends_it(library, pubmed):
    pubmed.put_file("baseline/pubmed27n0001.xml.gz", *PAPERS)
    jobs = order(library, query="any"), order(library, baseline=True, follow_every_days=1)
    for job, left in zip(jobs, (6, 0), strict=True):
        library.finish(control.act(Curator(COMMAND_LINE), job.pk, "undo"))
        assert len(library.papers()) == left
    assert not Follow.objects.exists()


def test_the_baseline_is_verified_ordered_and_resumed(library, pubmed):
    pubmed.put_file("baseline/pubmed26n0001.xml.gz", article(9, "Last year's"))
    pubmed.put_file("baseline/pubmed27n0001.xml.gz", article(1, "First"), article(2))
    pubmed.put_file("baseline/pubmed27n0002.xml.gz", article(3, "Third"))
    pubmed.put_file("updatefiles/pubmed27n0003.xml.gz", article(1, "Revised"), deletion(2))
    whole = pubmed.files[name := "baseline/pubmed27n0002.xml.gz"]
    pubmed.files[name] = whole[:-9]
    job = order(library, baseline=True)
    assert "does not match its MD5" in job.failures[0]["why"]
    assert library.titles() == ["A title", "First"]

    pubmed.files[name] = whole
    pubmed.requests.clear()
    job = order(library, baseline=True, follow_every_days=1)
    assert (counts(job), library.titles()) == (
        {"added": 1, "updated": 1, "deleted": 1},
        ["Revised", "Third"],
    )
    assert not any("n0001" in path for path, _ in pubmed.requests)
    pubmed.put_file("updatefiles/pubmed27n0004.xml.gz", article(4, "Today's"))
    assert counts(wake_after(1)) == {"added": 1}


def test_a_query_is_counted_before_anything_is_fetched(library, pubmed, admin_client):
    form = {"way": "topic", "topic": "aspirin", "follow": 7}
    assert "1 paper</strong> for this" in admin_client.post("/add/", form).text
    assert (
        "2 papers" in admin_client.post("/add/", form | {"topic": "tau", "counted": "aspirin"}).text
    )
    assert "without its partner" in admin_client.post("/add/", form | {"topic": "a) OR (b"}).text
    assert not Import.objects.exists()
    admin_client.post("/add/", form | {"counted": "aspirin"})
    assert library.finish(Import.objects.get()).added == 1
    assert Follow.objects.get().every_days == 7


def test_the_command(bare_shell, pubmed):
    bare_shell.env |= {"LITREC_EUTILS_URL": pubmed.url, "NCBI_API_KEY": "key"}
    assert json.loads(bare_shell.run("pubmed", "tau", "--count").stdout) == 2
    assert (
        bare_shell.json("pubmed", "tau", "--corpus", "t", "--follow", "--until", "stored")["added"]
        == 2
    )
    assert bare_shell.json("corpus", "show", "t")["follows"][0]["query"] == "tau"
    assert bare_shell.json("corpus", "unfollow", "t") == {"stopped": ["PubMed: tau"]}
    assert "Ask for one of these" in bare_shell.run("pubmed", status=1).stderr
