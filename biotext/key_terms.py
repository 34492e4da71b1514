"""The phrases that say what a paper is about."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from spacy.tokens import Doc

from biotext.stopwords import COMMON_WORDS

MOST_TERMS = 12
LONGEST_PHRASE = 4
TITLE_WEIGHT = 2.0
CONTENT_TOKEN = re.compile(r"(?=.*[^\W\d_]{2}|[^\W\d_]\d|[A-Z]\w)[\w\[][^=<>%]*")
NOT_A_NOUN = re.compile(r".*(?:[^e]ed|ly|ble|ous|ive|ical|[^s]ic)")

# Where a phrase starts and ends, and the name it is counted under.
Occurrence = tuple[int, int, str]


@lru_cache(maxsize=200_000)
def is_content(token: str) -> bool:
    return token.lower() not in COMMON_WORDS and bool(CONTENT_TOKEN.fullmatch(token))


def trimmed(words: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A run of content words, cut down to the noun phrase that it most likely is."""
    while words and NOT_A_NOUN.fullmatch(words[-1][1]):
        words = words[:-1]
    while words and words[0][1].endswith("ly"):
        words = words[1:]
    return words[-LONGEST_PHRASE:]


def phrases(doc: Doc, text: str) -> Iterator[Occurrence]:
    """The model's entities where there is a model; else runs of content words."""
    if doc.has_annotation("ENT_IOB"):
        for entity in doc.ents:
            if any(is_content(token.text) for token in entity):
                yield entity.start_char, entity.end_char, entity.text
        return
    run: list[tuple[int, str]] = []
    for start, length in [*doc.to_array(["IDX", "LENGTH"]).tolist(), (0, 0)]:
        token = text[start : start + length]
        if is_content(token):
            run.append((start, token))
        elif run:
            if words := trimmed(run):
                first, end = words[0][0], words[-1][0] + len(words[-1][1])
                yield first, end, text[first:end]
            run = []


def rank(
    concepts: Iterable[Occurrence], free_phrases: Iterable[Occurrence], title_length: int
) -> list[str]:
    """Frequent, long, known to the vocabulary and in the title are each good."""
    scores: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for weight, occurrences in ((1.5, concepts), (1.0, free_phrases)):
        for start, _, name in occurrences:
            key = name.lower().removesuffix("s")
            # Prefer the spelling from inside a sentence to one capitalised by its place.
            if key not in spellings or name[0].islower():
                spellings[key] = name
            length = 1.0 if " " in name else 0.6
            scores[key] += weight * length * (TITLE_WEIGHT if start < title_length else 1)  # type: ignore[assignment]
    chosen: list[str] = []
    for key, _ in scores.most_common():
        if not any(f" {key} " in f" {other} " for other in chosen):
            chosen.append(key)
            if len(chosen) == MOST_TERMS:
                break
    return [spellings[key] for key in chosen]
