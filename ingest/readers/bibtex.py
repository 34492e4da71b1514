"""BibTeX. Databases write plain text between its braces, and reference managers write LaTeX."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ingest.readers.entries import Entry, Rejected
from ingest.readers.fields import Given, entries_of
from ingest.readers.text import Lines

LOOKS_LIKE = re.compile(r"(?m)^\s*@[A-Za-z]+\s*[{(]")
# Only commands and braces are read as LaTeX, since a bare % or ~ in an abstract is meant as such.
LATEX = re.compile(
    r"""\\[`'^"~=.](?:\{\\?\w\}|\\?\w)|\\[bcdHkruv](?:\{\\?\w\}| \w)"""
    r"|\\[A-Za-z]+(?:\{\}| (?=\w))?|\\.|[{}]"
)
FORMULA = re.compile(r"(?<!\\)\$([^$]*[\\^_<>][^$]*)(?<!\\)\$")
LITERALS = {
    "textbackslash": "\\",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciitilde": "~",
    "textasciicircum": "^",
}
PIECE = re.compile(r'\s*(?:"([^"]*)"|\{([^{}]*)\}|([^\s#]+))\s*#?')
# Databases write a field a line, and escape no brace in it.
WHOLE_FIELD = re.compile(r"(?m)^( *\w+ ?= ?\{)(.*[{}].*)(\},\n)(?= *\w+ ?= ?\{|\})")
BRACES, STAND_INS = "{}", "\ufdd0\ufdd1"


def balanced(field: re.Match[str]) -> str:
    is_whole = field[2].count("{") == field[2].count("}")
    inside = field[2] if is_whole else field[2].translate(str.maketrans(BRACES, STAND_INS))
    return field[1] + inside + field[3]


@lru_cache(maxsize=4096)
def character_of(command: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    if command in "{}":
        return ""
    if (name := command.strip("\\{} ")) in LITERALS:
        return LITERALS[name]
    if len(command) == 2 and not command[1].isalpha():
        return {"\\": " ", ",": " ", "-": ""}.get(command[1], command[1])
    try:
        return unicodedata.normalize("NFC", LatexNodes2Text().latex_to_text(f"{command}{{}}{{}}"))
    except ValueError, KeyError, IndexError, TypeError, AttributeError:
        return ""


def from_latex(text: str) -> str:
    if "$" in text:
        text = FORMULA.sub(lambda formula: re.sub(r"(?<!\\)[_^]", "", formula[1]), text)
    return LATEX.sub(lambda found: character_of(found[0]), text)


def value_of(written: str, strings: dict[str, str]) -> str:
    if written[:1] + written[-1:] in ("{}", '""') and not re.search(r'["}]\s*#\s', written):
        return written[1:-1]
    pieces = PIECE.findall(written)
    return "".join(
        quoted or braced or strings.get(word.lower(), word) for quoted, braced, word in pieces
    )


def authors_of(text: str) -> list[str]:
    """Braces hold a name together, and one that is all in braces is left as it is."""
    names: list[str] = []
    for part in re.split(r"\s+and\s+", text.strip()):
        if names and names[-1].count("{") > names[-1].count("}"):
            names[-1] += f" and {part}"
        else:
            names.append(part)
    is_whole = re.compile(r"\{(?!\\)(?:[^{}]|\{\})*\}").fullmatch
    return [from_latex(name) + "," * bool(is_whole(name)) for name in names]


def given_of(key: str, raw: dict[str, str]) -> Given:
    is_plain = raw.get("source") == "Scopus"  # Its braces belong to chemical names.

    def text(*names: str) -> str:
        value = next(filter(None, map(raw.get, names)), "")
        value = value if is_plain else from_latex(value)
        return value.replace(STAND_INS[0], "{").replace(STAND_INS[1], "}")

    def verbatim(name: str) -> str:
        return re.sub(r"\{?\\([_%&#])\}?", r"\1", raw.get(name, ""))

    paragraphs = re.split(r"\n\s*\n", text("abstract"))
    keywords = text("keywords", "author_keywords")
    is_eprint = text("eprinttype").lower() in ("pmid", "pubmed")
    return Given(
        title=text("title"),
        abstract="\n".join(each.replace("\n", " ") for each in paragraphs),
        authors=authors_of(raw.get("author", "")),
        journal=text("journal", "journaltitle", "booktitle"),
        journal_abbreviation=text("shortjournal", "abbrev_source_title", "journal-iso"),
        dates=[text("year"), text("date"), text("earlyaccessdate")],
        volume=text("volume"),
        issue=text("number", "issue"),
        pages=text("pages", "art_number", "article-number").replace("--", "-"),
        issn=text("issn"),
        doi=verbatim("doi"),
        pmid=text("pmid", "pubmed_id", "pubmed-id", "eprint" if is_eprint else ""),
        pmcid=text("pmcid"),
        source_id=text("source_id") if "source_id" in raw else key,
        keywords=keywords.split(";" if ";" in keywords else ","),
        languages=[text("language")],
        retracted=text("note").startswith("Retracted"),
        database="web of science" if text("unique-id").startswith("WOS:") else text("source"),
        links_and_notes=f"{verbatim('url')}\n{text('note')}",
        marks={"notes": verbatim("note")},
    )


def read_bibtex(lines: Lines) -> Iterator[Entry]:
    import bibtexparser

    for name in ("bibtexparser", "pylatexenc"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # The import reports each fault itself.
    strings: dict[str, str] = {}
    blocks: list[Any] = bibtexparser.parse_string(
        WHOLE_FIELD.sub(balanced, lines.text), parse_stack=[]
    ).blocks
    for number, found in enumerate(blocks):
        lines.on_share(number / len(blocks))
        # A key that is used twice, as Scopus's often are, is no fault of the record.
        block = getattr(found, "ignore_error_block", None) or found
        where = f"line {(found.start_line or 0) + 1}"
        if isinstance(block, bibtexparser.model.String):
            strings[block.key.lower()] = value_of(block.value, strings)
        elif isinstance(block, bibtexparser.model.Entry):
            raw = {each.key.lower(): value_of(each.value, strings) for each in block.fields}
            yield from entries_of(given_of(block.key, raw), "bibtex", where)
        elif isinstance(block, bibtexparser.model.ParsingFailedBlock):
            yield Rejected(where, "the entry is damaged: a brace, a quote or a comma is missing")
