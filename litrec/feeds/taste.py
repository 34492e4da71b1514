"""What a recommendation starts from."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from pyroaring import BitMap

from biotext.encoders import Encoder, Vectors
from biotext.words import WORD, word_stems
from corpus.citation import Citation
from corpus.errors import Refusal
from search import meaning, query
from search.index import Snapshot
from search.query import FUNCTION_STEMS
from search.similar import citing
from search.similar.comparison import Space
from search.similar.profiles import Profile, profiles_of

# How people wrap a topic when they say what they care about.
ASIDES = "I me my interested care want wish follow read learn know papers articles research topic"
ASIDE_STEMS = FUNCTION_STEMS | {*word_stems(f"{ASIDES} anything everything new latest recent")}

LONGEST_SENTENCE = 5000
MOST_LINES = 6
MOST_LIKED, ALWAYS_USED, MOST_DISLIKED = 120, 40, 60

Item = TypeVar("Item")


class Wanted(NamedTuple):
    """Papers that are named outright, as by an author or a concept."""

    kind: str
    reason: str
    papers: BitMap
    # What each gains towards the bar that keeps filler out. At 1, all of them pass.
    lift: float = 0.15
    # What each gains in score.
    bonus: float = 0.04


@dataclass
class Taste:
    # The latest first.
    liked: list[Profile] = field(default_factory=list)
    disliked: list[Profile] = field(default_factory=list)
    # Short texts: a sentence, a concept's name.
    statements: list[Profile] = field(default_factory=list)
    # Papers that stand for an author or a search. Unlike liked ones, they may be recommended.
    samples: list[Profile] = field(default_factory=list)
    wanted: list[Wanted] = field(default_factory=list)

    @property
    def examples(self) -> list[Profile]:
        return list(dict.fromkeys([*self.statements, *self.liked, *self.samples]))

    def with_citations(self, index: Snapshot) -> "Taste":
        papers = citing.citing(index, (each.pmid for each in self.liked))
        wanted = Wanted("cites", "Cites a paper that you like", papers, lift=0.05, bonus=0.015)
        return replace(self, wanted=[*self.wanted, wanted])


def spread(latest_first: list[Item]) -> list[Item]:
    """Of very many liked papers: the latest, and an even sample of the others."""
    latest, others = latest_first[:ALWAYS_USED], latest_first[ALWAYS_USED:]
    step = math.ceil(len(others) / (MOST_LIKED - ALWAYS_USED)) or 1
    # Counted from the oldest, so that one more like does not change the whole sample.
    return latest + others[::-step][::-1]


def lines_of(sentence: str) -> list[str]:
    if len(sentence) > LONGEST_SENTENCE:
        raise Refusal(
            f"The description is longer than the limit of {LONGEST_SENTENCE:,} characters."
        )
    lines = [" ".join(line.split()) for line in query.cleaned(sentence).splitlines()]
    if len(lines := [line for line in dict.fromkeys(lines) if WORD.search(line)]) > MOST_LINES:
        return [" ".join(lines)]  # A pasted paragraph, with its line breaks.
    return lines


@lru_cache(maxsize=5000)
def vector_of(encoder: Encoder, text: str) -> Vectors | None:
    return meaning.vector_for(encoder, query.ParsedQuery(text, frozenset(word_stems(text))))


def telling_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text) if not ASIDE_STEMS.issuperset(word_stems(word))]


def statement(space: Space, text: str) -> Profile:
    telling = telling_words(text)
    # The encoder reads better with the small words that lie between the others.
    core = text[text.index(telling[0]) :] if telling else text
    vector = vector_of(space.encoder, core) if space.encoder else None
    profile = profiles_of(space.index).of_text(
        Citation(abstract=" ".join(telling or [text])), vector
    )
    profile.title = text
    return profile
