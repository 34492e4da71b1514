"""What a recommendation starts from."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from typing import NamedTuple

from pyroaring import BitMap
from tantivy import Query

from biotext.encoders import Encoder, Vectors
from biotext.words import word_stems
from corpus.citation import Citation
from litrec.feeds.sentences import Topic, telling_words
from search import meaning, query
from search.index import Snapshot
from search.similar import citing
from search.similar.comparison import Space
from search.similar.profiles import Profile, profiles_of

MOST_LIKED, ALWAYS_USED, MOST_DISLIKED = 120, 40, 60
MOST_UNWANTED = 10


class Wanted(NamedTuple):
    """Papers that are named outright, as by an author or a concept."""

    kind: str
    reason: str
    papers: BitMap
    # What each gains towards the bar that keeps filler out. At 1, all of them pass.
    lift: float = 0.15
    # What each gains in score.
    bonus: float = 0.04
    # How a reason brings in one of these papers, where it serves as a sample.
    lead: str = "Close to"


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
    unwanted: BitMap = field(default_factory=BitMap)

    @property
    def examples(self) -> list[Profile]:
        return list(dict.fromkeys([*self.statements, *self.liked, *self.samples]))

    def with_citations(self, index: Snapshot) -> Taste:
        papers = citing.citing(index, (each.pmid for each in self.liked))
        wanted = Wanted("cites", "Cites a paper that you like", papers, lift=0.05, bonus=0.015)
        return replace(self, wanted=[*self.wanted, wanted])


def spread[Item](latest_first: list[Item]) -> list[Item]:
    """Of very many liked papers: the latest, and an even sample of the others."""
    latest, others = latest_first[:ALWAYS_USED], latest_first[ALWAYS_USED:]
    step = math.ceil(len(others) / (MOST_LIKED - ALWAYS_USED)) or 1
    # Counted from the oldest, so that one more like does not change the whole sample.
    return latest + others[::-step][::-1]


@lru_cache(maxsize=5000)
def vector_of(encoder: Encoder, text: str) -> Vectors | None:
    return meaning.vector_for(encoder, query.ParsedQuery(text, frozenset(word_stems(text))))


def statement(space: Space, text: str) -> Profile:
    vector = vector_of(space.encoder, text) if space.encoder else None
    said = Citation(abstract=" ".join(telling_words(text) or [text]))
    profile = profiles_of(space.index).of_text(said, vector)
    profile.title = text
    return profile


def mentioning(index: Snapshot, topics: list[Topic]) -> BitMap:
    """The papers with what these topics rule out, by any of its names."""
    found = BitMap()
    for text in [text for each in topics for text in each.unwanted][:MOST_UNWANTED]:
        terms = (query.holding(*term) for term in query.parse(text).terms.items())
        found |= index.words.papers(reduce(Query.and_must_match, terms))
    return found
