"""From a stream of bytes to records. The format is told by content, never by the file's name."""

import io
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import PurePosixPath
from typing import IO, cast

import webencodings

from biotext.files import in_numeric_order
from corpus.derive import Statement
from ingest.readers import bibtex, endnote, medline, ris, tables, text
from ingest.readers.entries import BadFile, Entry, Rejected, Unread
from ingest.readers.jsonl import read_jsonl
from ingest.readers.pubmed_xml import declared_encoding, read_pubmed_xml
from ingest.readers.text import Damaged, Lines, OnShare

__all__ = ["BadFile", "Entry", "Rejected", "Unread", "read"]

FORMATS = "PubMed XML, MEDLINE (.nbib), RIS, EndNote XML, BibTeX, CSV, TSV, xlsx and JSON Lines"
MOST_MEMBERS = 10_000
OTHER_FORMATS = [
    (r"%PDF", "a PDF"),
    (r"(?is)(<\?xml[^>]*>\s*)?<(!doctype html|html)", "a web page"),
    (r"\[\s*[{\]]", "one JSON array, not one JSON object a line"),
    (r"\{\\rtf", "an RTF document"),
    (r"FN (Clarivate|Thomson)", "Web of Science's plain text; export RIS or Excel there"),
    (r"(?s).{0,4}\x11.{0,2}\x1a", "an old Office file; save it as .xlsx"),
]
TAGGED = [
    (ris.LOOKS_LIKE, ris.read_ris),
    (medline.LOOKS_LIKE, medline.read_medline),
    (bibtex.LOOKS_LIKE, bibtex.read_bibtex),
]

Reader = Callable[[Lines], Iterator[Entry]]


def reader_for(start: str) -> Reader | None:
    """Any of these can quote another inside a record, so the one that begins first counts."""
    if start.startswith("<") and endnote.LOOKS_LIKE.search(start, 0, 2000):
        return endnote.read_endnote
    found = [(hit.start(), reader) for sign, reader in TAGGED if (hit := sign.search(start))]
    place, reader = min(found, key=lambda pair: pair[0], default=(len(start), None))
    if start[0] not in "<{" and (delimiter := tables.delimiter_of(start[:place])):
        return partial(tables.read_delimited, delimiter=delimiter)
    return None if start.startswith(("<?", "<!", '{"')) else reader


def read_whole(chunks: Iterator[bytes], reader: Reader, on_share: OnShare) -> Iterator[Entry]:
    content = io.BytesIO()
    try:
        for chunk in chunks:
            if content.tell() + content.write(chunk) > text.MOST_WHOLE_BYTES:
                raise BadFile(text.TOO_LARGE_WHOLE)
    except Damaged:
        lines = Lines(text.decoded(content.getvalue().rpartition(b"\n")[0]), on_share)
        records = (each for each in reader(lines) if isinstance(each, Statement | Rejected))
        yield from (whole for whole, _ in pairwise(records))  # The last may have been cut.
        raise
    lines = Lines(text.decoded(content.getvalue()), on_share)
    content.close()
    yield from reader(lines)


def read_members(archive: zipfile.ZipFile, on_share: OnShare) -> Iterator[Entry]:
    def is_wanted(member: zipfile.ZipInfo) -> bool:
        parts = PurePosixPath(member.filename).parts
        return not (member.is_dir() or any(part.startswith((".", "__MACOSX")) for part in parts))

    members = sorted(
        filter(is_wanted, archive.infolist()), key=lambda m: in_numeric_order(m.filename)
    )
    if not 0 < len(members) <= MOST_MEMBERS:
        raise BadFile(f"an archive must hold from 1 to {MOST_MEMBERS:,} files")
    for number, member in enumerate(members):
        try:
            on_share(number / len(members))
            if member.flag_bits & 1:
                raise BadFile("it needs a password; unpack the archive first")
            with archive.open(member) as file:
                for entry in read(cast(io.BufferedReader, file), is_member=True):
                    if isinstance(entry, Statement):
                        yield entry
                    else:
                        yield entry._replace(where=f"{member.filename}, {entry.where}")
        except (BadFile, NotImplementedError) as error:
            yield Unread(member.filename, str(error))
        except zipfile.BadZipFile, OSError, ValueError:
            yield Unread(member.filename, "its place in the archive is damaged")


def read_zip(file: IO[bytes], on_share: OnShare, is_member: bool) -> Iterator[Entry]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, zlib.error, ValueError, NotImplementedError) as error:
        raise BadFile("the zip archive or workbook is truncated or damaged") from error
    names, size = archive.namelist(), sum(each.file_size for each in archive.infolist())
    if size > text.MOST_UNPACKED_BYTES:
        raise BadFile(text.TOO_LARGE_UNPACKED)
    if "xl/workbook.xml" in names:
        if size > text.MOST_WHOLE_BYTES:
            raise BadFile(f"unpacked, {text.TOO_LARGE_WHOLE}")
        yield from tables.read_xlsx(file, on_share)
    elif "[Content_Types].xml" in names or "mimetype" in names:
        raise BadFile(f"this is an office document other than .xlsx; litrec reads {FORMATS}")
    elif is_member:
        raise BadFile("this is an archive inside an archive; unpack the outer one first")
    else:
        yield from read_members(archive, on_share)


def read(
    stream: io.BufferedReader, on_share: OnShare = lambda _: None, is_member: bool = False
) -> Iterator[Entry]:
    """A format that is not streamed tells `on_share` how much of the file it has done."""
    rest, head, damage = text.chunks_of(stream), b"", []
    try:
        while len(head) < 4 * text.CHUNK and (chunk := next(rest, b"")):
            head += chunk
    except Damaged as error:
        damage.append(error)

    def all_chunks() -> Iterator[bytes]:
        yield from chain([head], rest)
        if damage:
            raise damage[0]

    chunks = all_chunks()
    if head.startswith(b"PK\x03\x04"):
        with tempfile.TemporaryFile() as file:
            file.writelines(chunks)
            yield from read_zip(file, on_share, is_member)
        return
    if not (start := webencodings.decode(head, "utf-8")[0].lstrip()):
        raise damage[0] if damage else BadFile("the file is empty")
    start = start.replace("\r\n", "\n").replace("\r", "\n")
    for pattern, name in OTHER_FORMATS:
        if re.match(pattern, start):
            raise BadFile(f"this is {name}. litrec reads {FORMATS}")
    if reader := reader_for(start):
        yield from read_whole(chunks, reader, on_share)
    elif start.startswith("<"):
        yield from read_pubmed_xml(text.streamed(chunks, declared_encoding(head)))
    elif re.search(r'^\s*\{\s*"', start, re.MULTILINE) or start.startswith("{"):
        yield from read_jsonl(text.streamed(chunks, "utf-8"))
    else:
        raise BadFile(f"this is not a known format. litrec reads {FORMATS}; {tables.NEEDS_HEADER}")
