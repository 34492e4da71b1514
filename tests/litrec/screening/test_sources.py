import io
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from corpus.access import COMMAND_LINE
from corpus.curator import Curator
from corpus.models import Corpus, Paper, Stage
from ingest import readers
from ingest import tasks as ingest_tasks
from litrec.screening import earlier, intake, tasks
from litrec.screening.models import Ranking, Source
from tests import samples
from tests.litrec.screening.records import as_csv, made_up, unlabelled

TITLE = "Aspirin after a first myocardial infarction in older people"
PAPER = {
    "title": TITLE,
    "authors": "Placeholder, A",
    "year": 2020,
    "journal": "J Test",
    "volume": 3,
    "pages": "1-9",
}


def ris(*lines):
    return "TY  - JOUR\nTI  - A title\n" + "".join(f"N1  - {each}\n" for each in lines) + "ER  - \n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ris("ASReview_relevant"), ({"": "include"}, "")),
        (ris("A note", "ASReview_irrelevant"), ({"": "exclude"}, "")),
        (ris("ASReview_relevant", "RAYYAN-LABELS: a"), ({"": "include"}, "")),
        ("title,decision,included,Reason for exclusion\nx,,no,Mi\0ce", ({"": "exclude"}, "Mice")),
        (ris("ASReview_not_seen"), ({}, "")),
        (
            ris(
                'RAYYAN-INCLUSION: {"A"=>"Maybe", "B"=>"Excluded"} '
                " | RAYYAN-EXCLUSION-REASONS: wrong drug,old"
            ),
            ({"A": "maybe", "B": "exclude"}, "wrong drug"),
        ),
        ('title,notes\nx,"RAYYAN-INCLUSION: {""A""=>""Included""}"', ({"A": "include"}, "")),
        ("title,label_included,asreview_label\nx,1,", ({}, "")),
        ("Title;Included\nx; Yes ", ({"": "include"}, "")),
        ("title\tdecision\treason\nx\tExcluded\tMice", ({"": "exclude"}, "Mice")),
        ('{"title": "x", "label_included": 0.0}', ({"": "exclude"}, "")),
    ],
)
def test_earlier_decisions_are_read(text, expected):
    [entry] = readers.read(io.BufferedReader(io.BytesIO(text.encode())))
    assert earlier.read(entry.marks)[:2] == expected


def test_duplicates_are_listed_fill_each_other_and_can_be_undone(lead):
    lead.start()
    lead.upload(as_csv([PAPER | {"label": 1}, {"title": "Gulls", "label": "perhaps"}]))
    lead.upload(
        as_csv([PAPER | {"title": TITLE.upper(), "abstract": "Fewer died.", "label": 0}]), "b.csv"
    )
    lead.post(
        "sources/", describe=lead.review.sources.last().pk, name="Embase", searched="2026-03-01"
    )
    assert "Embase was searched on 2026-03-01 (1 record)" in lead.api("/report")["methods"]
    assert "“perhaps” is no decision" in lead.get("sources/").text
    assert not Paper.objects.exists()
    assert sorted(lead.states().values()) == ["conflict", "open"]
    [row] = lead.api("/records?state=conflict")["results"]
    assert (row["title"], row["abstract"]) == (TITLE, "Fewer died.")

    [[(kept, *_), (removed, *_)]] = lead.get("duplicates/").context["pairs"]
    lead.post("duplicates/", record=removed)
    assert [lead.states()[pk] for pk in (kept, removed)] == ["include", "exclude"]
    assert lead.api("/records?q=fewer")["results"][0]["id"] == removed
    lead.post("duplicates/", record=removed, other=kept, same=1)
    assert lead.states()[kept] == "conflict"
    lead.post("sources/", remove=lead.review.sources.first().pk)
    assert lead.states() == {removed: "exclude"}


def test_two_abstracts_with_their_supplements_doi_are_only_doubtful(lead):
    other = {
        "title": TITLE.replace("Aspirin", "Clopidogrel"),
        "authors": "Example, B",
        "pages": "90",
    }
    lead.start()
    lead.upload(as_csv([each | {"doi": "10.5555/s1"} for each in (PAPER, PAPER | other)]))
    assert (len(lead.states()), lead.get("duplicates/").context["doubts"]) == (2, 1)


def test_one_persons_opposite_decisions_on_duplicates_are_a_conflict(lead):
    lead.start()
    lead.upload(unlabelled(made_up(2)))
    one, other = lead.states()
    lead.decide(one, "include")
    lead.decide(other, "exclude")
    lead.post("duplicates/", record=one, other=other, same=1)
    assert list(lead.states().values()) == ["conflict"]
    assert "have been screened" in lead.post("sources/", remove=lead.review.sources.get().pk).text


def test_a_source_is_taken_wholly_or_not_at_all(lead, monkeypatch):
    lead.start()
    broken = lead.upload(samples.xml(*samples.PAPERS)[:-300], "cut.xml")
    assert (broken.status, lead.states()) == ("failed", {})
    assert "Nothing was taken" in lead.get("sources/").text

    def die(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(intake, "conclude", die)
        lead.upload(unlabelled(made_up(5)))
    tasks.sweep()
    assert len(lead.states()) == lead.api("/report")["flow"]["identified"] == 5


def test_a_snapshot_of_the_library_outlasts_its_corpus(filled, lead):
    lead.start(include_words="aspirin", exclude_words="mortal*")
    source = lead.add(kind="library", q="aspirin[ti] OR statins[ti]")
    lead.add(kind="known", ids="103")
    Curator(COMMAND_LINE).delete(Corpus.objects.get())
    ingest_tasks.store()
    assert not filled.papers()
    report = lead.api("/report")
    assert report["flow"]["sources"] == {"Local library": 2, "Known papers (other methods)": 1}
    assert f"“aspirin[ti] OR statins[ti]” on {source.searched} (2 records)" in report["methods"]
    [known] = lead.api("/records?state=include")["results"]
    card = lead.post("act/", mode="one", record=known["id"]).text
    assert re.search(r'class="entity chemical"[^>]*><mark class="pro">Aspirin', card)
    assert '<mark class="against">mortality' in card


def test_uploads_get_entities_and_vectors(lead):
    lead.start()
    lead.upload(as_csv([PAPER, {"title": "Gulls"}]))
    assert not Ranking.objects.get().encoder
    blocked = set[Stage]()
    while ingest_tasks.others_worked(blocked):
        pass
    tasks.sweep()
    assert "MiniLM" in Ranking.objects.get().encoder
    assert (
        "entity chemical"
        in lead.post(
            "act/", mode="one", record=lead.api("/records?q=aspirin")["results"][0]["id"]
        ).text
    )


def test_a_closed_corpus_reaches_nobody_through_a_review(library, lead, second):
    Corpus.objects.create(name="lab", visibility="group", group=lead.user.groups.create(name="lab"))
    library.add(samples.xml(*samples.PAPERS), "lab")
    lead.start(colleagues="second")
    assert "closed to second" in lead.post("sources/", kind="library", corpus="lab").text
    lead.post("settings/", remove=lead.review.members.last().pk)
    lead.add(kind="library", corpus="lab")
    assert "closed to second" in lead.post("settings/", colleagues="second").text
    assert second.get().status_code == 404


def test_a_living_review_follows_pubmed_and_new_records_reopen_it(lead, pubmed):
    lead.start()
    lead.add(kind="pubmed", query="aspirin", is_living=1)
    while record := lead.next():
        lead.decide(record["id"], "include")
    before = lead.api("/report")["flow"]["identified"]
    assert lead.may_stop
    for _ in range(2):
        pubmed.put(900, "Aspirin again")
        Source.objects.exclude(next_due=None).update(next_due=timezone.now() - timedelta(1))
        tasks.sweep()
    assert lead.api("/report")["flow"]["sources"] == {"PubMed": before + 1}
    assert "1 added record needs screening" in lead.api()["stopping"]["sentence"]
    key = lead.bulk("exclude", state="open")
    assert not lead.may_stop
    lead.post("records/", undo=key)
    lead.decide(lead.api("/records?state=open")["results"][0]["id"], "exclude")
    assert lead.may_stop
