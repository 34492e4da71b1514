"""From the fields of a database's or a reference manager's export to a citation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from corpus.citation import RETRACTED_TYPE, Citation, as_doi, as_pmid, sections_in
from corpus.derive import Statement
from corpus.markup import as_plain
from ingest.readers import names
from ingest.readers.entries import BadRecord, Entry, Rejected, Remark, checked, one_line, tidy_lines
from ingest.readers.pubmed_fields import MONTHS, YEAR

DATABASES = ("embase", "scopus", "web of science", "cochrane", "cinahl", "psycinfo", "medline")
NOTHING = {"", "-", "0", "0.0", "na", "n/a", "nan", "none", "null", "#n/a", "false", "no"}
NO_ABSTRACT = "[No abstract available]"
PUBMED_URL = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|nih\.gov/pubmed)/([0-9]{1,9})\b")
PMID_NOTE = re.compile(r"(?m)^(?:PMID:|PUBMED) *([0-9]{1,9})\b|^([0-9]{1,9})\[pmid\]")
DOI_LINK = re.compile(r"(?im)^(?:https?://(?:dx\.)?doi\.org/|doi: *)10\.\S+")
MONTH_AND_DAY = re.compile(r"[-/ ]([0-9]{1,2}|[A-Za-z]{3})(?![0-9])(?:[-/ ]([0-9]{1,2})\b)?")
RETRACTED_TITLE = re.compile(r"RETRACTED( ARTICLE)?:|.*\(Retracted article\. See ", re.S)


@dataclass
class Given:
    """A record's fields as the file has them. Lists hold candidates, the likeliest first."""

    title: str = ""
    abstract: str = ""
    authors: Sequence[str] = ()
    journal: str = ""
    journal_abbreviation: str = ""
    dates: Sequence[str] = ()
    volume: str = ""
    issue: str = ""
    pages: str = ""
    end_page: str = ""
    issn: str = ""
    doi: str = ""
    pmid: str = ""
    pmcid: str = ""
    source_id: str = ""
    keywords: Sequence[str] = ()
    mesh: Sequence[str] = ()
    publication_types: Sequence[str] = ()
    languages: Sequence[str] = ()
    retracted: bool = False
    database: str = ""
    # Where else the record's own PMID and DOI may stand.
    links_and_notes: str = ""
    marks: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def plain(text: str) -> str:
    return one_line(as_plain(text)) if text else ""


def listed(items: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(plain, items))))


def set_abstract(citation: Citation, text: str) -> None:
    citation.abstract = "\n".join(tidy_lines(text))
    citation.sections = sections_in(citation.abstract)


def set_date(citation: Citation, candidates: Sequence[str]) -> None:
    """Month and day count only after the year, where their order is certain."""
    for text in candidates:
        if not (year := YEAR.search(text)) or citation.year not in (None, int(year[0])):
            continue
        citation.year, date = int(year[0]), year[0]
        if rest := MONTH_AND_DAY.match(text, year.end()):
            month = MONTHS.get(rest[1].lower(), rest[1].zfill(2))
            if month in MONTHS.values():
                date += f"-{month}-{rest[2].zfill(2)}" if rest[2] else f"-{month}"
        citation.date = max(citation.date, date, key=len)


def doi_of(given: Given) -> str | None:
    text = plain(given.doi)
    # Some programs run the next field into this one.
    if doi := as_doi(text) or as_doi(text.partition(" ")[0]):
        return doi
    if text.lower() not in NOTHING:
        given.left_out.append(f"“{text[:60]}” is not a valid DOI")
    linked = {
        doi.lower(): doi
        for link in DOI_LINK.findall(given.links_and_notes)
        if (doi := as_doi(link))
    }
    return linked.popitem()[1] if len(linked) == 1 else None


def pmids_in(text: str) -> set[str]:
    return {*PUBMED_URL.findall(text), *("".join(pair) for pair in PMID_NOTE.findall(text))}


def pmid_of(given: Given) -> str | None:
    text = unicodedata.normalize("NFKC", plain(given.pmid))
    # Spreadsheets group a number's digits, or give it decimals.
    if pmid := as_pmid(re.sub(r"(?<=[0-9])[,. '](?=[0-9]{3}\b)|,0+$", "", text)):
        return pmid
    found = pmids_in(text) or pmids_in(given.links_and_notes)
    if len(found) == 1:
        return as_pmid(found.pop())
    if text.lower() not in NOTHING:
        given.left_out.append(f"“{text[:60]}” is not a valid PMID")
    return None


def citation_of(given: Given) -> Citation:
    citation = Citation(title=plain(given.title), doi=doi_of(given), pmid=pmid_of(given))
    citation.source_id = plain(given.source_id) or citation.pmid
    set_abstract(citation, "" if given.abstract == NO_ABSTRACT else as_plain(given.abstract))
    for name in map(plain, given.authors):
        if name.lower() not in names.NOBODY and (written := names.family_first(name)):
            citation.authors.append(written)
            if names.is_group(name):
                citation.group_authors.append(written)
    for name in ("journal", "journal_abbreviation", "volume", "issue"):
        setattr(citation, name, plain(getattr(given, name)))
    citation.journal = citation.journal or citation.journal_abbreviation
    first, last = plain(given.pages), plain(given.end_page)
    citation.pages = f"{first}-{last}" if first and last not in ("", first) else first or last
    set_date(citation, given.dates)
    if citation.year is None and (
        typed := [d for d in given.dates if d.strip().lower() not in NOTHING]
    ):
        given.left_out.append(f"“{one_line(typed[0])[:60]}” has no year")
    if issn := re.search(r"\b([0-9]{4})-?([0-9]{3}[0-9X])\b", given.issn):
        citation.issn = f"{issn[1]}-{issn[2]}"
    if pmcid := re.search(r"PMC[0-9]+", given.pmcid):
        citation.pmcid = pmcid[0]
    for name in ("keywords", "mesh", "publication_types", "languages"):
        setattr(citation, name, listed(getattr(given, name)))
    citation.retracted = (
        given.retracted
        or RETRACTED_TYPE in citation.publication_types
        or bool(RETRACTED_TITLE.match(citation.title))
    )
    return citation


def entries_of(given: Given, file_format: str, where: str) -> Iterator[Entry]:
    database = given.database.lower()
    source = next((name for name in DATABASES if name in database), file_format)
    try:
        yield checked(Statement(source, citation_of(given), marks=given.marks))
    except BadRecord as error:
        yield Rejected(where, str(error), given.marks)
    else:
        yield from (
            Remark(where, f"{why}; the record is kept without it") for why in given.left_out
        )


def is_from_pubmed(database: str) -> bool:
    """Then an accession number is a PMID."""
    lowered = database.lower()
    return bool(re.search("nlm|pubmed|medline", lowered)) and "embase" not in lowered
