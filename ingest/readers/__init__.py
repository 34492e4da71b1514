"""From a stream of bytes to records. The format is told by content, never by the file's name."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain

import webencodings

from biotext.files import unpacked
from ingest.readers.entries import BadFile, Entry, Rejected
from ingest.readers.jsonl import read_jsonl
from ingest.readers.pubmed_xml import declared_encoding, read_pubmed_xml

__all__ = ["BadFile", "Entry", "Rejected", "read"]

CHUNK = 1 << 16
SUPPORTED = "litrec reads PubMed XML and JSON Lines, gzipped or not"
OTHER_FORMATS = [
    (r"PK\x03\x04", "a zip archive or an Office file"),
    (r"%PDF", "a PDF"),
    (r"(?is)(<\?xml[^>]*>\s*)?<(!doctype html|html)", "a web page"),
    (r"PMID- ", "PubMed's text format (MEDLINE)"),
    (r"TY  - ", "RIS"),
    (r"@\w+\{", "BibTeX"),
    (r"\[\s*[{\]]", "one JSON array, not one JSON object a line"),
]


def chunks_of(stream: io.BufferedReader) -> Iterator[bytes]:
    try:
        content = unpacked(stream)
        # `read` would drop what it had unpacked when it met damage; `read1` loses nothing.
        while chunk := content.read1(CHUNK):  # type: ignore[attr-defined]
            yield chunk
    except EOFError as error:
        raise BadFile("the file is truncated: its gzip data ends early") from error
    except (zlib.error, gzip.BadGzipFile) as error:
        raise BadFile(f"the file's gzip data is damaged ({error})") from error


def text_of(stream: io.BufferedReader) -> Iterator[str]:
    """Bytes that do not decode are kept as surrogates, which sink only the record they are in."""
    chunks = chunks_of(stream)
    head = next(chunks, b"")
    try:
        yield from webencodings.iter_decode(
            chain([head], chunks), declared_encoding(head), errors="surrogateescape"
        )[0]
    except (UnicodeError, LookupError) as error:
        raise BadFile(f"the file's text cannot be decoded ({error})") from error


def read(stream: io.BufferedReader) -> Iterator[Entry]:
    text = text_of(stream)
    head = ""
    while not head.strip():
        if not (chunk := next(text, "")) or len(head) > 16 * CHUNK:
            raise BadFile("the file is empty")
        head += chunk
    start = head.lstrip()
    for pattern, name in OTHER_FORMATS:
        if re.match(pattern, start):
            raise BadFile(f"this is {name}; {SUPPORTED}")
    if start.startswith("<"):
        yield from read_pubmed_xml(chain([head], text))
    elif re.search(r'^\s*\{\s*"', start, re.MULTILINE) or start.startswith("{"):
        yield from read_jsonl(chain([head], text))
    else:
        raise BadFile(f"this is not a known format; {SUPPORTED}")
