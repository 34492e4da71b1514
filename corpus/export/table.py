import csv
import io
import re
from collections.abc import Iterable

from corpus.export.common import marked_authors
from corpus.markup import protected
from corpus.papers import FullPaper

COLUMNS = (
    "source_id pmid doi title authors year date journal journal_abbreviation volume issue pages "
    "abstract mesh keywords publication_types languages issn pmcid retracted note"
).split()
# With a byte order mark, Excel reads UTF-8.
HEAD = "\ufeff" + ",".join(COLUMNS) + "\r\n"
FORMULA = re.compile(r"'*[-=+@＝＋－＠\t\r]")
EMPTY_CELLS = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"}


def guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text, and a reader from dropping it."""
    return f"'{text}" if FORMULA.match(text) or text.lstrip("'") in EMPTY_CELLS else text


def unguarded(cell: str) -> str:
    if cell.startswith("'") and guarded(cell[1:]) == cell:
        return cell[1:]
    if cell.startswith('="') and cell.endswith('"'):  # EBSCO's way to keep a number as text.
        return cell[2:-1]
    return "" if cell in EMPTY_CELLS else cell


def cell_of(value: object) -> str:
    if isinstance(value, list):
        # A lone item ends with a semicolon if its commas could be taken to part a list.
        is_unclear = len(value) == 1 and (value[0].count(",") > 0 or " and " in value[0])
        value = "; ".join(value) + ";" * is_unclear
    return guarded(protected("yes" if value is True else str(value or "")))


def line_of(values: Iterable[object]) -> str:
    line = io.StringIO()
    # Every cell is quoted, for the spreadsheets that also split at semicolons.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(cell_of, values))
    return line.getvalue()


def write(paper: FullPaper, further: Iterable[object] = ()) -> str:
    values = {name: getattr(paper.citation, name) for name in COLUMNS[:-1]}
    values |= {"authors": marked_authors(paper.citation), "note": paper.note}
    return line_of([*values.values(), *further])
