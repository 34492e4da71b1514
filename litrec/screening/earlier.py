"""Decisions that came with a file: ASReview's and Rayyan's exports, or a label column."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from corpus.export.table import unguarded
from ingest.readers.columns import LABEL_HEADERS, REASON_HEADERS
from ingest.readers.entries import CONTROL_CHARACTERS

WORDS = {
    word: verdict
    for verdict, words in {
        "include": "1 1.0 1,0 true yes y include included relevant asreview_relevant",
        "exclude": "0 0.0 0,0 false no n exclude excluded irrelevant asreview_irrelevant",
        "maybe": "maybe unsure unclear ?",
        # Older releases of ASReview write -1 for a record that was not seen.
        "": "-1 -1.0 - na n/a nan null none unscreened undecided conflict asreview_not_seen",
    }.items()
    for word in words.split()
} | {"": ""}
RAYYAN_FIELD = re.compile(r"RAYYAN-([A-Z-]+): *([^|\n]*)")
RAYYAN_VOTE = re.compile(r'"([^"]{1,100})" ?=> ?"(\w+)"')
OWN_NOTE = re.compile(r"(?m)^(reason|tags): (.*)")
ASREVIEW_NOTE = re.compile(r"\bASReview_(?:ir)?relevant\b")


class Earlier(NamedTuple):
    # By the reviewer's name, which is empty where the file gives none.
    verdicts: dict[str, str]
    reason: str = ""
    note: str = ""
    tags: tuple[str, ...] = ()
    # A label that means nothing here.
    unknown: str = ""


def label_in(marks: Mapping[str, str]) -> str | None:
    """The first label that is filled in. In ASReview's own column, a blank means unscreened."""
    cells = [unguarded(marks[name]) for name in LABEL_HEADERS if name in marks]
    return next(
        iter(cells if "asreviewlabel" in marks else sorted(cells, key=lambda cell: not cell)), None
    )


def verdict_of(cell: str) -> str | None:
    """Empty for a record that was not screened, and None for a word that is no decision."""
    return WORDS.get(cell.strip().lower())


def tags_in(text: str) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(filter(None, (" ".join(t.lower().split()) for t in re.split("[,;]", text))))
    )


def read(marks: Mapping[str, str] | None) -> Earlier:
    marks = {name: CONTROL_CHARACTERS.sub("", cell) for name, cell in (marks or {}).items()}
    notes = marks.get("notes", "")
    rayyan, found, cell = (
        dict(RAYYAN_FIELD.findall(notes)),
        ASREVIEW_NOTE.search(notes),
        label_in(marks),
    )
    if votes := RAYYAN_VOTE.findall(rayyan.get("INCLUSION", "")):
        verdicts = {name: verdict for name, word in votes if (verdict := verdict_of(word))}
        reason = rayyan.get("EXCLUSION-REASONS", "").partition(",")[0].strip()
        own_notes = notes.partition("USER-NOTES:")[2].strip()
        return Earlier(verdicts, reason, own_notes, tags_in(rayyan.get("LABELS", "")))
    marks |= dict(OWN_NOTE.findall(notes)) if found else {}
    label = cell or (found[0] if found else "")
    if not (verdict := verdict_of(label)):
        return Earlier({}, unknown=label if verdict is None else "")
    reason, note, tags = (
        unguarded(next(filter(None, map(marks.get, names)), ""))
        for names in (REASON_HEADERS, ["asreviewnote", "note", *["notes"] * bool(cell)], ["tags"])
    )
    return Earlier({"": verdict}, reason, note, tags_in(tags))
