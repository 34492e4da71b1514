"""What a reader yields, and the checks that every record passes whatever its format."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from corpus.derive import Statement

MOST_RECORD_CHARACTERS = 20_000_000
MOST_TEXT_CHARACTERS = 100_000
TOO_LARGE = f"the record is larger than the limit of {MOST_RECORD_CHARACTERS:,} characters"
NOT_UNICODE = "the text is not valid UTF-8; save the file as UTF-8"

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")


class Rejected(NamedTuple):
    """One record that cannot be used. Reading goes on."""

    where: str
    why: str
    # As on a statement.
    marks: Mapping[str, str] | None = None


class Remark(NamedTuple):
    """Something of a record that was left out. The record itself is kept."""

    where: str
    why: str


class Unread(NamedTuple):
    """A file in an archive, of which the rest cannot be read. Reading goes on with the next."""

    where: str
    why: str


class BadRecord(Exception):
    pass


class BadFile(Exception):
    """The rest of the file cannot be read. What came before stands."""


Entry = Statement | Rejected | Remark | Unread


def one_line(text: str) -> str:
    if not text.isprintable():
        text = CONTROL_CHARACTERS.sub("", text)
    elif "  " not in text:
        return text.strip()
    return " ".join(text.split())


def tidy_lines(text: str) -> list[str]:
    return list(filter(None, map(one_line, text.splitlines())))


def checked(statement: Statement) -> Statement:
    citation = statement.citation
    if not (citation.title or citation.abstract or citation.pmid or citation.doi):
        raise BadRecord("the record has no title, abstract, PMID or DOI")
    if len(citation.title) + len(citation.abstract) > MOST_TEXT_CHARACTERS:
        raise BadRecord(
            f"the title and abstract are over the limit of {MOST_TEXT_CHARACTERS:,} characters"
        )
    if len(citation.source_id or "") > 255:
        raise BadRecord("the record's id is over the limit of 255 characters")
    return statement
