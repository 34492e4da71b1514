"""A file in which every record has its decision, as a simulation needs it."""

from pathlib import Path

from corpus.citation import Citation
from corpus.derive import Statement
from corpus.errors import Refusal
from ingest import readers
from litrec.screening import earlier

MOST_ROWS = 200_000


def label_of(entry: Statement | readers.Rejected, row: int) -> bool:
    marks = dict(entry.marks or {})
    if isinstance(entry, readers.Rejected) and not marks:
        raise Refusal(f"{entry.where}: {entry.why}.")
    # ASReview's export of a labelled set has both, and its own column is only what was screened.
    found = earlier.read(
        {"labelincluded": marks["labelincluded"]} if "labelincluded" in marks else marks
    )
    if (verdicts := {*found.verdicts.values()}) not in ({"include"}, {"exclude"}):
        if not found.verdicts and earlier.label_in(marks) is None:
            raise Refusal("The file needs a column label_included, with 1 or 0 in every row.")
        raise Refusal(f"Row {row} has the label “{found.unknown[:40]}”, and needs 1 or 0.")
    return verdicts == {"include"}


def read(path: Path) -> tuple[list[Citation], list[bool]]:
    """Every row is kept, even one with no text, so that row numbers hold."""
    citations, labels = list[Citation](), list[bool]()
    try:
        with path.open("rb") as file:
            for entry in readers.read(file):
                if isinstance(entry, readers.Unread):
                    raise Refusal(f"{entry.where}: {entry.why}.")
                if isinstance(entry, Statement | readers.Rejected):
                    labels.append(label_of(entry, len(labels)))
                    citations.append(entry.citation if isinstance(entry, Statement) else Citation())
                if len(labels) > MOST_ROWS:
                    raise Refusal(f"The file has more rows than the limit of {MOST_ROWS:,}.")
    except readers.BadFile as error:
        raise Refusal(f"{path.name}: {error}.") from error
    return citations, labels
