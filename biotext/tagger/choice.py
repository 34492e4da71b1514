"""From spans with chances to the entities of a text, which agree with each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from biotext.lexicon.layout import SORTS
from biotext.tagger import borders
from biotext.tagger.reading import Place, Reading, occurrences
from biotext.tagger.scheme import Span

LIKELY = 0.4
# How far a span's own chance gives way to that of the same words elsewhere in the text.
AGREEMENT = 0.6
# A short form whose long form is no entity must be this sure by itself.
SURE_ALONE = 0.7
SURE = 0.95
BIT = {sort: 1 << number for number, sort in enumerate(SORTS)}
SUBSTANCES = sum(bit for sort, bit in BIT.items() if sort.startswith(("Chemical", "Gene")))
FITTING_SORTS = {
    "Chemical": SUBSTANCES,
    "Gene": SUBSTANCES,
    "Disease": BIT["Disease"] | BIT["Phenotype"],
    "Species": BIT["Species"],
    "Variant": 0,
    "CellLine": BIT["CellLine"] | BIT["Anatomy"],
    "Anatomy": BIT["Anatomy"],
}
NOT_PROTEINS = frozenset(["ran", "Ran", "Kendall", "="])
KIND_OF_SORTS = {BIT[kind]: kind for kind in ("Chemical", "Disease", "Species", "Anatomy")}
# The corpora count some of these, but alone they tell a reader nothing.
GENERIC = frozenset(
    """
    cell cells cellular tissue tissues body organ organs surface sample samples specimen specimens
    acid acids membrane membranes oral intravenous intravenously subcutaneous
    """.split()
) | {"cell line", "cell lines"}


def apart(spans: Iterable[Span]) -> list[Span]:
    """The likeliest first. A chemical may stand inside a gene's name; no others overlap."""
    taken = 0
    chosen: list[Span] = []
    for span in sorted(spans, key=strength, reverse=True):
        # A bit for each piece.
        places = (2 << span.last) - (1 << span.first)
        if not taken & places or all(
            is_chemical_in_gene(span, each) or is_chemical_in_gene(each, span)
            for each in chosen
            if each.first <= span.last and span.first <= each.last
        ):
            chosen.append(span)
            taken |= places
    return chosen


def strength(span: Span) -> float:
    """Anatomy comes last, since AnatEM counts tumours and cell lines as such."""
    return span.chance - (span.type == "Anatomy")


def is_chemical_in_gene(inner: Span, outer: Span) -> bool:
    is_inside = outer.first <= inner.first and inner.last <= outer.last and inner[:2] != outer[:2]
    return is_inside and (inner.type, outer.type) == ("Chemical", "Gene")


def agreed(reading: Reading, spans: list[Span]) -> Iterator[Span]:
    """The likely spans. The same words get much the same chance, unless part of a longer name."""
    text, _, starts, ends = reading.pieces
    covered = {}
    chances: dict[tuple[str, str], dict[Place, float]] = defaultdict(dict)
    for first, last, kind, chance in spans:
        chances[text[starts[first] : ends[last]], kind][first, last] = chance
        if chance > 0.5 and kind != "Anatomy":
            covered.update(dict.fromkeys(range(first, last + 1), (first, last)))
    for (name, kind), own in chances.items():
        if max(own.values()) < LIKELY or "\n" in name or name.lower() in GENERIC:
            continue
        if (count := text.count(name)) > 1:
            free = [
                place
                for place in (occurrences(reading.pieces, name) if count > len(own) else own)
                if covered.get(place[0], place) == place == covered.get(place[1], place)
            ]
            theirs = [own.get(place, 0) for place in free]
            for place, chance in zip(free, theirs, strict=True):
                own[place] = chance + AGREEMENT * (sum(theirs) / len(theirs) - chance)
        for (first, last), chance in own.items():
            if chance >= LIKELY:
                yield Span(first, last, kind, chance)


def with_abbreviations(reading: Reading, spans: list[Span]) -> list[Span]:
    """A short form is what its long form is."""
    by_end = {span.last: span for span in sorted(spans, reverse=True)}
    dropped: set[Span] = set()
    added = []
    for _, (first, last), uses in reading.abbreviations:
        own = [span for use in uses if (span := by_end.get(use[1])) and span.first == use[0]]
        meaning = by_end.get(last)
        if meaning and (meaning.type != "Anatomy" or meaning.first == first):
            dropped.update(own)
            added += [Span(*use, meaning.type, meaning.chance) for use in uses]
        elif sum(span.chance for span in own) < SURE_ALONE * len(uses):
            dropped.update(own)
    kept = [span for span in spans if span not in dropped]
    taken = {place for span in kept for place in range(span.first, span.last + 1)}
    return kept + apart(
        span for span in added if taken.isdisjoint(range(span.first, span.last + 1))
    )


def checked(reading: Reading, spans: Iterable[Span]) -> Iterator[Span]:
    """A word is what the vocabularies know it as, unless the network is sure otherwise."""
    sorts_at = {(first, last): name.sorts for first, last, name in reading.names if name.trusted}
    for span in spans:
        sorts = sorts_at.get(span[:2], 0)
        is_symbol = sorts and not reading.pieces.words[span.last][1:].islower()
        if not sorts or is_symbol or sorts & FITTING_SORTS[span.type] or span.chance > SURE:
            yield span
        elif kind := KIND_OF_SORTS.get(sorts):
            yield span._replace(type=kind)
        elif span.type in ("Disease", "Anatomy") and span.chance > SURE_ALONE:
            yield span


def passed_over(reading: Reading) -> Iterator[Span]:
    """Names that the corpora seldom label: a genus on its own, and proteins named like "tau"."""
    words = reading.pieces.words
    for first, last, name in reading.names:
        if first == last and name.trusted:
            word = words[first]
            is_genus = name.sorts == BIT["Species"] and word.istitle() and len(word) > 5
            if is_genus and words[first - 1].islower():
                yield Span(first, last, "Species", LIKELY)
            is_protein = len(word) == 3 and name.sorts & BIT["Gene"] and word[1:].islower()
            if is_protein and NOT_PROTEINS.isdisjoint(words[max(first - 3, 0) : first + 2]):
                yield Span(first, last, "Gene", LIKELY)


def choose(reading: Reading, candidates: list[Span]) -> list[Span]:
    likely = [*checked(reading, agreed(reading, candidates)), *passed_over(reading)]
    whole = filter(
        None,
        (borders.mended(reading, part) for span in likely for part in borders.parts(reading, span)),
    )
    spans = apart([*borders.written_variants(reading), *whole])
    return sorted(with_abbreviations(reading, spans) if reading.abbreviations else spans)
