"""The words of a sentence as a chemist sees them: "Pd(OAc)2" is one, and "80 °C" are two."""

import re
from collections.abc import Iterator
from typing import NamedTuple

OPENING, CLOSING = "([{", ")]}"
QUOTES = '"“”‘'
STOPS = ",.;:!?" + QUOTES
CHUNK = re.compile(r"\S+")
INNER_BORDER = re.compile(
    r"(%|[°º]C?|℃|(?<=[^\W_]{2})/(?=\w\w)|(?<=[)\d])/(?=[^\W\d])|(?<=,)(?=[a-z]{3,}$)"
    r"|[-‐–](?=(?:(?:co-?)?cataly[sz]ed|mediated|promoted|assisted|induced|dependent|free)$))"
)


class Token(NamedTuple):
    start: int
    end: int
    word: str


def closer_of_first(word: str) -> int:
    """Where the bracket that opens the word is closed, or -1."""
    depth = 0
    for place, character in enumerate(word):
        depth += (character in OPENING) - (character in CLOSING)
        if not depth:
            return place
    return -1


def core(word: str) -> tuple[int, int]:
    """What is left without the punctuation around a word. A name keeps its own brackets."""
    start, end = 0, len(word)
    while start < end:
        rest = word[start:end]
        if rest[-1] in STOPS or (
            rest[-1] in CLOSING and sum(map(rest.count, CLOSING)) > sum(map(rest.count, OPENING))
        ):
            end -= 1
        elif rest[0] in QUOTES or (
            rest[0] in OPENING
            and closer_of_first(rest) in (-1, len(rest) - 1 if rest[0] == "(" else -1)
        ):
            start += 1
        else:
            break
    return start, end


def split_chunk(chunk: str) -> Iterator[str]:
    if chunk.isalnum():
        yield chunk
        return
    start, end = core(chunk)
    yield from chunk[:start]
    yield from filter(None, INNER_BORDER.split(chunk[start:end]))
    yield from chunk[end:]


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens = []
    for chunk in CHUNK.finditer(text, start, end):
        place = chunk.start()
        for word in split_chunk(chunk[0]):
            tokens.append(Token(place, place := place + len(word), word))
    return tokens
