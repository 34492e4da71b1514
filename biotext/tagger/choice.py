"""From spans with chances to the entities of a text, which agree with each other."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from biotext.tagger import borders
from biotext.tagger.reading import Reading, occurrences
from biotext.tagger.scheme import Span

LIKELY = 0.4
# How far a span's own chance gives way to that of the same words elsewhere in the text.
AGREEMENT = 0.6
# A short form whose long form is no entity must be this sure by itself.
SURE_ALONE = 0.8
# AnatEM counts these as anatomy, but they tell a reader nothing.
GENERIC_ANATOMY = frozenset(
    "cell cells cellular tissue tissues body organ organs surface sample samples specimen "
    "specimens section sections extract extracts lysate lysates material cultures line lines "
    "intracellular extracellular oral intravenous intravenously intraperitoneal subcutaneous".split()
)


def apart(spans: Iterable[Span]) -> list[Span]:
    """The likeliest first. A chemical may stand inside a gene's name; no others overlap."""
    owners: dict[int, Span] = {}
    chosen = []
    for span in sorted(spans, key=strength, reverse=True):
        places = range(span.first, span.last + 1)
        met = {owners[place] for place in places if place in owners}
        if all(is_chemical_in_gene(span, each) or is_chemical_in_gene(each, span) for each in met):
            chosen.append(span)
            for place in places:
                if span.type == "Chemical" or place not in owners:
                    owners[place] = span
    return chosen


def strength(span: Span) -> float:
    """Anatomy comes last, since AnatEM counts tumours and cell lines as such."""
    return span.chance - (1 if span.type == "Anatomy" else 0)


def is_chemical_in_gene(inner: Span, outer: Span) -> bool:
    is_inside = outer.first <= inner.first and inner.last <= outer.last and inner[:2] != outer[:2]
    return is_inside and (inner.type, outer.type) == ("Chemical", "Gene")


def agreed(reading: Reading, spans: list[Span]) -> list[Span]:
    """The same words get much the same chance, wherever they are not part of a longer name."""
    covered = {}
    for span in spans:
        if span.chance > 0.5 and span.type != "Anatomy":
            covered.update(dict.fromkeys(range(span.first, span.last + 1), span[:2]))
    chances: dict[tuple[str, str], dict[tuple[int, int], float]] = defaultdict(dict)
    for span in spans:
        chances[reading.text_at(span.first, span.last), span.type][span[:2]] = span.chance
    result = []
    for (name, kind), own in chances.items():
        if max(own.values()) < LIKELY:
            continue
        places = occurrences(reading.pieces, name) if reading.pieces.text.count(name) > 1 else own
        free = [
            place
            for place in places
            if covered.get(place[0], place) == place == covered.get(place[1], place)
        ]
        usual = fmean([own.get(place, 0) for place in free]) if free else 0
        for place in {*free, *own}:
            chance = own.get(place, 0)
            if place in free:
                chance += AGREEMENT * (usual - chance)
            result.append(Span(*place, kind, chance))
    return result


def with_abbreviations(reading: Reading, spans: list[Span]) -> list[Span]:
    """A short form is what its long form is."""
    for _, (first, last), uses in reading.abbreviations:
        long_forms = [span for span in spans if span.last == last and span.type != "Anatomy"]
        long_forms = long_forms or [span for span in spans if span[:2] == (first, last)]
        own = [span for span in spans if span[:2] in uses]
        if long_forms:
            meaning = min(long_forms)
            spans = [span for span in spans if span not in own]
            longer = [span for span in spans if span.last > span.first]
            spans += [
                Span(*use, meaning.type, meaning.chance)
                for use in uses
                if not any(span.first <= use[0] and use[1] <= span.last for span in longer)
            ]
        elif own and fmean(span.chance for span in own) * len(own) / len(uses) < SURE_ALONE:
            spans = [span for span in spans if span not in own]
    return spans


def choose(reading: Reading, candidates: list[Span]) -> list[Span]:
    spans = apart(
        span
        for span in agreed(reading, candidates)
        if span.chance >= LIKELY
        and "\n" not in (name := reading.text_at(span.first, span.last))
        and name.lower() not in GENERIC_ANATOMY
    )
    whole = filter(None, (borders.mended(reading, span) for span in spans))
    spans = apart([*borders.written_variants(reading), *whole])
    return sorted(apart(with_abbreviations(reading, spans)))
