import gzip
import io
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.citation import Heading, Section
from ingest import readers
from ingest.readers import pubmed_xml
from tests.samples import HEAD, PAPERS, article, deletion, with_doi, xml


def read(content):
    """The entries, and why reading stopped early if it did."""
    content = content if isinstance(content, bytes) else content.encode()
    entries = []
    try:
        for entry in readers.read(io.BufferedReader(io.BytesIO(content))):
            entries.append(entry)
    except readers.BadFile as error:
        return entries, str(error)
    return entries, None


def only(content):
    [entry], failure = read(content)
    assert failure is None
    return entry.citation


def titled(markup):
    return only(xml(article(1, "TITLE").replace("TITLE", markup))).title


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<i>APOE</i> and CO<sub>2</sub>, Ca<sup>2+</sup>", "APOE and CO2, Ca2+"),
        ("5 x 10<sup>6</sup> cells, P = 10<sup>-8</sup>", "5 x 10⁶ cells, P = 10⁻⁸"),
        ("A&#x3b2; &amp; tau\n   <b>nested <i>deep</i></b> end", "Aβ & tau nested deep end"),
        (
            "Fit <mml:math>\n <mml:msup>\n <mml:mi>R</mml:mi>\n <mml:mn>2</mml:mn>\n </mml:msup>"
            "<mml:annotation>R^2</mml:annotation></mml:math> here",
            "Fit R2 here",
        ),
        ("before<!-- note -->after", "beforeafter"),
    ],
)
def test_inline_markup_becomes_text(markup, text):
    assert titled(markup) == text


def test_labelled_abstract():
    citation = only(xml(PAPERS[0]))
    first, second = citation.abstract.split("\n")
    assert first == "BACKGROUND: Alzheimer's disease (AD) begins years before symptoms."
    assert second.startswith("RESULTS: Flortaucipir")
    assert citation.sections == [Section("BACKGROUND", 0), Section("RESULTS", len(first) + 1)]


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("<Year>2019</Year><Month>Mar</Month><Day>5</Day>", "2019-03-05"),
        ("<Year>2019</Year><Season>Spring</Season>", "2019"),
        ("<MedlineDate>1998 Dec-1999 Jan</MedlineDate>", "1998-12"),
        ("<MedlineDate>Winter 2017</MedlineDate>", "2017"),
        ("<MedlineDate>unknown</MedlineDate>", ""),
    ],
)
def test_dates(date, expected):
    citation = only(xml(article(1, year=1900).replace("<Year>1900</Year>", date)))
    assert (citation.date, citation.year) == (expected, int(expected[:4]) if expected else None)


def test_authors():
    authors = """<AuthorList>
    <Author><LastName>de Test</LastName><ForeName>Ab-Cd E</ForeName><Suffix>Jr</Suffix>
      <AffiliationInfo><Affiliation>Test Institute</Affiliation></AffiliationInfo></Author>
    <Author ValidYN="N"><LastName>Misspelt</LastName></Author>
    <Author><CollectiveName>Sciences, Engineering, and Tests Group</CollectiveName></Author>
    </AuthorList>"""
    citation = only(xml(article(1, inside=authors)))
    assert citation.authors == ["de Test, Ab-Cd E, Jr", "Sciences, Engineering, and Tests Group"]
    assert citation.short_authors == ["de Test ACE Jr", "Sciences, Engineering, and Tests Group"]
    assert citation.affiliations == ["Test Institute"]


def test_cited_papers_lend_no_identifiers():
    cited = f"""<ReferenceList><Reference>{with_doi("10.5555/cited")}</Reference><Reference>
    <ArticleIdList><ArticleId IdType="pubmed">77</ArticleId></ArticleIdList></Reference>
    </ReferenceList>"""
    without = only(xml(article(1, data=cited)))
    assert (without.pmid, without.doi, without.references) == ("1", None, ["77"])
    assert only(xml(article(1, data=with_doi("10.5555/own") + cited))).doi == "10.5555/own"
    located = '<ELocationID EIdType="doi">10.5555/located</ELocationID>'
    assert only(xml(article(1, inside=located, data=cited))).doi == "10.5555/located"


def test_mesh_with_qualifiers():
    headings = """<MeshHeadingList><MeshHeading><DescriptorName UI="D001921">Brain</DescriptorName>
    <QualifierName MajorTopicYN="Y">pathology</QualifierName><QualifierName>surgery</QualifierName>
    </MeshHeading></MeshHeadingList>"""
    citation = only(xml(article(1, citation=headings)))
    assert citation.mesh == ["Brain"]
    assert citation.headings == [
        Heading("Brain", "D001921", True, ["pathology", "surgery"], ["pathology"])
    ]


@pytest.mark.parametrize(
    ("kind", "is_retracted"),
    [("Retracted Publication", True), ("Retraction of Publication", False)],
)
def test_retraction_by_type(kind, is_retracted):
    types = f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>"
    assert only(xml(article(1, inside=types))).retracted is is_retracted


def test_retraction_by_link():
    assert only(xml(PAPERS[4])).retracted
    assert not only(xml(PAPERS[4].replace("RetractionIn", "RetractionOf"))).retracted


def test_book_and_chapter():
    book = f"""<PubmedBookArticle><BookDocument><PMID>5</PMID>{with_doi("10.5555/book")}
    <Book><Publisher><PublisherName>Test Press</PublisherName></Publisher>
    <BookTitle>The Book</BookTitle><PubDate><Year>2015</Year></PubDate>
    <AuthorList Type="editors"><Author><LastName>Editor</LastName></Author></AuthorList></Book>
    CHAPTER<Abstract><AbstractText>About it.</AbstractText></Abstract></BookDocument>
    </PubmedBookArticle>"""
    whole = only(xml(book.replace("CHAPTER", "")))
    assert (whole.title, whole.journal, whole.year) == ("The Book", "Test Press", 2015)
    assert (whole.doi, whole.abstract, whole.authors) == ("10.5555/book", "About it.", ["Editor"])
    own = """<ArticleTitle>A chapter</ArticleTitle>
    <AuthorList Type="authors"><Author><LastName>Writer</LastName></Author></AuthorList>"""
    chapter = only(xml(book.replace("CHAPTER", own)))
    assert (chapter.title, chapter.journal, chapter.authors) == (
        "A chapter",
        "The Book",
        ["Writer"],
    )


def test_files_from_before_2017():
    (kept, deleted), failure = read(
        "<MedlineCitationSet><MedlineCitation><PMID>3</PMID><Article><ArticleTitle>Old"
        f"</ArticleTitle></Article></MedlineCitation>{deletion(4, 2)}</MedlineCitationSet>"
    )
    assert (kept.citation.title, kept.is_deletion, failure) == ("Old", False, None)
    assert (deleted.citation.pmid, deleted.citation.version, deleted.is_deletion) == ("4", 2, True)


SAMPLE = xml(article(1, "Café", "Größe"), article(2))


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(SAMPLE.encode()),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("\n", "\r\n").encode(),
        ("\n\n" + SAMPLE).encode(),
        SAMPLE.replace('"1.0" ', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
        (xml(article(1, "Café", "Größe")) + xml(article(2))).encode(),
        SAMPLE.replace("<PubmedArticleSet>", f"<PubmedArticleSet><!-- {article(9)} -->").encode(),
    ],
    ids=["gzip", "bom", "utf-16", "crlf", "blank-lines", "latin-1", "concatenated", "comment"],
)
def test_as_people_save_it(saved):
    assert read(saved) == read(SAMPLE)


@pytest.mark.parametrize(
    ("damaged", "why"),
    [
        (article(2).replace("A title", "a < b"), "XML is damaged"),
        (article(2).replace("</PubmedArticle>", ""), "XML is damaged"),
        (article(2)[:150], "XML is damaged"),
        (article("none"), "no valid PMID"),
        (article(2, abstract="long " * 30_000), "over the limit of 100,000"),
        (article(2, "\udcff"), "not valid UTF-8"),
    ],
    ids=["markup", "unclosed", "cut", "no-pmid", "long", "bytes"],
)
def test_one_damaged_record_costs_no_other(damaged, why):
    content = xml(article(1), damaged, article(3)).encode(errors="surrogateescape")
    (first, rejected, last), failure = read(content)
    assert (first.citation.pmid, last.citation.pmid, failure) == ("1", "3", None)
    assert rejected.where.startswith("record 2")
    assert why in rejected.why


def test_an_oversized_record_is_skipped(monkeypatch):
    monkeypatch.setattr(pubmed_xml, "MOST_RECORD_CHARACTERS", 100_000)
    (rejected, last), _ = read(xml(article(1, data="<x/>" * 100_000), article(2)))
    assert "larger than the limit" in rejected.why
    assert last.citation.pmid == "2"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (gzip.compress(b""), "empty"),
        (xml(), "empty"),
        ("<!DOCTYPE html><html></html>", "a web page"),
        ("<rss><item/></rss>", "first element is <rss>"),
        ("<xml><records/></xml>", "EndNote XML with no record"),
        ("name,age\na,b", "a table needs a column named title"),
        ("title,abstract\n", "no row below its header"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old Office file"),
        (b"PK\x03\x04\xff\x00", "zip archive"),
        (b"\x1f\x8b" + b"junk" * 9, "gzip data is damaged"),
        (HEAD, "truncated"),
    ],
)
def test_wrong_files_name_their_cause(content, cause):
    entries, failure = read(content)
    assert entries == []
    assert cause in failure


def test_no_entity_or_dtd_is_fetched(web_server, tmp_path):
    (tmp_path / "private").write_text("PRIVATE")
    doctype = f"""<!DOCTYPE PubmedArticleSet SYSTEM "{web_server.url}a.dtd" [
    <!ENTITY local SYSTEM "file://{tmp_path}/private"><!ENTITY far SYSTEM "{web_server.url}b">]>"""
    record = article(1).replace("A title", "&local;&far;")
    (rejected, kept), _ = read(
        f"{doctype}<PubmedArticleSet>{record}{article(2)}</PubmedArticleSet>"
    )
    assert "Entity 'local' not defined" in rejected.why
    assert kept.citation.pmid == "2"
    assert web_server.requests == []


WHOLE = xml(*PAPERS).encode()


@given(st.integers(len(HEAD), len(WHOLE) - 2), st.booleans())
def test_a_cut_file_gives_every_whole_record_and_says_so(length, is_gzipped):
    content = readable = WHOLE[:length]
    if is_gzipped:
        packed = gzip.compress(WHOLE, mtime=0)
        content = packed[: max(20, length * len(packed) // len(WHOLE))]
        readable = zlib.decompressobj(31).decompress(content)
    entries, failure = read(content)
    assert entries == read(WHOLE)[0][: readable.count(b"</PubmedArticle>")]
    assert "truncated" in failure


@given(st.integers(1, 700))
def test_chunk_borders_do_not_matter(size):
    text = xml(*PAPERS, deletion(7))
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    assert list(pubmed_xml.read_pubmed_xml(chunks)) == read(text)[0]


@given(st.integers(0, len(WHOLE)), st.integers(0, 40), st.binary(max_size=8))
def test_damage_never_crashes_and_stays_local(place, removed, inserted):
    entries, failure = read(WHOLE[:place] + inserted + WHOLE[place + removed :])
    intact = [entry for entry in entries if entry in read(WHOLE)[0]]
    assert failure or len(intact) >= len(PAPERS) - 2
