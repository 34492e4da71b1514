import re
import unicodedata

from corpus.citation import Citation
from corpus.markup import protected
from corpus.papers import FullPaper

# BibTeX counts even an escaped brace, so braces are spelled out.
ESCAPES = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "@": "{@}",
        **{each: f"\\{each}" for each in "%&$#_"},
    }
)


def escaped(text: str) -> str:
    return protected(text).translate(ESCAPES)


def author_text(citation: Citation, name: str) -> str:
    is_whole = name in citation.group_authors or "," not in name or " and " in f" {name} "
    return f"{{{escaped(name)}}}" if is_whole else escaped(name)


def key_of(paper: FullPaper) -> str:
    family = "".join(paper.citation.authors[:1]).partition(",")[0]
    letters = re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKD", family))[:20]
    return f"{letters or 'paper'}{paper.citation.year or ''}-{paper.id}"


def write(paper: FullPaper) -> str:
    citation = paper.citation
    fields = {
        "title": escaped(citation.title),
        "author": " and ".join(author_text(citation, name) for name in citation.authors),
        "journal": escaped(citation.journal),
        "shortjournal": escaped(citation.journal_abbreviation),
        "year": str(citation.year or ""),
        "volume": escaped(citation.volume),
        "number": escaped(citation.issue),
        "pages": escaped(citation.pages).replace("-", "--"),
        "issn": escaped(citation.issn),
        # Styles print a DOI verbatim.
        "doi": "" if re.search(r"[{}\\]", citation.doi or "") else citation.doi,
        "pmid": citation.pmid,
        "pmcid": escaped(citation.pmcid),
        "note": "Retracted" if citation.retracted else "",
        "annote": escaped(paper.note),
        "keywords": "".join(f"{escaped(each)}; " for each in citation.keywords).strip(),
        "abstract": escaped(citation.abstract).replace("\n", "\n\n"),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    # Even where empty, or an import would take the key for the record's id.
    own_id = escaped(citation.own_id or "")
    return f"@article{{{key_of(paper)},\n{lines}  source_id = {{{own_id}}}\n}}\n\n"
