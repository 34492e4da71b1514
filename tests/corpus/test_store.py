import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus import changes, papers
from corpus.errors import NotFound, Refusal
from corpus.export import export
from corpus.models import Paper, Record
from tests.ingest.test_pubmed_xml import read
from tests.samples import PAPERS, article, deletion, jsonl, with_doi, xml


def counts(job):
    return {name: count for name, count in job.report().items() if count and name != "read"}


@pytest.mark.parametrize(
    "content",
    [
        xml(*PAPERS, article(101, "Second version", version=2), deletion(103)),
        jsonl({"_id": "a", "title": "One"}, {"title": "No id"}, {"doi": "10.5555/a"}),
    ],
    ids=["xml", "jsonl"],
)
def test_importing_twice_changes_nothing(library, content):
    first = library.add(content, until="encoded")
    before = changes.head(), list(Paper.objects.values()), Record.objects.count()
    again = library.add(content, until="encoded")
    assert (again.duplicates, again.read, again.deleted) == (first.read, first.read, 0)
    assert (changes.head(), list(Paper.objects.values()), Record.objects.count()) == before


def test_a_paper_in_two_corpora_is_processed_once(filled):
    before = list(Paper.objects.values())
    assert counts(filled.add(xml(PAPERS[2]), "second")) == {"added": 1}
    assert list(Paper.objects.values()) == before
    assert Record.objects.count() == len(PAPERS)
    assert filled.search("a heart attack", "second") == ["103"]


def test_a_newer_revision_replaces_an_older_one(library):
    library.add(xml(article(1, "Old", "Withdrawn text", revised=2020)), until="encoded")
    paper_id = library.paper(1).id
    assert counts(library.add(xml(article(1, "New", revised=2021)))) == {"updated": 1}
    assert counts(library.add(xml(article(1, "Oldest", revised=2019)))) == {"duplicates": 1}
    paper = library.paper(1)
    assert (paper.id, paper.citation.title, paper.citation.abstract) == (paper_id, "New", "")
    assert paper.annotation is None
    assert library.search("withdrawn") == []


def test_a_revision_with_the_same_text_keeps_its_stages(filled):
    filled.add(xml(PAPERS[2].replace("<Year>2020", "<Year>2024").replace("2005", "2006")))
    assert filled.results("aspirin").notes == []
    assert filled.search("cardiac ischemia", year_from=2006, year_to=2006) == ["103"]


@given(st.permutations([(1, 2020), (1, 2023), (2, 2021), (2, 2022)]), st.integers(1, 10**8))
def test_the_highest_version_wins_in_any_order(library, order, pmid):
    library.add(xml(*(article(pmid, f"{v} {year}", version=v, revised=year) for v, year in order)))
    assert library.paper(pmid).citation.title == "2 2022"


def test_deletion_leaves_a_tombstone(filled):
    paper_id = filled.paper(103).id
    assert counts(filled.add(xml(deletion(103), deletion(555)), name="first.xml")) == {"deleted": 1}
    assert "103" not in filled.search("aspirin myocardial infarction")
    assert Paper.objects.get(pk=paper_id).is_deleted
    again = filled.add(xml(PAPERS[2]))
    assert (again.duplicates, again.problems[0]["why"][:18]) == (1, "PubMed has deleted")
    with pytest.raises(NotFound):
        filled.paper(103)
    assert counts(filled.add(xml(article(103, "Back", revised=2030)))) == {"added": 1}
    assert filled.paper(103).id == paper_id
    assert counts(filled.add(xml(deletion(103)), name="first.xml")) == {}
    assert counts(filled.add(xml(deletion(103)), name="later.xml")) == {"deleted": 1}


def test_deleting_one_version_leaves_the_other(library):
    job = library.add(xml(article(1, "First"), article(1, "Second", version=2), deletion(1, 2)))
    assert (job.deleted, library.paper(1).citation.title) == (0, "First")


def test_a_poorer_record_only_fills_gaps(library):
    library.add(xml(article(1, "From PubMed", "Its abstract")))
    library.add(jsonl({"_id": "mine", "pmid": 1, "title": "Typed", "doi": "10.5555/a"}))
    citation = library.paper("mine").citation
    assert (citation.title, citation.abstract) == ("From PubMed", "Its abstract")
    assert (citation.doi, citation.source_id) == ("10.5555/a", "1")


def test_between_files_the_richest_wins_and_within_one_source_the_newest(library):
    library.add(jsonl({"_id": "a", "pmid": 1, "title": "A full title", "text": "Short"}))
    library.add(jsonl({"_id": "b", "pmid": 1, "title": "A fu", "text": "A longer abstract"}))
    assert library.paper(1).citation.text == "A full title A longer abstract"
    library.add(jsonl({"_id": "a", "pmid": 1, "title": "Corrected"}))
    assert library.paper(1).citation.text == "Corrected A longer abstract"


def test_a_doi_joins_records_unless_their_pmids_differ(library):
    library.add(jsonl({"_id": "a", "doi": "10.5555/SAME", "title": "A title"}))
    job = library.add(xml(*(article(pmid, data=with_doi("10.5555/same")) for pmid in (1, 2))))
    assert counts(job) == {"duplicates": 1, "added": 1}
    assert library.paper("a").citation.pmid == "1"


def test_a_supplements_doi_joins_nothing(library):
    titles = ["Donepezil in older adults", "Sleep loss in mice", "Sleep loss in aged mice"]
    library.add(jsonl(*({"_id": t, "doi": "10.5555/supplement", "title": t} for t in titles)))
    assert [paper.citation.title for paper in library.papers()] == [titles[0], titles[2]]


def test_a_source_id_is_no_pmid_and_makes_no_duplicate(library):
    library.add(xml(article(7)))
    job = library.add(jsonl({"_id": "7", "title": "Other"}, {"_id": "7", "title": "Third"}))
    assert counts(job) == {"added": 2}
    with pytest.raises(Refusal, match="ambiguous: it names 3 papers"):
        papers.resolve(library.scope(), "7")


def exported(library, corpus):
    return "".join(export(library.scope(corpus))).encode()


def test_an_export_holds_all_of_a_pubmed_record(library):
    library.add(xml(*PAPERS))
    assert [e.citation for e in read(exported(library, "main"))[0]] == [
        paper.citation for paper in library.papers()
    ]
    assert counts(library.add(exported(library, "main"))) == {"duplicates": len(PAPERS)}


@given(st.text(), st.text(), st.lists(st.text(), max_size=2), st.none() | st.text())
def test_export_then_import_finds_the_same_paper(library, title, abstract, authors, own_id):
    name = f"corpus {next(library.numbers)}"
    paper = {"title": f"T{title}", "abstract": abstract, "authors": authors, "_id": own_id}
    library.add(jsonl(paper), name)
    lines = exported(library, name)
    assert len(lines.decode().splitlines()) == 1
    assert counts(library.add(lines, name)) == {"duplicates": 1}
