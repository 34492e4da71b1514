"""From texts to mentions of phenotypes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from biotext.annotation import Mention
from biotext.phenotypes import coordination, english, reading
from biotext.phenotypes.context import is_in_idiom, stands_alone
from biotext.phenotypes.index import BREAK, FILLER, Index
from biotext.phenotypes.nearest import nearest
from biotext.phenotypes.reading import Fit
from biotext.phenotypes.windows import windows
from biotext.phenotypes.wordings import MOST_WORDS
from biotext.pieces import Pieces

Span = tuple[int, int]
MARGIN = [BREAK] * MOST_WORDS
# NumPy's tables for this many texts still fit in the processor's cache.
TEXTS_AT_ONCE = 16
MOST_CACHED_PHRASES = 20_000


class Match(NamedTuple):
    """Its places count words."""

    start: int
    end: int
    concept: str
    fit: Fit
    name: str = ""


class Chosen:
    """Matches that may nest, but neither cross nor share a span."""

    def __init__(self) -> None:
        self.matches: list[Match] = []
        self.covering: dict[int, list[Match]] = {}

    def around(self, start: int, end: int) -> Iterator[Match]:
        return (match for place in range(start, end) for match in self.covering.get(place, ()))

    def offer(self, match: Match) -> None:
        for other in self.around(match.start, match.end):
            is_inside = other.start <= match.start and match.end <= other.end
            is_around = match.start <= other.start and other.end <= match.end
            is_doubtful = match.fit > Fit.LITERAL or match.concept == other.concept
            if is_inside == is_around or (is_inside and is_doubtful):
                return
            if is_around and match.concept == other.concept:
                return
        self.matches.append(match)
        for place in range(match.start, match.end):
            self.covering.setdefault(place, []).append(match)


def denies_another(words: list[str], match: Match, chosen: Chosen) -> bool:
    """The words of "absence of anemia" are those of "aplastic anemia", but its sense is not."""
    is_denial = match.fit > Fit.LITERAL and words[match.start].lower() in english.DENIALS
    return is_denial and any(chosen.around(match.start, match.end))


class Phenotypes:
    def __init__(self, folder: Path) -> None:
        self.index = Index(folder)
        cached = lru_cache(MOST_CACHED_PHRASES)
        self.by_key = cached(partial(reading.by_key, self.index))
        self.read = cached(partial(reading.read, self.index))
        self.nearest = cached(partial(nearest, self.index))

    def find(self, texts: Sequence[Pieces], hints: Sequence[Sequence[Span]]) -> list[list[Mention]]:
        """`hints` are the spans in each text that likely name a disease or a finding."""
        batches = (texts[n : n + TEXTS_AT_ONCE] for n in range(0, len(texts), TEXTS_AT_ONCE))
        matches = chain.from_iterable(map(self.matches, batches))
        return [self.mentions(*each) for each in zip(texts, matches, hints, strict=True)]

    def matches(self, texts: Sequence[Pieces]) -> list[list[Match]]:
        rows, offsets = MARGIN.copy(), []
        for text in texts:
            offsets.append(len(rows))
            rows += map(self.index.rows.__getitem__, text.words)
            rows += MARGIN
        roots = np.fromiter(rows, np.intp, len(rows))
        places = np.flatnonzero(roots != FILLER)
        found: list[list[Match]] = [[] for _ in texts]
        for first, length, key, replacement in windows(self.index, roots[places]):
            start, end = places.item(first), places.item(first + length - 1) + 1
            number = bisect_right(offsets, start) - 1
            start, end, words = start - offsets[number], end - offsets[number], texts[number].words
            read = self.by_key(tuple(words[start:end]), key, replacement)
            if not read or (length == 1 and is_in_idiom(words, start)):
                continue
            if read.fit == Fit.LITERAL or stands_alone(texts[number], start, end):
                found[number].append(Match(start, end, read.concept, read.fit))
        return found

    def mentions(self, text: Pieces, matches: list[Match], hints: Iterable[Span]) -> list[Mention]:
        chosen = Chosen()
        for match in sorted(matches, key=lambda m: (m.fit, m.start - m.end, m.start, m.concept)):
            if not denies_another(text.words, match, chosen):
                chosen.offer(match)
        for start, end, *_ in chosen.matches.copy():
            if end - start == 1 or not english.LINKING_VERBS.isdisjoint(text.words[start:end]):
                continue
            self.add_members(coordination.earlier(text.words, start, end), chosen)
            self.add_members(coordination.later(text.words, start, end), chosen)
        spans = {match[:2] for match in chosen.matches}
        for first, last in sorted(hints):
            start, end = bisect_left(text.starts, first), bisect_right(text.ends, last)
            if (start, end) not in spans and (concept := self.nearest((*text.words[start:end],))):
                chosen.offer(Match(start, end, concept, Fit.NEAREST))
        return [
            Mention(text.starts[m.start], text.ends[m.end - 1], "Phenotype", m.concept, name=m.name)
            for m in sorted(chosen.matches, key=lambda m: (m.start, -m.end))
        ]

    def add_members(self, members: Iterable[list[coordination.Member]], chosen: Chosen) -> None:
        """The list ends at a member that is a phenotype on its own, or none with shared words."""
        for ways in members:
            for start, end, phrase in ways:
                if any(chosen.around(start, end)):
                    return
                if read := self.read(phrase):
                    chosen.offer(Match(start, end, read.concept, read.fit, " ".join(phrase)))
                    break
            else:
                return
