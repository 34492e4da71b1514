"""Phrases and nearness as Tantivy's queries.

Its slop is exact only between two words, so anything longer is spelled out as the arrangements
that its words can have, each a phrase with gaps.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

from pyroaring import BitMap
from tantivy import Query

from search.index.documents import SCHEMA
from search.language import wildcards
from search.language.remarks import Malformed
from search.language.tree import Chain, Near, Node, Phrase, Within

MOST_ARRANGEMENTS = 2000
# Tantivy's automaton has room for 1,000 states, and a wildcard takes many.
ROOM_IN_A_SLOT = 400
WILDCARD_COST = 25

Slot = tuple[str, ...]


class Arrangement(NamedTuple):
    """At each offset, the words of which one must stand there."""

    offsets: tuple[int, ...]
    slots: tuple[Slot, ...]
    slop: int = 0

    def then(self, gap: int, other: Arrangement) -> Arrangement:
        start = self.offsets[-1] + 1 + gap
        offsets = (*self.offsets, *(start + each for each in other.offsets))
        return Arrangement(offsets, self.slots + other.slots)


Arrangements = Iterator[Arrangement]


def limited(arrangements: Iterable[Arrangement]) -> list[Arrangement]:
    found = list(islice(arrangements, MOST_ARRANGEMENTS + 1))
    if len(found) > MOST_ARRANGEMENTS:
        raise Malformed(
            f"Words that are to be near each other here have over {MOST_ARRANGEMENTS:,} "
            "arrangements. Ask for fewer words, or a shorter distance."
        )
    return list(dict.fromkeys(found))


def slots_for(words: Iterable[str]) -> Iterator[Slot]:
    slot: list[str] = []
    used = 0
    for word in words:
        cost = len(word) + WILDCARD_COST * len(wildcards.WILDCARD.findall(word.rstrip("*")))
        if slot and used + cost > ROOM_IN_A_SLOT:
            yield tuple(slot)
            slot, used = [], 0
        slot.append(word)
        used += cost
    if slot:
        yield tuple(slot)


def query_for(arrangement: Arrangement, field: str) -> Query:
    offsets, slots, slop = arrangement
    is_literal = all(len(slot) == 1 and not wildcards.has_wildcard(slot[0]) for slot in slots)
    texts = [slot[0] if is_literal else wildcards.regex_of(slot) for slot in slots]
    if len(texts) == 1:
        if is_literal:
            return Query.term_query(SCHEMA, field, texts[0], "basic")
        return Query.regex_query(SCHEMA, field, texts[0])
    build = Query.phrase_query if is_literal else Query.regex_phrase_query
    return build(SCHEMA, field, list(zip(offsets, texts, strict=True)), slop)


def following(first: Arrangement, second: Arrangement, gap: int, is_part: bool) -> Arrangements:
    if is_part or len(first.slots) + len(second.slots) > 2:
        yield from (first.then(between, second) for between in range(gap + 1))
        return
    # Slop reaches as far to either side, so it starts from the middle of an odd number of places.
    yield first.then(gap // 2, second)._replace(slop=gap // 2)
    if gap % 2:
        yield first.then(gap, second)


class Arranger:
    """For one field."""

    def __init__(self, fetch: Callable[[Query], BitMap], field: str) -> None:
        self.field = field
        self.papers = cache(lambda arrangement: fetch(query_for(arrangement, field)))

    def queries(self, node: Node) -> list[Query]:
        return [query_for(each, self.field) for each in limited(self.arrangements(node))]

    def alternatives(self, parts: Iterable[Node]) -> list[Arrangement]:
        """Single words share a slot."""
        every = limited(each for part in parts for each in self.arrangements(part, is_part=True))
        singles = (word for each in every if len(each.slots) == 1 for word in each.slots[0])
        longer = [each for each in every if len(each.slots) > 1]
        return [Arrangement((0,), (slot,)) for slot in slots_for(singles)] + longer

    def may_meet(self, first: Arrangement, second: Arrangement) -> bool:
        """Asking takes less time than to try each distance between a phrase and another part."""
        is_pair = len(first.slots) == len(second.slots) == 1
        return is_pair or self.papers(first).intersect(self.papers(second))

    def arrangements(self, node: Node, is_part: bool = False) -> Arrangements:
        match node:
            case Phrase(words):
                yield Arrangement(tuple(range(len(words))), tuple((word,) for word in words))
            case Chain():
                yield from self.alternatives(node.parts)
            case Within([left, right], _, gap):
                yield from self.arrangements(Near(Phrase([left]), Phrase([right]), gap, False))
            case Within(words, _, gap):
                for order in permutations(words):
                    for later in combinations(range(1, len(words) + gap), len(words) - 1):
                        yield Arrangement((0, *later), tuple((word,) for word in order))
            case Near(left, right, gap, is_ordered):
                for first, second in product(self.alternatives([left]), self.alternatives([right])):
                    if self.may_meet(first, second):
                        yield from following(first, second, gap, is_part)
                        yield from () if is_ordered else following(second, first, gap, is_part)
