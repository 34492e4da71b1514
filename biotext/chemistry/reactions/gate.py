"""Which sentences of an ordinary abstract are worth reading for reactions. Very few are."""

import re
from bisect import bisect_right, insort
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from operator import attrgetter

from biotext.annotation import Mention
from biotext.chemistry.reactions.phrases import MENTION_KINDS
from biotext.chemistry.reactions.wording import kind_of

AFTER_CHANGE = "to|into|by|via|through|with|of|form|give|yields?"
# For each kind of word, those of which one must stand shortly before a later mention.
NEEDS = {
    **dict.fromkeys(["change", "shift", "turned"], AFTER_CHANGE),
    "changed": r"\S+",
    **dict.fromkeys(["react", "reaction", "catalyzes", "catalyzed"], "with|of|between|by|and"),
    **dict.fromkeys(["joining", "joined"], "to|with"),
    **dict.fromkeys(["making", "made", "give"], "from"),
}
# These are mostly about amounts and effects.
COMMON = {"reduc": "to|into", "addit": "form|give|yield", "metabolism": "to|into|by|via"}
ENZYME_ENDING = re.compile(r"ase(?<!ease)(?<![bch]ase)s?\b")
NEAR = 60


@lru_cache(maxsize=100_000)
def need_of(word: str) -> str:
    word = word.lower().strip(",.;:()")
    if word.endswith(("mediated", "promoted", "converting", "added")):
        return ""
    return COMMON.get(word) or COMMON.get(word[:5]) or NEEDS.get(kind_of(word), "")


@cache
def link(need: str) -> re.Pattern[str]:
    return re.compile(rf" (?:{need}) (?:\S+ ){{0,3}}\S*$")


def outermost(mentions: list[Mention]) -> Iterator[Mention]:
    reach = 0
    for mention in [each for each in mentions if each.type in MENTION_KINDS]:
        if mention.start >= reach:
            reach = mention.end
            yield mention


def by_sentence(sentences: list[int], mentions: list[Mention]) -> dict[int, list[Mention]]:
    """The mentions that matter. One that runs across sentences is in each of them."""
    found: dict[int, list[Mention]] = {}
    for mention in outermost(mentions):
        first = bisect_right(sentences, mention.start) - 1
        for number in range(first, bisect_right(sentences, mention.end - 1, first)):
            found.setdefault(number, []).append(mention)
    return found


def beside_enzymes(text: str, mentions: list[Mention]) -> Iterator[int]:
    """Of a chemical and an enzyme near it, which may be no mention, where the later one stands."""
    for ending in ENZYME_ENDING.finditer(text) if mentions else ():
        place = ending.start()
        first = bisect_right(mentions, place - NEAR, key=attrgetter("end"))
        for each in mentions[first : first + 4]:
            if each.type == "Chemical" and each.start < place + NEAR:
                yield max(each.start, place)


def promising(text: str, sentences: list[int], mentions: list[Mention]) -> list[int]:
    """The sentences with a chemical, another mention, and words that tie the two together."""
    relevant = [each for each in mentions if each.type in MENTION_KINDS]
    later: dict[int, list[int]] = {}
    for one, other in pairwise(relevant):
        if one.type == "Chemical" or other.type == "Chemical":
            number = bisect_right(sentences, other.start) - 1
            if sentences[number] <= one.start:
                later.setdefault(number, []).append(other.start)
    for place in beside_enzymes(text, relevant):
        insort(later.setdefault(bisect_right(sentences, place) - 1, []), place)
    numbers = []
    for number, places in later.items():
        start = sentences[number]
        # The word that matters comes before the last mention.
        needs = set(map(need_of, text[start : places[-1]].split()))
        needs.discard("")
        if needs and any(
            link(need).search(text[max(start, place - 50) : place])
            for need in needs
            for place in places
        ):
            numbers.append(number)
    return sorted(numbers)
