"""One made-up pair of papers, as each database and program writes it."""

import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.citation import Heading, Notice
from ingest.readers import Rejected, Unread, names, text
from tests.ingest.test_pubmed_xml import only, read

TITLE, ABSTRACT = "Größe of plaques – a café study", "Load fell by 5% (p < 0.05) & stayed low."
EXPECTED = [
    (TITLE, ABSTRACT, ["Tester, A.", "van Sample, B.C."], 2021, "10.5555/a_1", "1234567"),
    ("Second", "", [], None, None, None),
]
RIS = f"""1.
TY  - JOUR
DB  - Embase
T1  - {TITLE}
A1  - Tester, A.
A1  - van Sample, B.C.
A2  - Editor, C.
N2  - Load fell by 5% (p &lt; 0.05)
&amp; stayed <i>low</i>.
Y1  - 2021//
DO  - https://dx.doi.org/10.5555/a_1     LK  - a link
C5  - 1234567
AN  - 99
ER  -

Link to the full text
TY  - JOUR
TI  - Second
AB  -
AN  - 7654321
"""
MEDLINE = f"""
PMID- 1234567
DP  - 2021 Feb-Mar
TI  - {TITLE}
LID - S1(2)3 [pii]
LID - 10.5555/a_1 [doi]
AB  - Load fell by 5% (p < 0.05)
      & stayed low.
FAU - Tester, A.
AU  - Tester A
FAU - van Sample, B.C.
AU  - van Sample BC

PMID-
TI  - Second
"""
BIBTEX = r"""% A comment
@string{j = "J Test"}
@Article{same,
  Title = {Gr{\"o}{\ss}e of {plaques} \textendash{} a caf\'e study},
  author = "Tester, A. and B.C. van Sample and others",
  abstract = {Load fell by 5% (p $<$ 0.05)
     \& stayed \emph{low}.},
  journal = j, year = 2021, doi = {10.5555/a\_1}, pmid = {1234567}
}
@misc{same, title = {Second}}
"""
ENDNOTE = f"""<?xml version="1.0" encoding="UTF-8"?><xml><records><record>
<contributors><authors><author><style>Tester, A.</style></author><author>van Sample, B.C.</author>
</authors><secondary-authors><author>Editor, C.</author></secondary-authors></contributors>
<titles><title><style>{TITLE[:5]}</style><style face="italic">{TITLE[5:]}</style></title></titles>
<dates><year>2021</year></dates><accession-num>1234567</accession-num>
<abstract>Load fell by 5% (p &lt; 0.05) &amp; stayed low.</abstract>
<electronic-resource-num>10.5555/a_1</electronic-resource-num>
<remote-database-provider>NLM</remote-database-provider></record>
<record><titles><title>Second</title></titles><accession-num>7</accession-num></record>
</records></xml>"""
ROWS = [
    ["Title", "Abstract", "Authors", "Year", "DOI", "PMID"],
    [TITLE, ABSTRACT, "Tester A., van Sample B.C.", 2021, "10.5555/a_1", 1234567],
    ["Second", "", "", "", "", ""],
]


def table(rows=ROWS, delimiter=","):
    return "".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def essentials(content):
    entries, failure = read(content)
    assert failure is None
    found = [entry.citation for entry in entries]
    return [(c.title, c.abstract, c.authors, c.year, c.doi, c.pmid) for c in found]


TEXTS = {"ris": RIS, "nbib": MEDLINE, "bib": BIBTEX, "endnote": ENDNOTE, "csv": table()}
SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old-mac": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"a/b.txt": text, "__MACOSX/._b.txt": "x", "a/": ""}),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", TEXTS)
def test_every_format_however_it_is_saved(kind, saved):
    assert essentials(SAVED[saved](TEXTS[kind])) == EXPECTED


OTHER_HEADER = [
    "ARTICLE TITLE",
    " abstract_note",
    "Author(s)",
    "Publication Year",
    "doi",
    "PubMed ID",
]
AS_FLOATS = [*ROWS[1][:3], "2021.0", "doi:10.5555/a_1", "1234567.0"]
UNTIDY = [["Title"], ["My search", "of today"], [], OTHER_HEADER, ["", ""], AS_FLOATS, ROWS[2]]


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + table(UNTIDY, ";"),
        table(UNTIDY, "\t").replace('"', ""),
        table(delimiter=", "),
        table(ROWS[:2]) + table([ROWS[0], ["Second", "NA", "NA", "NA", "n/a", "NaN"]]),
        workbook([["Notes"]], UNTIDY),
        zipped({"a.xlsx": workbook(ROWS[:2], ROWS[::2])}),
    ],
    ids=["semicolons", "tabs", "spaces", "joined", "xlsx", "zipped-sheets"],
)
def test_tables_as_people_make_them(content):
    assert essentials(content) == EXPECTED


def test_a_late_windows_character_is_read_rightly():
    content = f"title\n{'Plain title' * 9}\n" * 4000 + "Café\n"
    assert essentials(content.encode("cp1252"))[-1][0] == "Café"


@pytest.mark.parametrize(
    ("content", "where", "why"),
    [
        ('title,year\nOne,1999\n"Open,2000\n"Three",2001', "line 3", "quotation mark"),
        ("title,year\nOne,1999\nTwo, or so,2000\nThree,2001", "line 3", "3 cells"),
        ("TY  - J\nTI  - One\nTY  - J\nPY  - 2000\nTY  - J\nTI  - Three", "line 3", "no title"),
        ("PMID- 1\nTI  - One\nPMID- x\nPMID- 3\nTI  - Three", "line 3", "not a valid PMID"),
        ("@a{1,title={One}}\n@a{2,title={\n@a{3,title={Three}}", "line 2", "damaged"),
        (
            "<xml><records><record><title>One</title></record><record><a></record>"
            "<record><title>Three</title></record></records></xml>",
            "record 2",
            "damaged",
        ),
    ],
    ids=range(6),
)
def test_one_damaged_record_costs_no_other(content, where, why):
    (first, rejected, last), failure = read(content)
    assert (first.citation.title, last.citation.title, failure) == ("One", "Three", None)
    assert (type(rejected), rejected.where) == (Rejected, where)
    assert why in rejected.why


def test_quotes_in_a_table_without_quoting():
    assert only('TI\tPY\n"Brain fog" in adults\t2020').title == '"Brain fog" in adults'


def test_scopus_braces_are_chemistry():
    entry = (
        "@ARTICLE{A2021,\ntitle={2-{[4-Oxo]amino}acid at 10<sup>6</sup>},\nabstract={Of {one},\n"
    )
    citation = only(entry + "source={Scopus},\n}")
    assert (citation.title, citation.abstract) == ("2-{[4-Oxo]amino}acid at 10⁶", "Of {one")


@pytest.mark.parametrize("typed", ["1.234.567", "1,234,567", "1234567,0", "１２３４５６７"])
def test_a_pmid_as_a_spreadsheet_shows_it(typed):
    assert only(f"title;pmid\nOne;{typed}").pmid == "1234567"


def test_ris_that_went_through_a_word_processor():
    assert only("TY  - JOUR\nTI\xa0 - One\nAB  – Two").text == "One Two"


def test_a_number_that_excel_has_rounded_is_no_pmid():
    (kept, remark), _ = read("title,pmid\nOne,3.87731E+07")
    assert kept.citation.pmid is None
    assert "is not a valid PMID" in remark.why


def test_medline_keeps_headings_groups_and_retractions():
    citation = only(
        "PMID- 1\nAU  - Tester AB\nCN  - Test Group\nMH  - Brain/*pathology/surgery\n"
        "RIN - J Test. 2020. PMID:\n      99\nAB  - AIM: One.\nAB  - Two."
    )
    assert (citation.short_authors, citation.retracted) == (["Tester AB", "Test Group"], True)
    assert citation.headings == [
        Heading("Brain", "", True, ["pathology", "surgery"], ["pathology"])
    ]
    assert citation.notices == [Notice("RetractionIn", "J Test. 2020.", "99")]
    assert (citation.abstract, citation.sections[0].label) == ("AIM: One.\nTwo.", "AIM")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Tester AB, O'Sample C.", ["Tester, AB", "O'Sample, C"]),
        ("Tester, A., Sample, B.", ["Tester, A.", "Sample, B."]),
        ("Tester, Ann B.", ["Tester, Ann B."]),
        ("Ann B. Tester|Bo van der Sample", ["Tester, Ann B.", "van der Sample, Bo"]),
        ("Tester, Ann (12345678); Sample B Jr;", ["Tester, Ann", "Sample, B, Jr"]),
        ("Tester,A. and Test Study Group", ["Tester, A.", "Test Study Group"]),
    ],
)
def test_authors_in_a_cell(cell, expected):
    assert [names.family_first(each.strip()) for each in names.split_authors(cell)] == expected


def test_an_archive_is_read_in_order_and_names_what_it_cannot_read(library):
    members = {"10.csv": "title\nLater", "9.csv": "title\nEarlier", "notes.pdf": "%PDF"}
    (first, second, unread), _ = read(zipped(members))
    assert (first.citation.title, second.citation.title) == ("Earlier", "Later")
    assert (type(unread), unread.where) == (Unread, "notes.pdf")
    job = library.add(zipped(members | {"z.zip": zipped(members)}), name="all.zip")
    assert [each["where"].rpartition("/")[2] for each in job.failures] == [
        "all.zip, notes.pdf",
        "all.zip, z.zip",
    ]
    assert job.added == 2


def test_limits(monkeypatch):
    monkeypatch.setattr(text, "MOST_WHOLE_BYTES", 1000)
    assert "export it in parts" in read(RIS * 9)[1]
    assert "export it in parts" in read(workbook(ROWS))[1]
    monkeypatch.setattr(text, "MOST_UNPACKED_BYTES", 1000)
    for content in (zipped({"a": " " * 2000}), gzip.compress(b"<PubmedArticleSet>" + b" " * 2000)):
        assert read(content) == ([], text.TOO_LARGE_UNPACKED)


def test_a_cut_gzip_file_gives_no_half_record():
    many = "".join(f"TY  - JOUR\nTI  - Paper {n}\nAB  - Its end\nER  - \n" for n in range(3000))
    entries, failure = read(gzip.compress(many.encode())[:-900])
    assert "truncated" in failure
    assert {entry.citation.abstract for entry in entries} == {"Its end"}


SAMPLES = [*map(str.encode, TEXTS.values()), workbook(ROWS), zipped(TEXTS)]


@pytest.mark.parametrize("content", SAMPLES, ids=[*TEXTS, "xlsx", "zip"])
@given(st.data(), st.integers(0, 40), st.binary(max_size=8))
def test_damage_is_reported_and_never_crashes(content, data, removed, inserted):
    place = data.draw(st.integers(0, len(content)))
    entries, failure = read(content[:place] + inserted + content[place + removed :])
    assert entries or failure
