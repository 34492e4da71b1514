"""CSV, TSV and xlsx, with a header somewhere in the first rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from corpus.export.table import unguarded
from ingest.readers.columns import ONE_IS_NEEDED, columns_of, database_of, mark_columns
from ingest.readers.entries import MOST_RECORD_CHARACTERS, BadFile, Entry, Rejected, Remark
from ingest.readers.fields import NOTHING, Given, entries_of
from ingest.readers.names import split_at, split_authors
from ingest.readers.text import Lines

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 100
NEEDS_HEADER = "a table needs a column named title, abstract, PMID or DOI"
# As PubMed's CSV writes it: "Elife. 2022 Nov 30;11(2):e80092. doi: …"
CITATION = re.compile(r"\w;([^(:.]+)(?:\(([^)]*)\))?(?::([^. ]+))?")

csv.field_size_limit(MOST_RECORD_CHARACTERS)


class Row(NamedTuple):
    where: str
    cells: list[str]
    is_damaged: bool = False


def items_of(cell: str, also_at_commas: bool = False) -> list[str]:
    marks = ";|," if also_at_commas else ";|"
    return split_at(cell, next((mark for mark in marks if mark in cell), ";"))


def given_of(cells: list[str], columns: dict[str, int]) -> Given:
    values = {field: cells[place].strip() for field, place in columns.items() if place < len(cells)}

    def cell(field: str) -> str:
        return unguarded(values.get(field, ""))

    def number(field: str) -> str:
        return re.sub(r"^([0-9]+)\.0$", r"\1", cell(field))

    cited = found.groups("") if (found := CITATION.search(cell("citation"))) else ("", "", "")
    return Given(
        title=cell("title"),
        abstract=cell("abstract"),
        authors=split_authors(" ".join(cell("authors").split())),
        journal=cell("journal"),
        journal_abbreviation=cell("journal_abbreviation"),
        dates=[re.sub("^([12])[,.]", r"\1", cell("year")), cell("date"), cell("early_date")],
        volume=number("volume") or cited[0],
        issue=number("issue") or cited[1],
        pages=number("pages") or cited[2] or number("article_number"),
        end_page=number("end_page"),
        issn=cell("issn"),
        doi=cell("doi"),
        pmid=cell("pmid"),
        pmcid=cell("pmcid"),
        source_id=number("source_id"),
        keywords=items_of(cell("keywords"), also_at_commas=True),
        mesh=[each.partition("/")[0].strip("* ") for each in items_of(cell("mesh"))],
        publication_types=items_of(cell("publication_types")),
        languages=items_of(cell("languages")),
        retracted=cell("retracted").lower() not in NOTHING,
        links_and_notes=f"{cell('url')}\n{cell('notes')}",
    )


def header_among(rows: list[Row]) -> tuple[int, int]:
    """How many columns the likeliest header names, and its place."""
    scores = [len(columns_of(row.cells)) for row in rows] or [0]
    return max(scores), scores.index(max(scores))


def read_rows(rows: Iterator[Row], file_format: str) -> Iterator[Entry]:
    top = list(islice(rows, ROWS_ABOVE_HEADER))
    known, place = header_among(top)
    if not known:
        raise BadFile(NEEDS_HEADER)
    header = top[place].cells
    columns, database, is_empty = columns_of(header), database_of(header), True
    marked = mark_columns(header)
    for where, cells, is_damaged in chain(top[place + 1 :], rows):
        if cells == header or not any(map(str.strip, cells)):
            continue
        is_empty = False
        if is_damaged:
            yield Rejected(where, "a quotation mark is not closed, or not doubled inside its cell")
        elif len(cells) == 1 and 0 not in map(columns.get, ONE_IS_NEEDED):
            yield Remark(where, f"“{cells[0][:60]}” is no row of the table, and is passed over")
        elif file_format == "csv" and any(map(str.strip, cells[len(header) :])):
            why = f"the row has {len(cells)} cells and the header {len(header)}"
            yield Rejected(where, why)
        else:
            given = given_of(cells, columns)
            given.database = database
            given.marks = {name: "".join(cells[at : at + 1]).strip() for name, at in marked.items()}
            yield from entries_of(given, file_format, where)
    if is_empty:
        raise BadFile("the file is empty: the table has no row below its header")


def text_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """After a stray quote, reading starts again at the next line, so it swallows no row."""
    start = width = 0
    while start < len(lines):
        offset = start
        rest = (f"{lines[place]}\n" for place in range(offset, len(lines)))
        reader = csv.reader(
            rest, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
        )
        try:
            for cells in reader:
                yield Row(f"line {start + 1}", cells)
                start, width = offset + reader.line_num, max(width, len(cells))
        except csv.Error:
            # Tab-separated exports often do not quote at all.
            cells = lines[start].split(delimiter)
            is_whole = delimiter == "\t" and len(cells) >= width - 1
            yield Row(f"line {start + 1}", cells, is_damaged=not is_whole)
            start += 1


def delimiter_of(head: str) -> str | None:
    lines = head.splitlines()[: 5 * ROWS_ABOVE_HEADER]
    known = {
        each: header_among(list(islice(text_rows(lines, each), ROWS_ABOVE_HEADER)))[0]
        for each in DELIMITERS
    }
    best = max(known, key=known.__getitem__)
    return best if known[best] else None


def read_delimited(lines: Lines, delimiter: str) -> Iterator[Entry]:
    def reported(rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            lines.on_share(int(row.where.removeprefix("line ")) / len(every))
            yield row

    every = lines.text.split("\n")
    return read_rows(reported(text_rows(every, delimiter)), "csv")


def sheet_rows(sheet: Any, on_share: Callable[[float], None]) -> Iterable[Row]:
    from openpyxl.utils.escape import unescape

    claimed = sheet.max_row
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        on_share(min(1, number / claimed) if claimed else 0)
        cells = ["" if value is None else unescape(str(value)) for value in values]
        yield Row(f"sheet “{sheet.title}”, row {number}", cells)


def read_xlsx(file: IO[bytes], on_share: Callable[[float], None]) -> Iterator[Entry]:
    """Every visible sheet that has a header."""
    import openpyxl

    refusals = []
    try:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            try:
                yield from read_rows(iter(sheet_rows(sheet, on_share)), "xlsx")
            except BadFile as refusal:
                refusals.append(refusal)
    except Exception as error:  # Its XML and zip readers each have errors of their own.
        raise BadFile(f"the workbook is damaged ({type(error).__name__})") from error
    if len(refusals) == len(sheets):
        raise refusals[0] if refusals else BadFile(NEEDS_HEADER)
