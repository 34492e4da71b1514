import calendar
import re

from corpus.citation import Citation, Heading, abbreviate
from corpus.export.common import types_of
from corpus.papers import FullPaper

OWN_ID = "SOURCE: "
NOTICE_TAGS = {
    "RetractionIn": "RIN",
    "RetractionOf": "ROF",
    "ErratumIn": "EIN",
    "ErratumFor": "EFR",
    "ExpressionOfConcernIn": "ECI",
    "UpdateIn": "UIN",
    "UpdateOf": "UOF",
    "CommentIn": "CIN",
    "CommentOn": "CON",
}
# Lines break only at a space, so that joining them gives the text back.
LINE = re.compile(r"(.{1,80}|[^ ]+)(?: |$)")


def date_of(citation: Citation) -> str:
    found = re.fullmatch(rf"{citation.year}-(0[1-9]|1[0-2])(?:-0?([0-9]+))?", citation.date)
    rest = [calendar.month_abbr[int(found[1])], found[2] or ""] if found else []
    return " ".join([str(citation.year or ""), *rest]).strip()


def heading_text(heading: Heading) -> str:
    starred = heading.major_qualifiers
    name = "*" * (heading.major and not starred) + heading.name
    return "/".join([name, *("*" * (each in starred) + each for each in heading.qualifiers)])


def author_fields(citation: Citation, name: str) -> list[tuple[str, str]]:
    is_group = name in citation.group_authors
    return [("CN", name)] if is_group else [("FAU", name), ("AU", abbreviate(name))]


def write(paper: FullPaper) -> str:
    citation = paper.citation
    fields = [
        ("OWN", "NLM" if citation.pmid else ""),
        ("IS", citation.issn),
        ("VI", citation.volume),
        ("IP", citation.issue),
        ("DP", date_of(citation)),
        ("TI", citation.title),
        ("PG", citation.pages),
        ("AB", citation.abstract.replace("\n", "\t")),
        *(field for name in citation.authors for field in author_fields(citation, name)),
        *(("LA", each) for each in citation.languages),
        *(("PT", each) for each in types_of(citation)),
        ("TA", citation.journal_abbreviation),
        ("JT", citation.journal),
        *(("RN", f"0 ({each})") for each in citation.substances),
        *(
            (NOTICE_TAGS[each.type], each.source + (f" PMID: {each.pmid}" if each.pmid else ""))
            for each in citation.notices
            if each.type in NOTICE_TAGS
        ),
        *(("MH", each) for each in [*map(heading_text, citation.headings)] or citation.mesh),
        ("PMC", citation.pmcid),
        ("OID", OWN_ID + citation.own_id if citation.own_id else ""),
        *(("OT", each) for each in citation.keywords),
        *(("GN", line) for line in paper.note.splitlines()),
        ("AID", f"{citation.doi} [doi]" if citation.doi else ""),
    ]
    lines = (f"{tag:4}- " + "\n      ".join(LINE.findall(value)) for tag, value in fields if value)
    return "\n".join([f"PMID- {citation.pmid or ''}", *lines, "\n"])
