import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.errors import Refusal
from corpus.locks import Busy
from corpus.models import Corpus
from ingest import importer, runner, submit
from ingest.models import Chunk
from tests.samples import PAPERS, article, xml
from tests.threads import held_elsewhere


def finished(job):
    runner.run_import(job.pk)
    job.refresh_from_db()
    return job


def test_records_before_the_damage_are_kept_and_counted(library):
    job = library.add(xml(*PAPERS)[:-200], name="cut.xml")
    assert (job.state, job.read, job.added, len(library.papers())) == ("failed", 5, 5, 5)
    [problem] = job.report()["problems"]
    assert problem["where"].endswith("cut.xml")
    assert problem["why"] == "the file is truncated: it ends inside record 6"


def test_uploads_apply_in_numeric_order_and_leave_nothing_behind(library, monkeypatch):
    monkeypatch.setattr(submit, "CHUNK_BYTES", 100)
    uploads = [
        SimpleUploadedFile("n10.xml.gz", gzip.compress(xml(article(1, "Later")).encode())),
        SimpleUploadedFile("empty.xml", b""),
        SimpleUploadedFile("n9.xml", xml(article(1, "Earlier")).encode()),
    ]
    job = finished(submit.submit_upload(uploads, submit.corpus_named("main"), None))
    assert job.failures == [{"where": "empty.xml", "why": "the file is empty"}]
    assert library.paper(1).citation.title == "Later"
    assert not Chunk.objects.exists()


@pytest.mark.parametrize("batches_done", [1, 2, 3])
def test_an_import_that_is_cut_off_resumes_exactly(library, monkeypatch, batches_done):
    monkeypatch.setattr(importer, "BATCH", 2)
    job = submit.submit_files([library.file(xml(*PAPERS, article("bad")))], "main")

    def cut_off(job):
        if job.read == 2 * batches_done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.run_import(job.pk, cut_off)
    job = finished(job)
    assert (job.read, job.added, job.rejected, len(job.problems)) == (7, 6, 1, 1)


def test_an_import_runs_in_one_place_at_a_time(library):
    job = submit.submit_files([library.file(xml(*PAPERS))], "main")
    with held_elsewhere(f"import-{job.pk}"), pytest.raises(Busy):
        runner.run_import(job.pk)


def test_a_missing_file_creates_nothing(library):
    with pytest.raises(Refusal, match=r"gone\.xml: there is no such file"):
        submit.submit_files([library.file(xml(*PAPERS)), library.folder / "gone.xml"], "main")
    assert not Corpus.objects.exists()
