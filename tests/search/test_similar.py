import pytest
from django.contrib.auth.models import Group

from corpus.models import Corpus
from search import index
from search.filters import Filters
from search.similar.finder import Similar
from tests.samples import PAPERS, article, jsonl, xml


def references(*pmids):
    cited = '<Reference><ArticleIdList><ArticleId IdType="pubmed">{}</ArticleId></ArticleIdList>'
    listed = "".join(f"{cited.format(each)}</Reference>" for each in pmids)
    return f"<ReferenceList>{listed}</ReferenceList>"


def similar(library, *typed, text="", **filters):
    finder = Similar(index.catch_up(), Filters(library.scope(), **filters))
    return finder.to([library.paper(each) for each in typed], 10, text)


def pmids(hits):
    return [int(hit.paper.citation.pmid) for hit in hits]


@pytest.mark.parametrize("until", [None, "encoded"])
def test_like_one_paper_several_or_a_text(library, until):
    library.add(xml(*PAPERS), until=until)
    hits = similar(library, 101)
    assert pmids(hits)[0] == 102
    assert 101 not in pmids(hits)
    assert ("memory decline" if until else "Flortaucipir") in hits[0].shared_terms
    assert 102 not in pmids(similar(library, 101, year_from=2019))
    assert not {101, 102} & {*pmids(similar(library, 101, 102))}
    assert pmids(similar(library, text="Mortality after infarction, with aspirin."))[0] == 103


@pytest.mark.parametrize(
    "tie", [{"mesh": ["Aspirin"]}, {"references": ["900", "901"]}, {"references": ["1"]}]
)
def test_headings_and_citations_decide_between_equal_texts(library, tie):
    given = {"pmid": 1, "title": "Aspirin trial", "mesh": ["Aspirin"], "references": ["900", "901"]}
    others = [{"pmid": 2, "title": "Aspirin notes"}, {"pmid": 3, "title": "Aspirin notes"} | tie]
    library.add(jsonl(given, *others))
    assert pmids(similar(library, 1)) == [3, 2]


def test_a_paper_lists_its_citations_within_what_may_be_seen(library, client, researcher):
    Corpus.objects.create(name="closed", visibility="group", group=Group.objects.create(name="g"))
    library.add(xml(article(1, "First"), article(2, "Second", data=references(1, 3, 900))))
    library.add(xml(article(3, "Closed", data=references(1))), "closed")
    client.force_login(researcher)
    first, second = (library.paper(pmid).url for pmid in (1, 2))
    assert "1 in the library, of 3" in client.get(second).text
    for page in (first, f"{first}cited-by/", f"{second}cites/"):
        text = client.get(page).text
        assert ("First" in text, "Second" in text, "Closed" in text) == (True, True, False)
    cited = client.get(f"/api/v1{first}citations", {"way": "cited-by"}).json()
    assert (cited["total"], cited["results"][0]["pmid"]) == (1, "2")


def test_the_page_takes_ids_and_an_abstract(filled, client, researcher):
    client.force_login(researcher)
    rows = client.post("/similar/", {"ids": "PMID: 101", "text": "tau imaging"}).context["rows"]
    assert rows[0]["paper"].citation.pmid == "102"
    assert "No paper has" in client.get("/similar/?ids=101,999").text
    assert "limit of 20,000" in client.post("/similar/", {"text": "a" * 20_001}).text
