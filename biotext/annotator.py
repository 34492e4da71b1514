"""From a title and an abstract to mentions, abbreviations and key terms."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc

from biotext import key_terms
from biotext.abbreviations import definitions
from biotext.annotation import Annotation, Correction, Mention
from biotext.encoders import Article
from biotext.files import fingerprint
from biotext.lexicon import Concept, Lexicon, Match
from biotext.spacy_models import load_pipeline

# Raise this when a change alters the annotations, so that libraries are annotated again.
FORMAT = 1
# spaCy keeps every word it has seen; a fresh pipeline now and then keeps memory level.
MOST_NEW_WORDS = 150_000
# The tokenizer's time grows with the square of a token's length.
OVERLONG_TOKEN = re.compile(r"(?<!\S)\S{300,}")


class Annotator:
    def __init__(self, lexicon: Lexicon, model: str, cache: Path, downloads: Path | None) -> None:
        self.lexicon = lexicon
        self.source = (model, cache, downloads)
        self.load()
        self.version = fingerprint(FORMAT, lexicon.version, model, self.nlp.meta["version"])

    def load(self) -> None:
        self.nlp = load_pipeline(*self.source)
        self.most_words = len(self.nlp.vocab) + MOST_NEW_WORDS

    def annotate(
        self, articles: Sequence[Article], corrections: tuple[Correction, ...] = ()
    ) -> tuple[list[Annotation], set[Concept]]:
        """The articles' annotations, and the concepts that these refer to."""
        if len(self.nlp.vocab) > self.most_words:
            self.load()
        texts = [joined(article) for article in articles]
        annotations = []
        concepts: set[Concept] = set()
        for article, text, doc in zip(articles, texts, self.nlp.pipe(texts), strict=True):
            annotation, matches = self.annotate_doc(doc, text, len(article.title))
            annotations.append(annotation)
            concepts.update(match.concept for match in matches)
        return annotations, concepts

    def annotate_doc(self, doc: Doc, text: str, title_end: int) -> tuple[Annotation, list[Match]]:
        defined = {
            short: (long.start_char, long.end_char) for short, long in definitions(doc).items()
        }
        long_forms = {short: text[start:end] for short, (start, end) in defined.items()}
        matches = sorted(
            with_abbreviations(
                list({m[:2]: m for m in self.lexicon.match(text)[::-1]}.values()), defined, text
            )
        )

        def expanded(start: int, end: int, name: str) -> key_terms.Occurrence:
            return start, end, long_forms.get(name, name)

        starts = [match.start for match in matches]
        ends = [match.end for match in matches]
        free = [
            expanded(start, end, name)
            for start, end, name in key_terms.phrases(doc, text)
            if not cuts_or_repeats(start, end, starts, ends)
        ]
        # "breast" is no key term of a paper that only ever says "breast cancer".
        phrase_starts = {start for start, _, _ in free}
        named = [
            expanded(start, end, text[start:end])
            for start, end, _ in matches
            if start not in phrase_starts or " " in text[start:end]
        ]
        mentions = [
            Mention(start, end, concept.type, concept.id) for start, end, concept in matches
        ]
        return Annotation(mentions, key_terms.rank(named, free, title_end), long_forms), matches


def joined(article: Article) -> str:
    """A line break stands for the space after the title, so that no name runs across it."""
    text = f"{article.title}\n{article.abstract}"
    return OVERLONG_TOKEN.sub(lambda token: " " * len(token[0]), text)


def cuts_or_repeats(start: int, end: int, starts: list[int], ends: list[int]) -> bool:
    """Whether a phrase is one of the sorted spans, or holds only a part of one."""
    first, last = bisect_left(ends, start + 1), bisect_left(starts, end) - 1
    if first > last:
        return False
    return starts[first] < start or ends[last] > end or (starts[first], ends[first]) == (start, end)


def with_abbreviations(
    matches: list[Match], defined: dict[str, tuple[int, int]], text: str
) -> Iterator[Match]:
    """An abbreviation means what its own abstract says, whatever the vocabulary says."""
    by_end = {match.end: match for match in matches}
    taken = bytearray(len(text))
    for match in matches:
        if text[match.start : match.end] not in defined:
            taken[match.start : match.end] = b"\1" * (match.end - match.start)
            yield match
    for short, (start, end) in defined.items():
        meaning = by_end.get(end)
        if meaning is None or meaning.start > start:
            continue
        place = text.find(short)
        while place >= 0:
            after = place + len(short)
            stands_alone = not (
                text[place - 1 : place].isalnum() or text[after : after + 1].isalnum()
            )
            if stands_alone and not any(taken[place:after]):
                taken[place:after] = b"\1" * len(short)
                yield Match(place, after, meaning.concept)
            place = text.find(short, after)
