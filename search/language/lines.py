"""Splitting a pasted strategy into its numbered lines."""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

from corpus.errors import Refusal
from search.language import signs
from search.language.remarks import Remark, span

if TYPE_CHECKING:
    from search.language.tree import Node

MOST_LINES = 500
ANY_OPERATOR = r"(?:and|or|not|adj[0-9]*)"
LABEL = re.compile(rf"(?i)#?([0-9]{{1,3}})(?:[.:)]\s*|\s+)(?=\S)(?!{ANY_OPERATOR}{signs.END})")
OPENS_WITH_OPERATOR = re.compile(rf"(?i){ANY_OPERATOR}{signs.END}")
ENDS_WITH_OPERATOR = re.compile(rf"(?i){signs.START}{ANY_OPERATOR}$")
# What Ovid and PubMed put around a line when they save a history.
BEFORE_THE_QUERY = re.compile(r"Search:?\s+(?=\S)")
AFTER_THE_QUERY = re.compile(
    r"(?<=\S)(?:\s+Sort by:.*|\s+\([0-9][0-9,]*(?: hits| results)?\)|[;,]"
    r"|(?:\t|  )\s*[0-9][0-9,]*(?:\s+[0-9]{1,2}:[0-9:]+)?)$"
)
# Or a year, or a PMID.
MAYBE_A_COUNT = re.compile(r"(?:(?<=[\])/.])|(?<=#[0-9])|(?<=#[0-9]{2})) [0-9][0-9,]*$")


@dataclass(eq=False)
class Line:
    """A stretch of the query. One without a number is a title, and is not searched."""

    query: str
    start_pos: int
    end_pos: int
    number: int | None = None
    is_ovid: bool = False
    is_alone: bool = True
    tree: Node | None = None
    remarks: list[Remark] = field(default_factory=list)
    # With its references written out. Empty where that would be too long.
    in_full: str = ""
    in_pubmed: str = ""
    count: int | None = None

    @property
    def text(self) -> str:
        return self.query[self.start_pos : self.end_pos]

    @property
    def error(self) -> Remark | None:
        return next((each for each in self.remarks if each.kind == "error"), None)

    def warn(self, message: str) -> None:
        self.remarks.append(Remark("warning", message, span(self)))


def depth_of(line: Line) -> int:
    bare = signs.QUOTED.sub("", line.text)
    return sum(map(bare.count, "([")) - sum(map(bare.count, ")]"))


def take_labels(rows: list[Line]) -> bool:
    """Whether the lines bring their own numbers."""
    labels = [(row, found) for row in rows if (found := LABEL.match(row.text))]
    numbers = [int(found[1]) for _, found in labels]
    if len(rows) == 1:
        is_numbered = bool(labels) and rows[0].text.startswith("1. ")
    else:
        is_numbered = len(numbers) > 1 and abs(numbers[0] - numbers[1]) == 1
    for row, found in labels if is_numbered else ():
        row.number, row.start_pos = int(found[1]), row.start_pos + found.end()
    return is_numbered


def is_rest_of_numbered(line: Line, row: Line) -> bool:
    """Right below a numbered line, a row is the rest of it, unless one of the two is a title."""
    if line.number is None or line.query.count("\n", line.end_pos, row.start_pos) > 1:
        return False
    if not signs.has_syntax(line.text):
        return line.text[0].islower() and ":" not in line.text and row.text[0].isalpha()
    is_title = row.text[0].isupper() and not signs.has_syntax(row.text)
    return not (is_title or signs.LINE_NUMBERS.fullmatch(row.text.replace("#", "")))


def goes_on(line: Line, later: list[Line]) -> bool:
    """Whether a line was only wrapped, and the first of the later rows is the rest of it."""
    if (following := later[0]).number is not None:
        return False
    if (
        ENDS_WITH_OPERATOR.search(line.text[-20:])
        or OPENS_WITH_OPERATOR.match(following.text)
        or is_rest_of_numbered(line, following)
    ):
        return True
    if line.text.count('"') % 2 and following.text.count('"') % 2:
        return line.text.rpartition('"')[0][-1:] in ("", " ", "(")
    if (depth := depth_of(line)) <= 0:
        return False
    for row, total in zip(later, accumulate(map(depth_of, later)), strict=True):
        if row.number is not None or depth + total <= 0:
            return row.number is None
    return False


def trim(line: Line) -> None:
    """Leave the query alone of what a saved history holds."""
    if line.number is not None and (found := BEFORE_THE_QUERY.match(line.text)):
        line.start_pos += found.end()
    for ending in (AFTER_THE_QUERY, AFTER_THE_QUERY, MAYBE_A_COUNT):
        found = ending.search(line.text)
        if found and not ENDS_WITH_OPERATOR.search(line.text[: found.start()]):
            line.end_pos = line.start_pos + found.start()
            if ending is MAYBE_A_COUNT:
                line.warn(f"“{found[0].strip()}” at its end was taken for a count, and left out.")
    bare, bracket, _ = line.text.rpartition(" [")
    is_combination = re.fullmatch(f"(?i){signs.COMBINATION}", bare) or signs.LINE_NUMBERS.fullmatch(
        bare
    )
    if bracket and is_combination and line.text.endswith("]"):
        line.end_pos = line.start_pos + len(bare)  # Ovid's comment.


def unwrapped(rows: list[Line]) -> list[Line]:
    lines = rows[:1]
    for place, row in enumerate(rows[1:], 1):
        if goes_on(lines[-1], rows[place:]):
            lines[-1].end_pos = row.end_pos
        else:
            lines.append(row)
    return lines


def number_the_rest(lines: list[Line]) -> None:
    """Under "2. Population", the next line is number 2."""
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if not signs.has_syntax(line.text):
            if following and following.number is None and signs.has_syntax(following.text):
                line.number, following.number = None, line.number
            if line.number is None:
                line.warn("This line is taken for a title, and is not searched.")
        elif line.number is None and following is None:
            line.number = max(each.number or 0 for each in lines) + 1
        elif line.number is None:
            message = "This line has no number, though others have. Number it, or join it to one."
            line.remarks.append(Remark("error", message, span(line)))


def rows_of(query: str) -> list[Line]:
    return [Line(query, *found.span()) for found in re.finditer(r"\S(?:[^\n]*\S)?", query)]


def is_boolean(query: str) -> bool:
    """A line's number or its last comma may hide the only sign."""
    rows = rows_of(query)[:MOST_LINES]
    if rows[1:]:
        take_labels(rows)
        for row in rows:
            trim(row)
    return signs.has_syntax(query) or any(signs.has_syntax(row.text) for row in rows)


def split(query: str) -> list[Line]:
    if len(rows := rows_of(query)) > MOST_LINES:
        raise Refusal(f"The strategy has more lines than the limit of {MOST_LINES}.")
    is_numbered = take_labels(rows)
    lines = unwrapped(rows)
    for line in lines if lines[1:] else ():
        line.is_alone = False
        trim(line)
    if is_numbered:
        number_the_rest(lines)
        numbers = [line.number for line in lines if line.number is not None]
        if numbers == sorted(numbers, reverse=True):
            lines.reverse()  # PubMed lists its history from the newest.
    else:
        for number, line in enumerate(lines, 1):
            line.number = number
    is_ovid = any(signs.is_ovid(line.text) for line in lines)
    for line in lines:
        line.is_ovid = not signs.has_pubmed_tag(line.text) and bool(
            is_ovid
            or signs.HINTS_AT_OVID.search(line.text)
            or (signs.LINE_NUMBERS.fullmatch(line.text) and (lines[1:] or line.text.islower()))
        )
    return lines
