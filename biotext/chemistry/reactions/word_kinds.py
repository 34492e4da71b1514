"""Words as the learned model sees them. Labelled passages are few, so kinds count the most."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from biotext.chemistry.reactions.wording import kind_of
from biotext.chemistry.reagents import usual_role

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
KINDS = "|".join(f"(?P<{kind}>{words})" for kind, words in (FRAME_KINDS | NOUN_KINDS).items())
LABELS = ("label", "count", "cited")
COMPOUNDS = (*LABELS, "name", "formula", "locants", "thing", "solvent")


class Word(NamedTuple):
    text: str
    kind: str
    shape: str
    is_frame: bool
    # What the patterns and the list of reagents take it for.
    reputation: str


EDGE = Word("|", "|", "|", True, "|")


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
    elif known := re.fullmatch(KINDS, text):
        kind = known.lastgroup or ""
    elif "A" in shape and shape != "Aa":
        kind = "formula"
    elif "0" in shape or "(" in shape:
        kind = "locants"
    else:
        kind = next((end for end in ("ly", "ed", "ing", "ion") if text.endswith(end)), "word")
    is_frame = text in FRAME_WORDS or kind in FRAME_KINDS
    return Word(
        kind if kind in LABELS else text,
        kind,
        shape[:8],
        is_frame,
        usual_role(written) or kind_of(written),
    )
