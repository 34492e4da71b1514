"""The features of each word: its neighbours, what governs it, and the way to the product."""

import re
from bisect import bisect_left
from typing import NamedTuple

from biotext.chemistry.reactions.tokens import Token
from biotext.chemistry.reactions.word_kinds import (
    COMPOUNDS,
    EDGE,
    FRAME_KINDS,
    FRAME_WORDS,
    LABELS,
    Word,
    word_of,
)

VERBS = ("GIVE", "MADE", "MAKE", "MAKING", "LEAD", "TURN", "TREAT", "CHANGED", "CHANGE", "USE")
NO_YIELD = re.compile(r"(?:ee|de|e\.e|dr|aq)\b|aqueous|conver|select|enantio|diastereo|pur")
NOT_LETTERS = re.compile(r"^.*\d|\W")
DISTANCES = (1, 2, 3, 5, 8, 12, 18, 28)


def far(distance: int) -> int:
    return bisect_left(DISTANCES, distance)


class View(NamedTuple):
    """What lies to one side of a word. The first four are also paired with the other side's."""

    frame: str
    frames: str
    governor: str
    phrase: str
    features: list[str]


def looking_back(words: list[Word], side: str) -> list[View]:
    """For each word, what came before it. On the reversed sentence, what follows."""
    rows = []
    frame = [EDGE] * 3
    verb, verb_place, since_verb = EDGE, 0, ""
    verbs: dict[str, None] = {}
    phrase: list[str] = []
    # The word that governs a list or a bracket governs all its members.
    governor, governed = "|", ""
    for place, word in enumerate(words):
        own = "label" if word.kind in LABELS else word.kind
        third, second, first = frame[-3:]
        both = f"{second.kind} {first.kind}"
        company = "/".join(
            [own, *(str(not set(phrase).isdisjoint(each)) for each in (LABELS, COMPOUNDS))]
        )
        features = [
            f"f={first.text}",
            f"f={first.kind}/{own}",
            f"ff={both}",
            f"ff={both}/{own}",
            f"ffw={second.text} {first.text}",
            f"fff={third.kind} {both}",
            f"v={verb.text}",
            f"v={verb.kind}/{far(place - verb_place)}",
            f"v={verb.kind}/{first.kind}/{own}",
            f"vp={verb.kind}{since_verb[:24]}",
            f"g={governor}/{own}",
            f"gl={governor}/{governed[-4:]}",
            f"p={company}",
            *(f"in={kind}" for kind in dict.fromkeys(phrase)),
            *(f"seen={kind}" for kind in verbs),
        ]
        rows.append(
            View(f"{first.kind}/{own}", both, governor, company, [side + each for each in features])
        )
        if word.is_frame:
            phrase = []
            frame.append(word)
            since_verb += " " + word.kind
            if word.kind in ("and", "or", ",", "(", ")"):
                governed += word.kind[0]
            else:
                governor, governed = (
                    f"{first.kind * (word.kind in ('of', 'to', 'BE'))} {word.kind}",
                    "",
                )
        else:
            phrase.append(word.kind)
        if word.kind in VERBS:
            verb, verb_place, since_verb = word, place, ""
        if word.kind in (*VERBS, "NOT", "MAY", "YIELD", "%", "with", "from", "heat", "place"):
            verbs[word.kind] = None
    return rows


def word_features(tokens: list[Token]) -> list[list[str]]:
    words = [word_of(token.word) for token in tokens]
    before, after = looking_back(words, "<"), looking_back(words[::-1], ">")[::-1]
    padded = [EDGE, EDGE, *words, EDGE, EDGE]
    rows = []
    for place, word in enumerate(words):
        far_left, left, _, right, far_right = padded[place : place + 5]
        back, ahead = before[place], after[place]
        rows.append(
            [
                "bias",
                f"w={word.text}",
                f"k={word.kind}",
                f"s={word.shape}",
                f"r={word.reputation}",
                f"-r={left.reputation} {word.reputation}",
                f"+r={word.reputation} {right.reputation}",
                f"rg={word.reputation}/{back.governor}",
                f"end={word.text[-3:]}",
                f"begin={word.text[:3]}",
                f"length={far(len(tokens[place].word))}",
                f"-w={left.text}",
                f"+w={right.text}",
                f"--w={far_left.text}",
                f"++w={far_right.text}",
                f"-k={left.kind} {word.kind}",
                f"+k={word.kind} {right.kind}",
                f"--k={far_left.kind} {left.kind} {word.kind}",
                f"++k={word.kind} {right.kind} {far_right.kind}",
                f"-+k={left.kind} {word.kind} {right.kind}",
                f"<>f={back.frame} {ahead.frame}",
                f"<>ff={back.frames}/{ahead.frames}",
                f"<>g={back.governor}/{ahead.phrase}",
                *back.features,
                *ahead.features,
            ]
        )
    return rows


def list_ranks(kinds: list[str]) -> list[int]:
    """1, 2 or 3 for the words of the first, second or a later member of a list, and otherwise 0."""
    ranks, rank, first = [0] * len(kinds), 1, 0
    for place, kind in enumerate([*kinds, "."]):
        if kind in ("and", "or") and place > first:
            rank = min(rank + 1, 3)
        elif kind in FRAME_KINDS or (kind in FRAME_WORDS and kind not in "()"):
            if rank == 1:
                ranks[first:place] = [0] * (place - first)
            rank, first = 1, place + 1
        else:
            ranks[place] = rank
    return ranks


def measures(words: list[Word]) -> list[str]:
    """For a percentage and its sign, whether it is said to be a yield, or something else."""
    found = [""] * len(words)
    for place, word in enumerate(words):
        if word.kind == "%" and place:
            ahead = [each.text for each in words[place + 1 : place + 3]]
            is_other = bool(ahead and NO_YIELD.match(ahead[0])) or words[place - 1].text == "mol"
            is_yield = any(each.startswith("yield") for each in ahead)
            found[place - 1] = found[place] = "other" if is_other else str(is_yield)
    return found


def role_features(
    tokens: list[Token], rows: list[list[str]], product: range, roles: list[str]
) -> list[list[str]]:
    """The features of the words, and of the way from the product to each."""
    words = [word_of(token.word) for token in tokens]
    kinds = [word.kind for word in words]
    shares = measures(words)
    own_governor = next(each for each in rows[product.start] if each.startswith("<g="))
    ranks = list_ranks(kinds)
    letters = NOT_LETTERS.sub("", tokens[product.stop - 1].word)
    extended = [["product"] for _ in tokens]
    for side, places in (
        ("<", range(product.start - 1, -1, -1)),
        (">", range(product.stop, len(tokens))),
    ):
        passed: dict[str, int] = {}
        # How many other compounds' numbers, and which roles by the patterns, lie between.
        labels = 0
        met: set[str] = set()
        latest: set[str] = set()
        for distance, place in enumerate(places):
            kind, row = kinds[place], rows[place]
            outcomes = min(sum(passed.get(each, 0) for each in ("GIVE", "MADE", "LEAD")), 2)
            governor = next(each for each in row if each.startswith("<g="))
            # By custom, 1a gives 2a.
            has_same_letters = NOT_LETTERS.sub("", tokens[place].word) == letters
            extended[place] = [
                *row,
                f"{side}d={far(distance)}",
                f"{side}k={kind}",
                f"{side}o={outcomes}",
                f"{side}ok={outcomes}/{kind}",
                f"{side}og={outcomes}/{governor.rpartition('/')[0]}",
                side + governor,
                f"rank={ranks[place]}/{ranks[product.start]}",
                f"peer={ranks[place] == ranks[product.start]}/{bool(ranks[place])}",
                f"letters={has_same_letters if kind == 'label' else ''}",
                *(f"{side}past={each}" for each in passed),
                f"{side}same={kind}/{kind in passed}",
                f"repeats={tokens[place].word == tokens[product.stop - 1].word}",
                f"agreed={roles[product.stop - 1]}/{roles[place]}",
                f"{side}met={roles[place]}/{roles[place] in met}",
                f"{side}gg={own_governor.rpartition('/')[0]}/{governor.rpartition('/')[0]}",
            ]
            if share := shares[place]:
                earlier = min(passed.get("%", 0), 2)
                extended[place] += [
                    f"share={share}",
                    f"{side}share={share}/{earlier}",
                    f"{side}turn={share != 'other'}/{earlier}/{ranks[product.start]}",
                    f"{side}nearest={share != 'other'}/{bool(earlier)}/{bool(labels)}",
                ]
            labels += kind in LABELS and not share and distance > 1
            if words[place].is_frame and not share:
                met |= latest
                latest = set()
            latest.add(roles[place])
            if kind in FRAME_KINDS or kind in ("and", ";", ".", "%", "from", "with", "cited"):
                passed[kind] = passed.get(kind, 0) + 1
    return extended
