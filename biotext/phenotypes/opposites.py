"""Vectors put opposites side by side, so a word stands only for one that points the same way."""

import re
from functools import lru_cache
from itertools import pairwise

from biotext.phenotypes.roots import root, roots_of

DIRECTION_OF = {
    word: direction
    for direction, words in {
        "more": """increased elevated raised high large big long tall wide broad thick enlarged
            excessive extra prominent dilated rapid fast accelerated advanced giant huge heavy brisk
            exaggerated gain strong supernumerary accessory enhanced deep dark swollen""",
        "less": """decreased reduced diminished low small little short narrow thin tiny deficient
            deficit sparse poor slow weak loss lost impaired insufficient limited restricted shallow
            delayed late retarded slender rudimentary atrophy wasting stenosis flat depressed pale
            difficulty trouble problem failure""",
        "none": "absent missing lack aplasia agenesis no not without unable inability cannot",
        "early": "early premature precocious",
        "up": "upper superior upward",
        "down": "lower inferior downward",
        "front": "anterior ventral",
        "back": "posterior dorsal",
        "inside": "inner internal medial",
        "outside": "outer external lateral",
        **{
            word: word
            for word in """left right proximal distal central peripheral unilateral bilateral acute
            chronic benign malignant male female maternal paternal systolic diastolic flexion
            extension varus valgus open closed hot cold dry wet mild moderate severe profound
            primary secondary positive negative normal abnormal artery vein""".split()
        },
    }.items()
    for word in roots_of(words)
}
AMOUNTS = {"more", "less", "none", "abnormal"}
PREFIX_DIRECTIONS = dict.fromkeys("hyper macro mega over tachy poly".split(), "more")
PREFIX_DIRECTIONS |= dict.fromkeys("hypo micro under brady oligo brachy".split(), "less")
PREFIX = re.compile(
    "|".join(PREFIX_DIRECTIONS)
    + "|non|anti|pre|post|intra|extra|inter|sub|supra|infra|hemi|endo|exo"
)
NEGATING = re.compile(r"^(?:an?|ab|ad|i[lmnr]|un|de|dis|dys|mal|ex)")


@lru_cache(maxsize=10_000)
def direction(word: str) -> str:
    """Of a root, and empty if it has none. Each number and letter has a direction of its own."""
    if word in DIRECTION_OF or not word.isalpha() or len(word) < 3:
        return DIRECTION_OF.get(word, word)
    prefix = PREFIX.match(word)
    return PREFIX_DIRECTIONS.get(prefix[0], prefix[0]) if prefix else ""


def directions_before(forms: list[str]) -> dict[str, str]:
    pairs = pairwise([*forms, ""])
    return {after: way for form, after in pairs if (way := DIRECTION_OF.get(root(form)))}


def differ_by_negation(one: str, other: str) -> bool:
    """As "regular" and "irregular", or "abduction" and "adduction"."""
    return not {one, NEGATING.sub("", one)}.isdisjoint({other, NEGATING.sub("", other)})


def are_at_odds(forms: list[str], others: list[str]) -> bool:
    """Whether two phrases point different ways. One may leave an amount to a word's meaning."""
    ours, theirs = ({direction(root(form)) for form in each} - {""} for each in (forms, others))
    if (ours ^ theirs) - AMOUNTS or (ours != theirs and ours & AMOUNTS and theirs & AMOUNTS):
        return True
    return any(a != b and differ_by_negation(a, b) for a in forms for b in others)
