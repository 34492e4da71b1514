"""What is compared of a paper, or of a text that is not in the library."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from heapq import nlargest
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from biotext.annotation import TOPIC
from biotext.encoders import Vectors
from biotext.words import exact_key, stems
from corpus import papers
from corpus.citation import Citation, Heading
from corpus.papers import FullPaper
from search.index import Snapshot
from search.index.documents import cited_pmids
from search.index.labels import label
from search.index.words import WordIndex

MOST_KEPT = 12_000
# What each kind of tag adds to a likeness, if two papers agree on it wholly.
TAG_WEIGHTS = {"key_term": 0.05, "concept": 0.05, "label": 0.15, "cites": 0.3}
# The idf of a word that a fifth of the papers have.
EVEN_IDF = 2.5

Weights = NDArray[np.float64]


class Sparse(NamedTuple):
    # Python's hashes, which hold for one process.
    keys: NDArray[np.int64]
    weights: Weights


def unit(weights: Weights) -> Weights:
    return weights / (math.sqrt(weights @ weights) or 1.0)


def keys_of(terms: Collection[object]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, terms), np.int64, len(terms))


def damped(counts: Counter) -> Weights:
    return 1 + np.log(np.fromiter(counts.values(), float, len(counts)))


@dataclass(eq=False)
class Profile:
    # 0 for a text that is not in the library.
    id: int
    pmid: int
    title: str
    text: str
    # The stems in order, with a space on both sides of each.
    line: str
    key_terms: list[str]
    entities: tuple[str, ...]
    cites: tuple[int, ...]
    # Unit-length tf-idf with a logarithmic term frequency (Salton and Buckley 1988).
    words: Sparse
    # The same without numbers, and with rare words counting no more than fairly common ones. So
    # the kind of study, which common words tell, counts beside its subject.
    even_words: Sparse
    # Recommendations need none of these.
    weigh_tags: Callable[[], Sparse]
    # Only for a text that is not in the library.
    vector: Vectors | None = None

    @cached_property
    def tags(self) -> Sparse:
        return self.weigh_tags()


class Profiles:
    """Those of one state of the word index."""

    def __init__(self, words: WordIndex) -> None:
        self.idf = words.idf
        self.tag_idf = lru_cache(maxsize=200_000)(words.read_idf)
        self.kept: LRUCache[Hashable, Profile] = LRUCache(MOST_KEPT)
        self.lock = Lock()
        self.telling_stems = lru_cache(maxsize=500)(self.find_telling_stems)

    def of_ids(self, paper_ids: Collection[int]) -> list[Profile]:
        """In order, less the deleted ones. Whoever shows one checks that it may be seen."""
        with self.lock:
            found = {pk: self.kept[pk] for pk in paper_ids if pk in self.kept}
        missing = papers.load_unchecked([pk for pk in paper_ids if pk not in found])
        made = {paper.id: self.of(paper) for paper in missing}
        with self.lock:
            self.kept.update(made.items())
        found |= made
        return [found[pk] for pk in paper_ids if pk in found]

    def remembered(self, key: Hashable, make: Callable[[], Profile]) -> Profile:
        with self.lock:
            profile = self.kept.get(key)
        profile = profile or make()
        with self.lock:
            self.kept[key] = profile
        return profile

    def of_text(self, citation: Citation, vector: Vectors | None) -> Profile:
        profile = self.of(FullPaper(0, citation, None, ()))
        profile.vector = vector
        return profile

    def of(self, paper: FullPaper) -> Profile:
        citation = paper.citation
        title, abstract = stems(citation.title), stems(citation.abstract)
        counts = Counter(title + title + abstract)
        keys, often = keys_of(counts), damped(counts)
        idf = np.fromiter(map(self.idf, counts), float, len(counts))
        is_number = np.fromiter(map(str.isdigit, counts), bool, len(counts))
        mentions = paper.annotation.mentions if paper.annotation else []
        named = [each for each in mentions if each.concept and not each.negated]
        cites = cited_pmids(citation)
        tags = {
            "key_term": [term.lower() for term in paper.key_terms],
            "concept": [each.concept for each in named],
            "label": heading_labels(citation),
            "cites": cites,
        }
        return Profile(
            paper.id,
            int(citation.pmid or 0),
            citation.title,
            citation.text,
            f" {' '.join(title + abstract)} ",
            paper.key_terms,
            tuple({each.concept: None for each in named if each.type != TOPIC}),
            tuple(cites),
            Sparse(keys, unit(often * idf)),
            Sparse(keys, unit(often * np.minimum(idf, EVEN_IDF) * ~is_number)),
            partial(self.weighed, tags),
        )

    def weighed(self, tags: dict) -> Sparse:
        keys, weights = [], []
        for field, terms in tags.items():
            counts = Counter(terms)
            # The index has key terms only with their spellings, and so cannot count them.
            idf = [1.0 if field == "key_term" else self.tag_idf(term, field) for term in counts]
            keys.append(keys_of(counts) ^ hash(field))
            weights.append(math.sqrt(TAG_WEIGHTS[field]) * unit(damped(counts) * idf))
        return Sparse(np.concatenate(keys), np.concatenate(weights))

    def find_telling_stems(self, some: tuple[Profile, ...], limit: int) -> dict[str, float]:
        """Those that weigh most in these papers together."""
        weights: Counter[str] = Counter()
        for profile in some:
            by_key = dict(zip(*map(np.ndarray.tolist, profile.words), strict=True))
            for stem in dict.fromkeys(profile.line.split()):
                weights[stem] += by_key[hash(stem)]
        return {stem: weights[stem] for stem in nlargest(limit, weights, key=weights.__getitem__)}


def heading_labels(citation: Citation) -> list[str]:
    """A major topic counts twice."""
    headings = citation.headings or [Heading(name) for name in citation.mesh]
    return [label("mh", exact_key(each.name)) for each in headings for _ in range(1 + each.major)]


by_state: LRUCache[tuple, Profiles] = LRUCache(1)
choosing = Lock()


def profiles_of(index: Snapshot) -> Profiles:
    """They outlast changes to vectors alone, which can go on for days."""
    state = index.manifest.words, index.manifest.table, index.manifest.recent_table
    with choosing:
        if state not in by_state:
            by_state[state] = Profiles(index.words)
        return by_state[state]
