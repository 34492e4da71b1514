"""Where notation tells a name's borders better than the network: variants and chemical names."""

import re
from collections.abc import Iterator

from biotext.negation import CUES
from biotext.sentences import BREAK
from biotext.tagger.reading import Reading, place_of
from biotext.tagger.scheme import Span

AMINO_ACID = (
    "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Ter)"
)
RESIDUE = rf"(?:{AMINO_ACID}|[ACDEFGHIKLMNPQRSTVWXY])"
ALTERNATIVES = re.compile(rf"((?:p\.)?{RESIDUE}\d{{2,}}){RESIDUE}(?:/{RESIDUE}\b)+")
VARIANT = re.compile(
    rf"\b(?:rs\d{{3,}}|{ALTERNATIVES.pattern}|(?:p\.)?{AMINO_ACID}\d+{AMINO_ACID}"
    r"|[cgm]\.[-*]?\d[\d_+-]*(?:[ACGT]>[ACGT]|(?:delins|del|dup|ins)[ACGT]*))\b"
)
# Every variant has a digit after a letter or a dot; most texts are ruled out by this at once.
MAY_HOLD_VARIANT = re.compile(r"\d(?:(?<=rs\d)|(?<=[cgm]\.\d)|(?<=[cgm]\.[-*]\d)|[A-Z](?:/|[a-z]))")
LOCANT = re.compile(
    r"\d['′]?,\d|\d['′]?[a-zH]?-[A-Za-z(\[]|[NOS],[NOS]|[RSEZ+±-]\)-|[a-z][(\[][a-z,]{1,5}[)\]][a-z]"
)
CHEMICAL_PART = re.compile(
    r"[-,'′()\[\]{}+±]|\d{1,2}[A-Za-z]?|[A-Za-z]|cis|trans|tert|bis|tris|alpha|beta|gamma"
    r"|\w*(?:yl|oxy|[dmnrtxz]o|[aeiy]ne|ole?|one|ide|ate|[a-z]in|an|en|oic|lic|ium)"
)
PARTNERS = {"(": ")", "[": "]", "{": "}"}
BRACKET = re.compile(r"[()\[\]{}]")


def written_variants(reading: Reading) -> Iterator[Span]:
    if MAY_HOLD_VARIANT.search(text := reading.pieces.text):
        for found in VARIANT.finditer(text):
            # Only a sure span of the network's is better: it may hold more of the notation.
            chance = 2.0 if found[1] else 0.6
            yield Span(*place_of(reading.pieces, *found.span()), "Variant", chance)


def unpaired(words: list[str], first: int, last: int) -> list[int]:
    places: list[int] = []
    for place in range(first, last + 1):
        if places and PARTNERS.get(words[places[-1]]) == words[place]:
            places.pop()
        elif BRACKET.fullmatch(words[place]):
            places.append(place)
    return places


def whole_chemical(reading: Reading, span: Span) -> Span:
    """A systematic name runs on through its locants, brackets and commas."""
    _, words, starts, ends = reading.pieces

    def joins(place: int, neighbour: int) -> bool:
        return (
            0 <= neighbour < len(words)
            and ends[min(place, neighbour)] == starts[max(place, neighbour)]
            and CHEMICAL_PART.fullmatch(words[neighbour]) is not None
        )

    first, last = span[:2]
    while joins(first, first - 1):
        first -= 1
    while joins(last, last + 1):
        last += 1
    while last > span.last and not (words[last].isalpha() and len(words[last]) > 1):
        last -= 1
    for place in unpaired(words, first, last):
        if place < span.first:
            first = place + 1
        elif place > span.last:
            return span
    while first < span.first and words[first] in "-,'′+":
        first += 1
    is_systematic = (first, last) != span[:2] and LOCANT.search(reading.text_at(first, last))
    return Span(first, last, span.type, max(span.chance, 0.7)) if is_systematic else span


def parts(reading: Reading, span: Span) -> list[Span]:
    """A name neither starts with a denial nor runs into the next sentence."""
    first, last, kind, chance = span
    if first == last or kind == "Variant":
        return [span]
    words = reading.pieces.words
    if words[first].lower() in CUES and words[first] != "NO" and words[first + 1].isalpha():
        first += 1
    stop = BREAK.search(
        reading.pieces.text, reading.pieces.starts[first], reading.pieces.ends[last]
    )
    if not stop or (kind == "Species" and len(words[first]) < 3):
        return [Span(first, last, kind, chance)]
    before, after = place_of(reading.pieces, stop.start(), stop.end())
    halves = (first, before - 1), (after + 1, last)
    return [Span(*half, kind, chance) for half in halves if half[0] <= half[1]]


def mended(reading: Reading, span: Span) -> Span | None:
    """With every bracket paired, or else nothing."""
    words = reading.pieces.words
    if span.type == "Chemical":
        span = whole_chemical(reading, span)
    first, last = span[:2]
    if first == last:
        return span if words[first][0].isalnum() else None
    if not BRACKET.search(reading.text_at(first, last)):
        return span
    for wider in ((first, last), (first, last + 1), (first - 1, last)):
        if wider[0] >= 0 and wider[1] < len(words) and not unpaired(words, *wider):
            return Span(*wider, span.type, span.chance)
    return None
