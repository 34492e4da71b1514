"""JSON Lines: litrec's own export, BEIR's corpus files, and what people make from tables."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec

from corpus.citation import Citation, as_doi, as_pmid
from corpus.derive import Statement
from ingest.readers.columns import mark_columns
from ingest.readers.entries import (
    MOST_RECORD_CHARACTERS,
    NOT_UNICODE,
    TOO_LARGE,
    BadFile,
    BadRecord,
    Entry,
    Rejected,
    Remark,
    checked,
    one_line,
    tidy_lines,
)

mark_places = lru_cache(maxsize=100)(mark_columns)

SOURCE = "jsonl"
FIELDS = {field.name: field.type for field in msgspec.structs.fields(Citation)}
ID_KEYS = ("source_id", "_id", "id")
NOTHING = ("-", "nan", "na", "n/a", "none", "null", "0", "0.0")


def lines_of(chunks: Iterator[str]) -> Iterator[str]:
    """Each with its line break, so that a last line without one can be told."""
    rest = ""
    for chunk in chunks:
        first, *others = chunk.split("\n")
        rest += first
        if len(rest) > MOST_RECORD_CHARACTERS:
            raise BadFile(f"a line has no end: {TOO_LARGE}")
        if others:
            *whole, rest = rest, *others
            yield from (f"{line}\n" for line in whole)
    yield rest


def tidy(value: Any) -> Any:
    if isinstance(value, str):
        return one_line(value)
    if isinstance(value, list):
        return [item for item in map(tidy, value) if item not in (None, "")]
    if isinstance(value, dict):
        return {key: tidy(item) for key, item in value.items()}
    return value


def as_text(name: str, value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadRecord(f"“{name}” is not text")
    return str(value)


def as_year(text: str) -> int | None:
    found = re.match(r"(1[0-9]|2[01])[0-9]{2}(?![0-9])", text)
    return int(found[0]) if found else None


def parsed(name: str, value: Any) -> Any:
    """A field's value in the type that a citation holds."""
    if name in ("pmid", "doi", "year"):
        text = one_line(as_text(name, value))
        result = {"pmid": as_pmid, "doi": as_doi, "year": as_year}[name](text)
        if result is None and text and text.lower() not in NOTHING:
            raise BadRecord(f"“{text[:60]}” is not a valid {name}")
        return result
    if name == "abstract":
        return "\n".join(tidy_lines(as_text(name, value)))
    if FIELDS[name] in (str, str | None):
        return one_line(as_text(name, value))
    if FIELDS[name] == list[str]:
        items = value if isinstance(value, list) else as_text(name, value).split(";")
        items = [item.get("name", item) if isinstance(item, dict) else item for item in items]
        return tidy([as_text(name, item) for item in items if item is not None])
    return tidy(value)


def citation_of(given: Any) -> tuple[Citation, list[str]]:
    """The citation, and why any field was left out of it."""
    if not isinstance(given, dict):
        raise BadRecord("the line is not a JSON object")
    fields = {key.strip().lower(): value for key, value in given.items()}
    # An export's `id` is the paper's number in its library, so even a null `source_id` wins.
    fields["source_id"] = next((fields[key] for key in ID_KEYS if key in fields), None)
    fields["abstract"] = fields.get("abstract") or fields.get("text")
    fields["year"] = fields.get("year") or as_year(str(fields.get("date")))
    citation, dropped = Citation(), []
    for name, value in fields.items():
        if name not in FIELDS or value in (None, "", []):
            continue
        try:
            setattr(
                citation, name, msgspec.convert(parsed(name, value), FIELDS[name], strict=False)
            )
        except (BadRecord, msgspec.ValidationError, OverflowError) as error:
            why = str(error) if isinstance(error, BadRecord) else f"“{name}” has the wrong form"
            if name in ("title", "abstract"):
                raise BadRecord(why) from error
            dropped.append(f"{why}; the record is kept without it")
    citation.source_id = citation.source_id or citation.pmid
    # An edited abstract has moved its labels.
    if not all(citation.abstract.startswith(f"{s.label}:", s.start) for s in citation.sections):
        citation.sections = []
    return citation, dropped


def marks_of(given: dict[str, Any]) -> dict[str, str]:
    values = list(given.values())
    places = mark_places(tuple(given)).items()
    return {name: "" if values[at] is None else str(values[at]) for name, at in places}


def read_jsonl(chunks: Iterator[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines_of(chunks), 1):
        if not line.strip():
            continue
        if number == 1 and line.strip() == "{":
            raise BadFile(
                "this JSON is spread over many lines; JSON Lines has one JSON object a line"
            )
        marks = None
        try:
            # pandas writes NaN for an empty cell.
            given = json.loads(
                line.rstrip().removesuffix(","), strict=False, parse_constant=lambda _: None
            )
            msgspec.json.encode(given)  # Fails at bytes that did not decode.
            citation, dropped = citation_of(given)
            marks = marks_of(given)
            yield checked(Statement(SOURCE, citation, marks=marks))
            yield from (Remark(f"line {number}", why) for why in dropped)
        except UnicodeEncodeError:
            yield Rejected(f"line {number}", NOT_UNICODE)
        except BadRecord as error:
            yield Rejected(f"line {number}", str(error), marks)
        except (ValueError, RecursionError) as error:
            if not line.endswith("\n") and not line.rstrip().endswith("}"):
                raise BadFile(f"the file is truncated: it ends inside line {number}") from error
            cause = getattr(error, "msg", "it is nested too deeply or a number is too long")
            yield Rejected(f"line {number}", f"the line is not valid JSON: {cause}")
