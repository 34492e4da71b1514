import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.readers import Rejected
from ingest.readers.jsonl import FIELDS
from tests.ingest.test_pubmed_xml import only, read
from tests.samples import jsonl


def test_beir():
    citation = only(jsonl({"_id": "4983", "title": "T", "text": "A", "metadata": {}}))
    assert (citation.source_id, citation.title, citation.abstract) == ("4983", "T", "A")
    assert citation.pmid is None


@pytest.mark.parametrize(
    "line",
    [
        '{"ID": 7, "PMID": 123.0, "DOI": "https://doi.org/10.5555/a", "Title": " T ", '
        '"Year": "2020"}',
        '{"id": "7", "pmid": "PMID: 123", "doi": "doi:10.5555/a", "title": "T", "year": 2020.0},',
        '{"_id": "7", "pmid": "123", "doi": "10.5555/a", "title": "T", "year": "2020-03-01", '
        '"abstract": NaN, "authors": null}\r\n\r\n',
    ],
)
def test_as_people_write_it(line):
    clean = {"source_id": "7", "pmid": "123", "doi": "10.5555/a", "title": "T", "year": 2020}
    assert only(line) == only(jsonl(clean))


def test_lists_may_be_joined_by_semicolons():
    assert only(jsonl({"title": "T", "authors": "One, A; Two, B"})).authors == ["One, A", "Two, B"]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ('{"title": broken}', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"_id": "x"}', "no title, abstract, PMID or DOI"),
        ('{"title": {"a": 1}}', "“title” is not text"),
        ('{"title": "\\ud800"}', "not valid UTF-8"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_rejected_with_its_number(line, why):
    (_, rejected, last), failure = read(f'{{"title": "1"}}\n{line}\n{{"title": "3"}}')
    assert (rejected.where, last.citation.title, failure) == ("line 2", "3", None)
    assert why in rejected.why


def test_a_bad_optional_field_is_dropped_and_reported(library):
    job = library.add(jsonl({"title": "T", "pmid": "1.2E+07", "year": "in press", "headings": 3}))
    assert (job.added, job.rejected) == (1, 0)
    assert [problem["why"].split(";")[0] for problem in job.problems] == [
        "“1.2E+07” is not a valid pmid",
        "“in press” is not a valid year",
        "“headings” has the wrong form",
    ]


def test_a_date_gives_the_year_and_an_author_may_be_an_object():
    citation = only(jsonl({"title": "T", "date": "2020-03-01", "authors": [{"name": "One, A"}]}))
    assert (citation.year, citation.authors) == (2020, ["One, A"])


def test_a_cut_file_keeps_its_whole_lines():
    [entry], failure = read('{"title": "1"}\n{"title": "2')
    assert entry.citation.title == "1"
    assert failure == "the file is truncated: it ends inside line 2"


@pytest.mark.parametrize("value", [[{"title": "T"}], {"title": "T"}])
def test_plain_json_is_named(value):
    assert "one JSON object a line" in read(json.dumps(value, indent=2))[1]


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from([*FIELDS, "_id", "text"]), anything, max_size=3))
def test_any_object_is_stored_or_rejected(library, fields):
    job = library.add(jsonl({"title": "T"} | fields))
    assert job.read == 1
    [entry, *_], _ = read(jsonl({"title": "T"} | fields))
    assert job.rejected == isinstance(entry, Rejected)
