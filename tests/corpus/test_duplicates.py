import random

import pytest

from corpus import papers
from corpus.access import COMMAND_LINE
from corpus.citation import Citation
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.likeness import Features, Verdict, compare
from corpus.models import Paper, Record
from tests.samples import article, jsonl, with_doi, xml

TITLE = "Sleep loss and plaque growth in older men"
ONE = {
    "title": TITLE,
    "authors": ["Tester, Ann B", "van Sample, C"],
    "journal": "Journal of Test Data",
    "year": 2020,
    "volume": "12",
    "pages": "345-352",
}
IN_DOUBT = ONE | {"pages": "e100"}
SAME, DOUBTFUL, DISTINCT = Verdict.SAME, Verdict.DOUBTFUL, Verdict.DISTINCT


@pytest.mark.parametrize(
    ("both", "other", "verdict"),
    [
        ({}, {"title": f"{TITLE.upper()}. [Review] [81 refs]", "pages": "345-52"}, SAME),
        ({}, {"title": f"[{TITLE}]. [German]", "journal": "J. Test Data", "year": 2019}, SAME),
        (
            {},
            {"title": f"{TITLE}.[Erratum appears in J Test 2021]", "authors": ["Tester A.B."]},
            SAME,
        ),
        ({}, {"title": f"{TITLE}: a cohort study"}, SAME),
        ({}, {"volume": "", "pages": ""}, SAME),
        ({}, {"authors": []}, SAME),
        ({}, {"pages": "e100"}, DOUBTFUL),
        ({"pages": "S12"}, {"title": TITLE.replace("men", "women")}, DOUBTFUL),
        ({"pages": "S12", "title": f"{TITLE}: 1 year"}, {"title": f"{TITLE}: 2 year"}, DOUBTFUL),
        ({"doi": "10.5555/a"}, {"doi": "10.5555/b"}, DOUBTFUL),
        ({"pmid": "1"}, {"pmid": "2"}, DISTINCT),
        ({}, {"title": f"Erratum: {TITLE}"}, DISTINCT),
        ({}, {"title": f"Author Correction: {TITLE}"}, DISTINCT),
        ({}, {"title": f"{TITLE} (vol 12, pg 345, 2020)"}, DISTINCT),
        ({}, {"title": f"{TITLE} - Reply"}, DISTINCT),
        ({}, {"title": f"{TITLE} [authors' reply]"}, DISTINCT),
        ({"title": f"{TITLE}. Part I"}, {"title": f"{TITLE}. Part II"}, DISTINCT),
        ({"title": f"{TITLE}. Part I"}, {"title": f"{TITLE}. Part 1"}, SAME),
        ({}, {"journal": "Meeting Abstracts", "volume": "3", "pages": "S1"}, DISTINCT),
        ({"title": "Editorial", "volume": "", "pages": ""}, {"issue": "2"}, DISTINCT),
        ({"authors": [], "journal": "", "volume": "", "pages": ""}, {"source_id": "b"}, DOUBTFUL),
    ],
    ids=str,
)
def test_verdicts(both, other, verdict):
    pair = Features(Citation(**ONE | both)), Features(Citation(**ONE | both | other))
    assert compare(*pair) == compare(*pair[::-1]) == verdict


def ris(database, *lines):
    usual = [f"TI  - {TITLE}", "AU  - Tester, A.B.", "PY  - 2020", "VL  - 12", "SP  - 345"]
    return "\n".join(["TY  - JOUR", f"DB  - {database}", *usual, *lines, "ER  - \n"])


@pytest.mark.parametrize("seed", range(4))
def test_three_databases_give_one_paper_in_any_order(library, seed):
    files = [
        ris("Embase", "AB  - The full abstract.", "KW  - sleep"),
        ris("Scopus", "AB  - The full", "DO  - 10.5555/a"),
        xml(article(1, TITLE, data=with_doi("10.5555/A"))),
        "pmid\n1",
    ]
    random.Random(seed).shuffle(files)
    for content in files * 2:
        library.add(content)
    [paper] = library.papers()
    assert set(paper.sources) == {"Embase", "Scopus", "PubMed", "CSV file"}
    assert (paper.citation.abstract, paper.citation.pmid) == ("The full abstract.", "1")


def test_a_letter_and_its_reply_stay_two_despite_their_doi(library):
    library.add(
        jsonl(*(ONE | {"title": t, "doi": "10.5555/a"} for t in (TITLE, f"{TITLE}: reply")))
    )
    assert len(library.papers()) == 2


def test_a_doubt_is_queued_merged_and_undone(library, admin_client):
    first = library.add(jsonl(ONE | {"_id": "a"}), "one")
    library.add(second := jsonl(IN_DOUBT | {"_id": "b", "abstract": "Zebra"}), "two")
    older, newer = library.paper("a").id, library.paper("b").id
    queue = f"/corpora/{first.corpus_id}/duplicates/"
    [(doubt, _, _)] = admin_client.get(queue).context["pairs"]
    admin_client.post(queue, {"doubt": doubt.pk, "merge": ""})
    assert library.search("zebra", "one") == library.search("zebra", "two") == ["a"]
    assert admin_client.get(f"/papers/{newer}/").url == f"/papers/{older}/"
    assert "Undo the merge" in admin_client.get(f"/corpora/{first.corpus_id}/merged/").text

    admin_client.post(f"/papers/{older}/records/{Record.objects.get(source_id='b').pk}/separate/")
    library.add(second, "two")
    assert [[paper.id for paper in library.papers(name)] for name in ("one", "two")] == [
        [older],
        [newer],
    ]
    assert (library.search("zebra", "one"), admin_client.get(queue).context["pairs"]) == ([], [])


def test_an_automatic_merge_can_be_undone_for_good(library):
    content = jsonl(ONE | {"_id": "a"}, ONE | {"_id": "b", "pmid": 7})
    assert library.add(content).duplicates == 1
    curator, record = Curator(COMMAND_LINE), Record.objects.get(source_id="b")
    curator.separate(record.paper_id, record.pk)
    library.add(content)
    library.add(jsonl(ONE | {"_id": "c"}))
    assert [paper.citation.pmid for paper in library.papers()] == [None, "7"]
    assert not curator.doubts().exists()


def test_pmids_are_never_merged_nor_parted(library):
    library.add(xml(article(1), article(2)))
    library.add(jsonl({"pmid": 1, "title": "A title", "_id": "x"}))
    curator, record = Curator(COMMAND_LINE), Record.objects.get(source_id="x")
    with pytest.raises(Refusal, match="PMID of its own"):
        curator.merge(*Paper.objects.values_list("pk", flat=True))
    with pytest.raises(Refusal, match="same PMID"):
        curator.separate(record.paper_id, record.pk)
    assert len(papers.records_of(record.paper_id)) == 2
