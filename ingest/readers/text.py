"""A file's content: streamed where files are huge, and otherwise held whole."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import webencodings

from biotext.files import unpacked
from ingest.readers.entries import BadFile

CHUNK = 1 << 16
MOST_UNPACKED_BYTES = 8 << 30
MOST_WHOLE_BYTES = 512 << 20
TOO_LARGE_UNPACKED = f"unpacked, it is over the limit of {MOST_UNPACKED_BYTES >> 30} GiB"
TOO_LARGE_WHOLE = (
    f"it is over this format's limit of {MOST_WHOLE_BYTES >> 20} MiB; export it in parts"
)

OnShare = Callable[[float], None]


def chunks_of(stream: io.BufferedReader) -> Iterator[bytes]:
    try:
        content, size = unpacked(stream), 0
        # `read` would drop what it had unpacked when it met damage; `read1` loses nothing.
        while chunk := content.read1(CHUNK):  # type: ignore[attr-defined]
            if content is not stream and (size := size + len(chunk)) > MOST_UNPACKED_BYTES:
                raise BadFile(TOO_LARGE_UNPACKED)
            yield chunk
    except EOFError as error:
        raise Damaged("the file is truncated: its gzip data ends early") from error
    except (zlib.error, gzip.BadGzipFile) as error:
        raise Damaged(f"the file's gzip data is damaged ({error})") from error


class Damaged(BadFile):
    pass


def streamed(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Bytes that do not decode are kept as surrogates, which sink only the record they are in."""
    try:
        yield from webencodings.iter_decode(chunks, encoding, errors="surrogateescape")[0]
    except (UnicodeError, LookupError) as error:
        raise BadFile(f"the file's text cannot be decoded ({error})") from error


def as_written(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def decoded(content: bytes) -> str:
    return as_written(content).replace("\r\n", "\n").replace("\r", "\n")


@dataclass
class Lines:
    text: str
    on_share: OnShare

    def __iter__(self) -> Iterator[tuple[int, str]]:
        start, number = 0, 1
        while start < len(self.text):
            end = self.text.find("\n", start + CHUNK) % (len(self.text) + 1)
            block = self.text[start:end].split("\n")
            self.on_share(start / len(self.text))
            yield from enumerate(block, number)
            start, number = end + 1, number + len(block)
