"""What the two taggers see. Labelled passages are few, so words count mostly by their kind."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from biotext.chemistry.reactions.tokens import Token

# Words that shape a sentence. All others are parts of noun phrases.
FRAME_KINDS = {
    "GIVE": r"(?:afford|furnish|yield)(?:ed|ing)|(?:afford|furnish)(?:e?s)?|gives?|gave|giving"
    r"|(?:provid|produc|generat)(?:es?|ing)|provided|deliver(?:s|ed|ing)?|form(?:s|ing)?",
    "MADE": r"obtained|isolated|prepared|synthesi[sz]ed|formed|produced|generated|accessed|made",
    "MAKE": r"obtain|isolate|prepare|synthesi[sz]e|access|construct",
    "MAKING": r"synthes[ie]s|preparation|formation|production|generation|isolation|construction",
    "LEAD": r"leads?|led|leading|result(?:s|ed)",
    "TURN": r"(?:conver|transform|isomeri[sz]|rearrang)(?:t|ts|ted|ting|s|e|es|ed|ing)?|conversion",
    "TREAT": r"treat(?:ed|ing|ment)|react(?:s|ed|ing|ions?)?|(?:heat|stirr|expos|subject)(?:ed|ing)"
    r"|exposure|added|undergo(?:es)?|underwent",
    "CHANGED": r"\w+(?:ylat|genat|inat|idi[sz]|oly[sz]|cli[sz])ed|reduced|coupled|cleaved"
    r"|condensed|(?:de)?protected|irradiated|removed",
    "CHANGE": r"\S*(?:(?:ylat|genat|minat|rinat|oxidat|izat|isat|addit|reduct|protect|condensat"
    r"|ificat|irradiat|substitut|borat)ions?|olysis|couplings?|rearrangements?|metathesis|cleavage)",
    "BE": r"is|are|was|were|be|been|being",
    "MAY": r"can|could|may|might|would|should|will",
    "NOT": r"no|not|failed|without|neither|nor|never",
    "YIELD": r"yields?",
    "USE": r"using|employing|presence|used|employed|cataly[sz]ed|mediated|promoted",
    "WHICH": r"which|that|whose|where(?:as)?|while|but|when|although|however",
}
FRAME_WORDS = frozenset(
    "of to into from with by in at on for as and or via under upon after over than then through"
    " followed between respectively has have had we it , ; : . ( )".split()
)
NOUN_KINDS = {
    "label": r"(?:\S{1,8}-)?\d{1,2}[a-z]{1,2}['′’]?(?:[-−–,]\d{0,2}[a-z]{1,2})*(?:[.,]\d\S*)?",
    "count": r"(?:\S{1,8}\)-|[a-z]{2,5}-)?\d{1,2}['′’]?",
    "cited": r"\d{1,2}[.,]\d\S*",
    "number": r"[-−–~<>]?\d[-−–\d.:]*",
    "the": r"the|an?|this|these|its|their",
    "place": r"tables?|schemes?|figures?|entry|entries|eqs?|refs?|chart",
    "unit": r"equiv|mol|mmol|mg|g|ml|m|ee|nm|ppm|hz|kcal",
    "time": r"h|min|hours?|days?|minutes|overnight",
    "heat": r"°c?|k|rt|room|ambient|temperatures?|reflux(?:ing)?",
    "praise": r"good|excellent|high|moderate|low|poor|modest|quantitative(?:ly)?",
    "sought": r"desired|corresponding|expected|target|title",
    "thing": r"(?:product|compound|\w*adduct|derivative|\w*mer|intermediate|analog(?:ue)?)s?"
    r"|complex(?:es)?|substrates?|species",
    "solvent": r"thf|dmf|dmso|dcm|dce|dme|toluene|benzene|xylenes?|(?:1,4-)?dioxane|water|h2o"
    r"|m?ethanol|meoh|etoh|acetonitrile|mecn|ch3cn|ch2c[l1]2|chc[l1]3|dichloromethane|et2o"
    r"|chloroform|hexanes?|pentane|acetone|pyridine|tetrahydrofuran|c6d6|cdcl3|ccl4",
    "agent": r"catalysts?|reagents?|ligands?|bases?|catalytic",
    "name": r"\S*(?:[aeiy]ne|[^l]one|ol|[ai]te|ide|yde|ole|ose|yl|acid|ester|ether|[ai]um|furan"
    r"|lactam|lactone|acetal|enal|anal|nitrile|oxime|salt|ketal|[^a]in|oxy|[oy][nl]?ic)s?(?:[.,]?\d\S*)?",
}
KINDS = re.compile(
    "|".join(f"(?P<{kind}>{words})" for kind, words in (FRAME_KINDS | NOUN_KINDS).items())
)
LABELS = ("label", "count", "cited")
COMPOUNDS = (*LABELS, "name", "formula", "locants", "thing", "solvent")
VERBS = ("GIVE", "MADE", "MAKE", "MAKING", "LEAD", "TURN", "TREAT", "CHANGED", "CHANGE", "USE")
DISTANCES = (1, 2, 3, 5, 8, 12, 18, 28)


class Word(NamedTuple):
    text: str
    kind: str
    shape: str
    is_frame: bool


EDGE = Word("|", "|", "|", True)


@lru_cache(maxsize=50_000)
def word_of(written: str) -> Word:
    written = normalize("NFKC", written)[-60:]
    text = written.lower()
    shape = "".join(
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else c for c in written
    )
    shape = re.sub(r"(.)\1+", r"\1", shape)
    if text in FRAME_WORDS or text == "%":
        kind = text
    elif known := KINDS.fullmatch(text):
        kind = known.lastgroup or ""
    elif "A" in shape and shape != "Aa":
        kind = "formula"
    elif "0" in shape or "(" in shape:
        kind = "locants"
    else:
        kind = next((end for end in ("ly", "ed", "ing", "ion") if text.endswith(end)), "word")
    is_frame = text in FRAME_WORDS or kind in FRAME_KINDS
    return Word(kind if kind in LABELS else text, kind, shape[:8], is_frame)


def far(distance: int) -> int:
    return bisect_left(DISTANCES, distance)


def looking_back(words: list[Word], side: str) -> list[list[str]]:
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
            f"p={own}/{any(kind in LABELS for kind in phrase)}"
            f"/{any(kind in COMPOUNDS for kind in phrase)}",
            *(f"in={kind}" for kind in dict.fromkeys(phrase)),
            *(f"seen={kind}" for kind in verbs),
        ]
        rows.append([side + feature for feature in features])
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
                back[1] + ahead[1],
                back[2] + ahead[2],
                back[10] + ahead[12],
                *back,
                *ahead,
            ]
        )
    return rows


def role_features(tokens: list[Token], rows: list[list[str]], product: range) -> list[list[str]]:
    """The features of the words, and of the way from the product to each."""
    kinds = [word_of(token.word).kind for token in tokens]
    extended = [["product"] for _ in tokens]
    for side, places in (
        ("<", range(product.start - 1, -1, -1)),
        (">", range(product.stop, len(tokens))),
    ):
        passed: dict[str, int] = {}
        for distance, place in enumerate(places):
            kind, row = kinds[place], rows[place]
            outcomes = min(sum(passed.get(each, 0) for each in ("GIVE", "MADE", "LEAD")), 2)
            governor = next(each for each in row if each.startswith("<g="))
            extended[place] = [
                *row,
                f"{side}d={far(distance)}",
                f"{side}k={kind}",
                f"{side}o={outcomes}",
                f"{side}ok={outcomes}/{kind}",
                f"{side}og={outcomes}/{governor.rpartition('/')[0]}",
                side + governor,
                *(f"{side}past={each}" for each in passed),
                f"{side}same={kind}/{kind in passed}",
            ]
            if kind in FRAME_KINDS or kind in ("and", ";", ".", "%", "from", "with", "cited"):
                passed[kind] = passed.get(kind, 0) + 1
    return extended
