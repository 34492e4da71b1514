import random

import pytest
from django.contrib.auth.models import Group

from corpus import history
from corpus.access import COMMAND_LINE, visible_to
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.models import Corpus, Paper, Record
from ingest import control, importer, runner, submit
from tests.corpus.test_duplicates import ONE
from tests.samples import PAPERS, article, deletion, jsonl, xml


def everything():
    return Curator(COMMAND_LINE)


def undo(library, job):
    return library.finish(control.act(everything(), job.pk, "undo"))


def closed(name):
    return Corpus.objects.create(
        name=name, visibility="group", group=Group.objects.create(name=name)
    )


def contents(library, name):
    return sorted((p.citation.title, p.citation.abstract) for p in library.papers(name))


@pytest.mark.parametrize("seed", range(6))
def test_undoing_an_import_equals_never_having_made_it(library, seed):
    chance = random.Random(seed)

    def files(offset):
        """The same history for another range of PMIDs."""
        own = random.Random(seed)
        for _ in range(5):
            picks = [(n, own.choice([2020, 2021])) for n in own.sample(range(1, 7), 3)]
            if own.random() < 0.6:
                content = xml(*(article(n + offset, f"{n} of {y}", revised=y) for n, y in picks))
            else:
                content = jsonl(*({"pmid": n + offset, "text": f"About {n}"} for n, _ in picks))
            yield content, own.choice("ab")

    undone = set(chance.sample(range(5), 2))
    for name in ("a", "b", "clean a", "clean b"):
        submit.corpus_named(name)
    jobs = [library.add(*each) for each in files(0)]
    for number in undone:
        assert undo(library, jobs[number]).state == "undone"
    for number, (content, name) in enumerate(files(100)):
        if number not in undone:
            library.add(content, f"clean {name}")
    for name in "ab":
        assert contents(library, name) == contents(library, f"clean {name}")
        assert library.results("", name).total == len(contents(library, name))


def test_undo_restores_deletions_spares_what_was_added_by_hand_and_keeps_ids(library):
    first = library.add(xml(*PAPERS))
    ids = [paper.id for paper in library.papers()]
    undo(library, library.add(xml(deletion(101))))
    assert len(library.papers()) == 6
    everything().add(submit.corpus_named("picked"), ids[:1])
    undo(library, first)
    assert [paper.id for paper in library.papers()] == ids[:1]
    assert library.add(xml(*PAPERS)).added == 6
    assert [paper.id for paper in library.papers()] == ids


def test_an_import_is_cancelled_between_batches_and_retried(library, monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 2)
    job = submit.submit_files([library.file(xml(*PAPERS))], "main")
    runner.run_import(job.pk, lambda _: control.act(everything(), job.pk, "cancel"))
    job.refresh_from_db()
    assert (job.state, job.added) == ("cancelled", 2)
    job = library.finish(control.act(everything(), job.pk, "retry"))
    assert (job.state, job.read, job.added, job.failures) == ("done", 6, 6, [])


def test_a_correction_outlasts_revisions_until_it_is_reverted(library):
    library.add(xml(article(1, "Tpyo", "Wrong text")))
    paper_id = library.paper(1).id
    everything().correct(paper_id, {"title": "Zebra", "abstract": "", "year": 2020})
    library.add(xml(article(1, "Revised", "Wrong still", year=2021, revised=2025)))
    citation = library.paper(1).citation
    assert (citation.text, citation.year, library.search("zebra")) == ("Zebra ", 2021, ["1"])
    assert everything().correct(paper_id, {}, ["title"]).citation.text == "Revised "
    assert "from “Zebra” to “Revised”" in history.seen_by(COMMAND_LINE).first().text


def test_archiving_hides_a_corpus_and_deleting_erases_only_what_is_its_alone(library):
    secret = closed("secret")
    library.add(xml(*PAPERS[:2]), "open")
    library.add(xml(*PAPERS[1:3]), "secret")
    library.add(jsonl({"pmid": 101, "text": "Zebra notes", "keywords": ["zebra"]}), "secret")
    everything().save(secret, is_archived=True)
    assert library.search("zebra") == library.search("aspirin") == []
    with pytest.raises(Refusal, match="is archived"):
        library.add(xml(article(9)), "secret")

    rows = Paper.objects.count()
    everything().delete(secret)
    assert [corpus.name for corpus in visible_to(COMMAND_LINE, archived=True).corpora] == ["open"]
    runner.finish_deletions()
    assert not Record.objects.filter(content__iregex="zebra|aspirin").exists()
    assert (Paper.objects.count(), Corpus.objects.count(), len(library.papers())) == (rows, 1, 2)
    assert history.seen_by(COMMAND_LINE).first().corpus_name == "secret"


@pytest.mark.parametrize(
    "upload",
    [
        xml(article(1, "Forged", revised=2099)),
        xml(deletion(1)),
        "pmid,abstract\n1,Forged",
    ],
    ids=["revision", "deletion", "gap"],
)
def test_an_upload_changes_no_paper_of_a_corpus_that_its_uploader_may_not_edit(
    library, curator, upload
):
    closed("secret")
    library.add(xml(article(1, "Genuine")), "secret")
    assert library.upload(upload, "mine", curator).deleted == 0
    assert contents(library, "secret") == [("Genuine", "")]


def test_a_curator_corrects_no_such_paper_and_moves_no_private_one(library, curator):
    closed("secret")
    library.add(xml(article(1)), "secret")
    library.add(jsonl({"_id": "own", "title": "Private"}), "secret")
    library.upload(xml(article(1)), "mine", curator)
    with pytest.raises(Refusal, match="Ask an admin"):
        Curator(curator).correct(library.paper(1).id, {"title": "Mine"})
    mine, private = Corpus.objects.get(name="mine"), [library.paper("own").id]
    assert Curator(curator).add(mine, private) == {"added": 0, "already_there": 0, "private": 0}
    assert everything().add(mine, private)["private"] == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_mistyped_pmid_joins_nothing(library, order):
    files = [xml(PAPERS[2]), "pmid,title,year\n103,Migration of river fish,1990"][::order]
    jobs = [library.add(content) for content in files * 2]
    assert "PMID 103" in jobs[1].problems[0]["where"]
    assert sorted((p.citation.year, p.citation.pmid) for p in library.papers()) == [
        (1990, None),
        (2005, "103"),
    ]


def test_undo_parts_the_papers_that_the_import_joined(library):
    library.add("pmid,doi,title\n5,,\n,10.5555/a,Migration of river fish")
    before = [(paper.id, paper.citation) for paper in library.papers()]
    bridge = library.add("pmid,doi,title\n5,10.5555/a,Migration of river fish")
    assert len(library.papers()) == 1
    undo(library, bridge)
    assert [(paper.id, paper.citation) for paper in library.papers()] == before


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_private_paper_keeps_its_corrections_and_its_imports(library, is_shared):
    secret = closed("secret")
    jobs = [library.add(xml(article(1)), name) for name in ["secret", "open"][: 1 + is_shared]]
    shared_id = everything().correct(library.paper(1).id, {"retracted": True}).id
    private = library.add("pmid,abstract\n1,Zebra", "secret")
    [paper] = library.papers("secret")
    assert (paper.citation.retracted, paper.id == shared_id) == (True, not is_shared)
    assert everything().add(secret, [shared_id] * is_shared)["added"] == 0
    for job in (private, jobs[0]):
        undo(library, job)
    assert library.papers("secret") == []


def test_a_doubt_in_a_group_corpus_is_merged_without_a_leak(library):
    closed("secret")
    for name in ("open", "secret"):
        library.add(xml(article(1, ONE["title"])), name)
    library.add(jsonl(ONE | {"abstract": "Zebra"}), "secret")
    [doubt] = everything().doubts()
    everything().merge(doubt.first_id, doubt.second_id)
    assert [p.citation.pmid for p in library.papers("secret")] == ["1"]
    assert [contents(library, name)[0][1] for name in ("secret", "open")] == ["Zebra", ""]


def test_a_removed_paper_can_be_put_back_after_its_other_corpus_is_gone(library):
    kept, gone = (library.add(xml(article(1)), name).corpus for name in "ab")
    everything().remove(kept, ids := [library.paper(1).id])
    everything().delete(gone)
    runner.finish_deletions()
    assert everything().add(kept, ids)["added"] == 1
