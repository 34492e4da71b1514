"""Which word may stand for which, by the ontology's synonyms and by term vectors."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from biotext.phenotypes import english, opposites
from biotext.phenotypes.vectors import unit
from biotext.phenotypes.wordings import Source, Wording

LEAST_SIMILARITY = 0.55
SAME_SIMILARITY = 0.8
SAME_SUPPORT = 3
MOST_SUBSTITUTES = 8
ROWS_AT_ONCE = 2048


class MinimalPairs:
    """Names that differ in one word. That word keeps the concept, or tells two concepts apart."""

    def __init__(self, wordings: list[Wording]) -> None:
        self.contexts: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        alternatives = defaultdict(set)
        for concept, source, _, roots in wordings:
            if source <= Source.SYNONYM:
                bag = tuple(sorted(roots))
                for place, word in enumerate(bag):
                    context = bag[:place] + bag[place + 1 :]
                    self.contexts[word].setdefault(context, concept)
                    alternatives[concept, context].add(word)
        supported = {
            (pair, concept)
            for (concept, _), words in alternatives.items()
            for pair in combinations(sorted(words), 2)
        }
        self.synonyms = Counter(pair for pair, _ in sorted(supported))

    def support(self, one: str, other: str) -> int:
        return self.synonyms[min(one, other), max(one, other)]

    def contrast(self, one: str, other: str) -> int:
        ones, others = self.contexts.get(one, {}), self.contexts.get(other, {})
        return sum(ones[context] != others[context] for context in ones.keys() & others.keys())


class Substitutes:
    def __init__(self, wordings: list[Wording], roots: list[str], vectors: np.ndarray) -> None:
        """`vectors` has a row for each root, which is zero where the root has no vector."""
        self.pairs = MinimalPairs(wordings)
        self.roots = roots
        self.rows = {word: row for row, word in enumerate(roots)}
        self.vectors = unit(vectors)
        self.directions = {word: opposites.direction(word) for word in roots}
        self.named = {word for each in wordings if len(each.roots) > 1 for word in each.roots}

    def opposed(self, one: str, other: str) -> bool:
        support = self.pairs.support(one, other)
        ways = {self.directions[one], self.directions[other]}
        if support > 1 and ways - {""} <= opposites.AMOUNTS:
            ways.discard("")  # The synonyms vouch for an amount that is in no list.
        if len(ways) > 1:
            return True
        if not support and opposites.differ_by_negation(one, other):
            return True
        return 2 * self.pairs.contrast(one, other) > support

    def similarity(self, one: str, other: str) -> float:
        if self.opposed(one, other):
            return 0
        cosine = float(self.vectors[self.rows[one]] @ self.vectors[self.rows[other]])
        support = self.pairs.support(one, other)
        # Each concept that has both words among its synonyms takes a share of the doubt away.
        return 1 - (1 - cosine) * 0.85 ** min(support, 3)

    def are_same(self, one: str, other: str) -> bool:
        return (
            self.pairs.support(one, other) >= 8 * self.pairs.contrast(one, other)
            and self.similarity(one, other) >= SAME_SIMILARITY
        )

    def classes(self) -> dict[str, str]:
        """A representative for each root. All the words of a class can stand for one another."""
        members = {word: [word] for word in self.roots}
        for words in english.SAME:
            members |= dict.fromkeys(words, words)
        fixed = english.FIXED.union(*english.SAME, english.NARROWER, english.AMBIGUOUS)
        for (one, other), support in self.pairs.synonyms.most_common():
            if support < SAME_SUPPORT:
                break
            ones, others = members[one], members[other]
            is_open = ones is not others and fixed.isdisjoint((one, other))
            if is_open and all(self.are_same(a, b) for a in ones for b in others):
                members |= dict.fromkeys(ones + others, ones + others)
        return {word: members[word][0] for word in self.roots}

    def near(self) -> Iterator[tuple[str, str]]:
        """Pairs of any root and a root in the ontology that are worth a closer look."""
        targets = sorted(self.named)
        named = self.vectors[[self.rows[word] for word in targets]]
        for first in range(0, len(self.roots), ROWS_AT_ONCE):
            cosines = self.vectors[first : first + ROWS_AT_ONCE] @ named.T
            rows, columns = np.divmod(np.flatnonzero(cosines >= LEAST_SIMILARITY), len(named) or 1)
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
                yield self.roots[first + row], targets[column]
        for one, other in self.pairs.synonyms:
            yield from (pair for pair in [(one, other), (other, one)] if pair[1] in self.named)

    def neighbours(self, classes: dict[str, str]) -> dict[str, list[tuple[str, float]]]:
        """For each root, the other classes that it may stand for, the most similar first."""
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for word, other in self.near():
            if (target := classes[other]) != classes[word] and english.may_stand_for(word, other):
                similarity = self.similarity(word, other)
                if similarity >= max(LEAST_SIMILARITY, found[word].get(target, 0)):
                    found[word][target] = similarity
        for word, broader in english.NARROWER.items():
            found[word][classes[broader]] = 1
        return {
            word: sorted(near.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_SUBSTITUTES]
            for word, near in found.items()
        }
