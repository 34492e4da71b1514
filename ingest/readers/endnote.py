"""EndNote XML. As with PubMed's, each record is parsed alone, and no DOCTYPE is seen."""

import re
from collections.abc import Iterator

from lxml import etree

from ingest.readers.entries import BadFile, BadRecord, Entry, Rejected
from ingest.readers.fields import Given, entries_of, is_from_pubmed
from ingest.readers.pubmed_xml import element_of
from ingest.readers.ris import Tags
from ingest.readers.text import Lines

LOOKS_LIKE = re.compile(r"<xml[\s>][^<]*<records[\s/>]", re.I)
START = re.compile(r"<record[\s>]")
END = "</record>"
LEAVES = (
    "rec-number title secondary-title alt-title full-title abbr-1 abstract year date volume number "
    "pages isbn electronic-resource-num accession-num keyword language url notes work-type "
    "custom2 custom5 custom7 remote-database-name remote-database-provider"
).split()


def text_of(element: etree._Element) -> str:
    for style in element.iterfind("style[@face='superscript']"):
        style.text = f"<sup>{style.text or ''}</sup>"
    return "".join(map(str, element.itertext())).strip()


def given_of(record: etree._Element) -> Given:
    tags = Tags()
    for leaf in record.iter(*LEAVES):
        tags.setdefault(leaf.tag, []).append(text_of(leaf))
    database = " ".join(tags.every("remote-database-name", "remote-database-provider"))
    accession, number = tags.first("accession-num"), tags.first("electronic-resource-num")
    pmid = accession if is_from_pubmed(database) else ""
    pmid = tags.first("custom5") if "embase" in database.lower() else pmid
    return Given(
        title=tags.first("title"),
        abstract=tags.first("abstract"),
        authors=[text_of(each) for each in record.iterfind("contributors/authors/author")],
        journal=tags.first("secondary-title", "full-title"),
        journal_abbreviation=tags.first("abbr-1", "alt-title"),
        dates=tags.every("year") or tags.every("date"),
        volume=tags.first("volume"),
        issue=tags.first("number"),
        pages=tags.first("pages", "custom7"),
        issn=tags.first("isbn"),
        doi=number if "10." in number else "",
        pmid=pmid if pmid.isdecimal() else "",
        pmcid=tags.first("custom2"),
        source_id=tags.first("rec-number"),
        keywords=tags.every("keyword"),
        publication_types=tags.every("work-type"),
        languages=tags.every("language"),
        database={"WOS": "web of science", "CN-": "cochrane"}.get(accession[:3], database),
        links_and_notes="\n".join(tags.every("url")),
        marks={"notes": "\n".join(tags.every("notes", "research-notes"))},
    )


def read_endnote(lines: Lines) -> Iterator[Entry]:
    text = lines.text
    starts = [found.start() for found in START.finditer(text)]
    if not starts:
        raise BadFile("the file is empty: it is EndNote XML with no record in it")
    for number, (start, limit) in enumerate(zip(starts, [*starts[1:], len(text)], strict=True), 1):
        lines.on_share(start / len(text))
        record, closing, _ = text[start:limit].partition(END)
        if not closing and limit == len(text):
            raise BadFile(f"the file is truncated: it ends inside record {number}")
        try:
            given = given_of(element_of(record + closing))
        except BadRecord as error:
            yield Rejected(f"record {number}", str(error))
        else:
            yield from entries_of(given, "endnote", f"record {number}")
    if "</records>" not in text[starts[-1] :]:
        raise BadFile(f"the file is truncated: it ends after record {len(starts)}")
