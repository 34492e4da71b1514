"""What a closed corpus's own files say stays in that corpus."""

import pytest
from django.contrib.auth.models import Group

from corpus import papers
from corpus.export import export
from corpus.models import Corpus, Paper
from tests.samples import PAPERS, article, deletion, jsonl, xml

OPEN = xml(article(1, "A known paper"))
PRIVATE = jsonl({"_id": "zebra-7", "pmid": 1, "text": "Zebra notes", "keywords": ["zebra"]})


@pytest.fixture(autouse=True)
def closed(db):
    Corpus.objects.create(name="closed", visibility="group", group=Group.objects.create(name="g"))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "public", [OPEN, jsonl({"pmid": 1, "title": "A known paper"})], ids=["xml", "jsonl"]
)
def test_private_text_never_reaches_an_open_corpus(library, order, public):
    for _ in range(2):
        jobs = [library.add(*each) for each in [(public, "open"), (PRIVATE, "closed")][::order]]
    assert [job.duplicates for job in jobs] == [1, 1]
    assert b"zebra" not in "".join(export(library.scope("open"))).encode().lower()
    assert library.search("zebra", "open") == []
    assert papers.identified_by(library.scope("open"), "zebra-7") == set()
    assert len(library.search("zebra", "closed")) == 1


def test_a_private_copy_takes_the_papers_place_and_follows_pubmed(library):
    library.add(OPEN, "open")
    library.add(OPEN, "closed")
    assert library.add(PRIVATE, "closed").updated == 1
    library.add(xml(PAPERS[4].replace(">105<", ">1<").replace("2020", "2024")), "open")
    [copy] = library.papers("closed")
    assert (copy.citation.retracted, copy.citation.keywords) == (True, ["zebra"])
    assert library.search("microglia", "closed") == ["1"]
    assert library.add(xml(deletion(1)), "open").deleted == 1
    assert library.papers() == []


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("content", [OPEN, PRIVATE], ids=["xml", "jsonl"])
def test_the_same_record_in_both_is_one_paper(library, order, content):
    assert [library.add(content, name).added for name in ["open", "closed"][::order]] == [1, 1]
    assert Paper.objects.count() == 1


def test_an_export_of_library_papers_shares_them(library):
    library.add(xml(*PAPERS), "open")
    library.add("".join(export(library.scope("open"))).encode(), "closed")
    assert Paper.objects.count() == len(library.papers("closed")) == len(PAPERS)
