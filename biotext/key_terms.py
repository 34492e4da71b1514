"""The phrases that say what a paper is about."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

from spacy.tokens import Doc

from biotext.annotation import Mention
from biotext.stopwords import COMMON_WORDS, NO_ENTITY

MOST_TERMS = 12
LONGEST_PHRASE = 4
TITLE_WEIGHT = 2.0
CONTENT_TOKEN = re.compile(r"(?=.*[^\W\d_]{2}|[^\W\d_]\d|[A-Z]\w)[\w\[][^=<>%]*")
NOT_A_NOUN = re.compile(r"(?:[^e]ed|ly|ble|ous|ive|ical|[^s]ic)$")

# Where a phrase starts and ends, and the name it is counted under.
Occurrence = tuple[int, int, str]


@lru_cache(maxsize=100_000)
def is_content(token: str) -> bool:
    return token.lower() not in COMMON_WORDS and bool(CONTENT_TOKEN.fullmatch(token))


@lru_cache(maxsize=100_000)
def noun_phrase(run: str) -> str:
    """A run of content words, cut down to the noun phrase that it most likely is."""
    words = run.split(" ")
    while words and NOT_A_NOUN.search(words[-1]):
        words.pop()
    while words and words[0].endswith("ly"):
        words.pop(0)
    return " ".join(words[-LONGEST_PHRASE:])


def phrases(doc: Doc, text: str) -> Iterator[Occurrence]:
    """The model's entities where there is a model; else runs of content words."""
    if doc.has_annotation("ENT_IOB"):
        for entity in doc.ents:
            if any(is_content(token.text) for token in entity):
                yield entity.start_char, entity.end_char, entity.text
        return
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).T.tolist()
    first = last = -1
    for start, length in zip([*starts, 0], [*lengths, 0], strict=True):
        if is_content(text[start : start + length]):
            first, last = (start if first < 0 else first), start + length
        elif first >= 0:
            if phrase := noun_phrase(text[first:last]):
                first = text.rindex(phrase, first, last)
                yield first, first + len(phrase), phrase
            first = -1


@lru_cache(maxsize=100_000)
def as_term(written: str) -> tuple[str, str, float]:
    """Its spelling, the key under which it is counted, and the worth of its length."""
    name = written.replace("’", "'")
    key = name.lower().replace("'s ", " ").replace("-", " ").removesuffix("s")
    return name, key, 1.0 if " " in name else 0.6


def rank(
    concepts: Iterable[Occurrence], free_phrases: Iterable[Occurrence], title_length: int
) -> list[str]:
    """Frequent, long, known to the vocabulary and in the title are each good."""
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for weight, occurrences in ((1.5, concepts), (1.0, free_phrases)):
        for start, _, written in occurrences:
            name, key, worth = as_term(written)
            # Prefer the spelling from inside a sentence to one capitalised by its place.
            if key not in spellings or name[0].islower():
                spellings[key] = name
            place = TITLE_WEIGHT if start < title_length else 1.0
            scores[key] = scores.get(key, 0.0) + weight * worth * place
    chosen: list[str] = []
    said = ""
    for key in sorted(scores, key=scores.__getitem__, reverse=True):
        if f" {key} " not in said:
            chosen.append(key)
            said += f" {key} |"
            if len(chosen) == MOST_TERMS:
                break
    return [spellings[key] for key in chosen]


def cuts_or_repeats(start: int, end: int, starts: list[int], ends: list[int]) -> bool:
    """Whether a phrase is one of the sorted spans, or holds only a part of one."""
    first, last = bisect_left(ends, start + 1), bisect_left(starts, end) - 1
    if first > last:
        return False
    return starts[first] < start or ends[last] > end or (starts[first], ends[first]) == (start, end)


def choose(
    doc: Doc, text: str, mentions: list[Mention], long_forms: dict[str, str], title_length: int
) -> list[str]:
    """From the outermost mentions, and the noun phrases that leave these whole."""
    starts: list[int] = []
    ends: list[int] = []
    for mention in mentions:
        if not ends or mention.start >= ends[-1]:
            starts.append(mention.start)
            ends.append(mention.end)
    free = [
        (start, end, long_forms.get(name, name))
        for start, end, name in phrases(doc, text)
        if not cuts_or_repeats(start, end, starts, ends)
    ]
    # "breast" is no key term of a paper that only ever says "breast cancer".
    phrase_starts = {start for start, _, _ in free}
    named = [
        (start, end, long_forms.get(name, name))
        for start, end in zip(starts, ends, strict=True)
        if " " in (name := text[start:end])
        or (start not in phrase_starts and is_content(name) and name.lower() not in NO_ENTITY)
    ]
    return rank(named, free, title_length)
