import csv
import io
import json

import pytest
import rispy
from Bio import Medline
from hypothesis import example, given
from hypothesis import strategies as st

from corpus.export import FORMATS, export
from corpus.papers import FullPaper
from ingest.readers.jsonl import citation_of
from tests.ingest.test_pubmed_xml import only
from tests.samples import PAPERS, TAU, jsonl, xml

AWKWARD = [*"{}\\%&$#_~^@\"';,|=-<>\n", "<i>", "&amp;", " and ", "ER  - ", "PMID- 1", "NA", "--"]
texts = st.lists(st.text(max_size=4) | st.sampled_from([*AWKWARD, " ", "word " * 30])).map("".join)
names = st.from_regex(r"[A-ZÖ][a-zé']{1,6}( [a-z]{2})?(, [A-Z][a-z.]{0,4}(, Jr)?)?", fullmatch=True)
given_papers = st.fixed_dictionaries(
    {
        "title": texts.map("{}.".format),
        "abstract": texts,
        "journal": texts,
        "authors": st.lists(names | st.just("Food and Drug Study Group"), max_size=3),
        "year": st.none() | st.integers(1800, 2030),
        "pmid": st.none() | st.integers(1, 10**8),
        "doi": st.none() | st.from_regex(r"10\.5555/[a-z0-9_();<>#%-]{1,9}", fullmatch=True),
        "_id": st.none() | st.from_regex(r"[A-Za-z0-9:_-]{1,9}", fullmatch=True),
        "pages": st.sampled_from(["", "e12", "12-9", "S3-S3", "1-4; discussion 5"]),
        "retracted": st.booleans(),
    }
)
KEPT = "title abstract journal authors year pmid doi source_id pages retracted".split()


@pytest.mark.parametrize("name", FORMATS)
@given(given_papers)
@example({"title": "=1+1", "abstract": "@article{x,\n\nTY  - a < b &lt; <b>c</b>", "_id": "-1"})
def test_export_then_import_gives_the_same_paper(name, fields):
    before, _ = citation_of(json.loads(json.dumps(fields)))
    after = only(FORMATS[name].head + FORMATS[name].write(FullPaper(1, before, None, [])))
    assert [getattr(after, each) for each in KEPT] == [getattr(before, each) for each in KEPT]


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_adds_no_paper_to_its_corpus(library, name):
    library.add(xml(*PAPERS))
    before = [paper.citation.text for paper in library.papers()]
    job = library.add("".join(export(library.scope(), name)))
    assert (job.read, job.added, job.problems) == (len(PAPERS), 0, [])
    assert [paper.citation.text for paper in library.papers()] == before


def test_other_programs_read_it(library):
    library.add(xml(*PAPERS))
    abstract = library.paper(101).citation.abstract.split()
    first, *_ = entries = rispy.loads("".join(export(library.scope(), "ris")))
    assert (len(entries), first["title"], first["abstract"].split()) == (6, TAU, abstract)
    first, *_ = records = list(Medline.parse(io.StringIO("".join(export(library.scope(), "nbib")))))
    assert (len(records), first["TI"], first["AB"].split()) == (6, TAU, abstract)


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@SUM(1)"])
def test_a_formula_stays_text_in_a_spreadsheet(library, admin_client, title):
    library.add(jsonl({"title": title}))
    response = admin_client.get("/export/?format=csv")
    assert response["Content-Disposition"].endswith('"main.csv"')
    [row] = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert row["title"] == f"'{title}"
