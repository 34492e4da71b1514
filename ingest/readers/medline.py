"""PubMed's text format, which is also saved as .nbib."""

import re
from collections.abc import Iterator

from corpus.citation import RETRACTED_TYPE, Citation, Heading, Notice, as_doi, as_pmid
from corpus.derive import Statement
from corpus.export.medline import NOTICE_TAGS, OWN_ID
from ingest.readers.entries import BadRecord, Entry, Rejected, checked, one_line
from ingest.readers.fields import set_abstract, set_date
from ingest.readers.names import family_first
from ingest.readers.ris import Tags
from ingest.readers.text import Lines

TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9 ]{3}|[A-Z]{2,3} ?)-")
LOOKS_LIKE = re.compile(r"(?m)^(PMID|PMCR|PMC |OWN |STAT)-")
NAME_TAGS = ("FAU", "AU", "CN")


def records(lines: Lines) -> Iterator[tuple[int, list[list[str]]]]:
    """A blank line alone ends no record, since mail and editors add their own."""
    fields: list[list[str]] = []
    start, is_after_gap = 0, False
    for number, line in lines:
        if found := TAG.match(line):
            tag = found[1].rstrip()
            if fields and (tag == "PMID" or (is_after_gap and tag == fields[0][0])):
                yield start, fields
                fields = []
            start = start if fields else number
            fields.append([tag, line[found.end() :].strip()])
        elif fields and line[:1].isspace() and line.strip():
            fields[-1][1] += f" {line.strip()}"
        is_after_gap = not line.strip()
    if fields:
        yield start, fields


def add_authors(citation: Citation, fields: list[list[str]]) -> None:
    named = [(tag, one_line(value)) for tag, value in fields if tag in NAME_TAGS and value]
    for (before, _), (tag, name) in zip([("", ""), *named], named, strict=False):
        if tag == "CN":
            citation.group_authors.append(name)
        if tag != "AU":
            citation.authors.append(name)
        elif before != "FAU":
            citation.authors.append(family_first(name))


def heading_of(text: str) -> Heading:
    name, *qualifiers = text.split("/")
    return Heading(
        name.lstrip("*"),
        major="*" in text,
        qualifiers=[each.lstrip("*") for each in qualifiers],
        major_qualifiers=[each[1:] for each in qualifiers if each.startswith("*")],
    )


def citation_of(fields: list[list[str]]) -> Citation:
    tags = Tags()
    for tag, value in fields:
        tags.setdefault(tag, []).append(value if tag == "AB" else one_line(value))
    citation = Citation(pmid=as_pmid(tags.first("PMID")), title=tags.joined(" ", "TI", "BTI", "TT"))
    if tags.first("PMID") and not citation.pmid:
        raise BadRecord(f"“{tags.first('PMID')[:60]}” is not a valid PMID")
    own_ids = (each.removeprefix(OWN_ID) for each in tags.every("OID") if each.startswith(OWN_ID))
    citation.source_id = next(own_ids, citation.pmid)
    dois = (
        as_doi(each.removesuffix("[doi]"))
        for each in tags.every("AID", "LID")
        if not each.endswith("[pii]")
    )
    citation.doi = next(filter(None, dois), None)
    set_abstract(citation, tags.joined("\n", "AB", "OAB").replace("\t", "\n"))
    add_authors(citation, fields)
    set_date(
        citation, [tags.first("DP") or re.sub(r"(....)(..)", r"\1-\2-", tags.first("DEP"), count=1)]
    )
    citation.journal = tags.first("JT", "TA") or tags.first("BTI" if tags.first("TI") else "PB")
    citation.journal_abbreviation = tags.first("TA")
    citation.volume, citation.issue, citation.pages = map(tags.first, ("VI", "IP", "PG"))
    citation.issn, citation.pmcid = tags.first("IS").partition(" ")[0], tags.first("PMC")
    citation.affiliations = list(dict.fromkeys(tags.every("AD")))
    citation.headings = [heading_of(each) for each in tags.every("MH")]
    citation.mesh = [heading.name for heading in citation.headings]
    citation.substances = [each.partition(" (")[2][:-1] or each for each in tags.every("RN")]
    citation.keywords = [each.lstrip("*") for each in tags.every("OT")]
    citation.publication_types, citation.languages = tags.every("PT"), tags.every("LA")
    for kind, tag in NOTICE_TAGS.items():
        for source, _, pmid in (each.partition(" PMID: ") for each in tags.every(tag)):
            citation.notices.append(Notice(kind, source, as_pmid(pmid)))
    citation.retracted = RETRACTED_TYPE in citation.publication_types or "RIN" in tags
    return citation


def read_medline(lines: Lines) -> Iterator[Entry]:
    for line, fields in records(lines):
        try:
            yield checked(Statement("medline", citation_of(fields)))
        except BadRecord as error:
            yield Rejected(f"line {line}", str(error))
