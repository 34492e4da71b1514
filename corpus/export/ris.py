import re
from collections.abc import Iterable

from corpus.export.common import marked_authors, types_of
from corpus.markup import protected
from corpus.papers import FullPaper


def write(paper: FullPaper, remarks: Iterable[str] = ()) -> str:
    citation = paper.citation
    span = re.fullmatch(r"(\w+)-(?!\1$)(\w+)", citation.pages)
    first_page, last_page = span.groups() if span else (citation.pages, "")
    fields = [
        ("TY", "JOUR"),
        ("ID", citation.own_id or ""),
        ("TI", citation.title),
        *(("AU", name) for name in marked_authors(citation)),
        ("PY", str(citation.year or "")),
        ("DA", citation.date.replace("-", "/")),
        ("T2", citation.journal),
        ("J2", citation.journal_abbreviation),
        ("VL", citation.volume),
        ("IS", citation.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("SN", citation.issn),
        ("DO", citation.doi or ""),
        # On one line, since some readers drop a second. A tab parts the paragraphs.
        ("AB", citation.abstract.replace("\n", "\t")),
        *(("KW", each) for each in citation.keywords),
        *(("M3", each) for each in types_of(citation)),
        *(("LA", each) for each in citation.languages),
        ("C2", citation.pmcid),
        *(("N1", " ".join(each.split())) for each in remarks),
        *(("RN", line) for line in paper.note.splitlines()),
    ]
    if pmid := citation.pmid:
        fields += [("AN", pmid), ("DP", "NLM"), ("UR", f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/")]
    lines = (f"{tag}  - {protected(value)}\r\n" for tag, value in fields if value)
    return f"{''.join(lines)}ER  - \r\n\r\n"
