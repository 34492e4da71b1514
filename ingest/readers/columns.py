"""Which column of a table holds what, by the headers that databases and people write."""

import re
from collections.abc import Sequence

# In lower case, without spaces or punctuation. Where a table has several, the first counts.
HEADERS = {
    field: names.split()
    for field, names in {
        "title": "title articletitle documenttitle primarytitle titleprimary papertitle "
        "studytitle itemtitle ti t1 displayname",
        "abstract": "abstract abstractnote abstracttext notesabstract ab n2 summary text",
        "authors": "authorfullnames authors author authornames authorsprimary authorlist "
        "authorshipsauthordisplayname af au firstauthors firstauthor",
        "journal": "journal sourcetitle journaltitle journalname publicationtitle journalbook "
        "periodicalfull publication primarylocationsourcedisplayname secondarytitle so source",
        "journal_abbreviation": "journalabbreviation abbreviatedsourcetitle periodicalabbrev "
        "journalisoabbreviation ji",
        "year": "year publicationyear publishedyear pubyear yearpublished yearofpublication py",
        "date": "date publicationdate datepublished dateofpublication pubdate",
        "early_date": "earlyaccessdate ea",
        "volume": "volume vol bibliovolume vl",
        "issue": "issue issuenumber biblioissue number is",
        "pages": "pages startpage firstpage pagestart bibliofirstpage bp",
        "end_page": "endpage lastpage pageend otherpages bibliolastpage ep",
        "article_number": "artno articlenumber ar",
        "citation": "citation",
        "issn": "issn issns issnisbn primarylocationsourceissnl sn",
        "doi": "doi doiurl doilink di",
        "pmid": "pmid pubmedid medlinepmid idspmid pubmed pm",
        "pmcid": "pmcid idspmcid",
        "source_id": "sourceid id recordid lensid centralid eid pui utuniquewosid ut key",
        "keywords": "keywords authorkeywords manualtags keywordsdisplayname de",
        "mesh": "mesh meshterms meshheadings",
        "publication_types": "publicationtypes publicationtype documenttype doctype dt",
        "languages": "languages language articlelanguage languageoforiginaldocument la",
        "retracted": "retracted isretracted",
        "url": "url",
        "notes": "extra",
    }.items()
}
TELLING = {
    "pui": "embase",
    "eid": "scopus",
    "centralid": "cochrane",
    "utuniquewosid": "web of science",
}
# Those in which screening tools and people write a decision, and what goes with it.
LABEL_HEADERS = """asreviewlabel decision screeningdecision finaldecision labelincluded
finalincluded included includedlabel includedfinal includedflag include includeexclude
label""".split()
REASON_HEADERS = "reason exclusionreason reasonforexclusion exclusionreasons".split()
MARK_HEADERS = {*LABEL_HEADERS, *REASON_HEADERS, "notes", "note", "asreviewnote", "tags"}
ONE_IS_NEEDED = ("title", "abstract", "pmid", "doi")


def simplified(header: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell[:80].lower()) for cell in header]


def columns_of(header: Sequence[str]) -> dict[str, int]:
    """Empty unless the row can be the header of a table of papers."""
    cells = simplified(header)
    columns = {
        field: cells.index(name)
        for field, names in HEADERS.items()
        if (name := next((name for name in names if name in cells), None))
    }
    if len(columns) == 1:
        # One word that may be a header must not make a table of any text.
        [(field, place)] = columns.items()
        is_plain = re.fullmatch(r"[\w ]{3,}", header[place].strip())
        if not is_plain or (field == "abstract" and len(header) == 1):
            return {}
    return columns if any(field in columns for field in ONE_IS_NEEDED) else {}


def database_of(header: Sequence[str]) -> str:
    return next((TELLING[cell] for cell in simplified(header) if cell in TELLING), "")


def mark_columns(header: Sequence[str]) -> dict[str, int]:
    return {cell: place for place, cell in enumerate(simplified(header)) if cell in MARK_HEADERS}
