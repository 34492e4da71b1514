"""From the tagger's spans to linked mentions, with the names nested in them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from biotext.annotation import TOPIC, Mention
from biotext.lexicon import Concept
from biotext.linking import Linker
from biotext.names import name_key, word_key, words_of
from biotext.pieces import split
from biotext.stopwords import COMMON_WORDS
from biotext.tagger.borders import ALTERNATIVES
from biotext.tagger.reading import Abbreviation, Reading
from biotext.tagger.scheme import Span

NESTED_TYPES = {"Disease": ("Anatomy", "Species"), "Gene": ("Gene",), "Anatomy": ("Anatomy",)}
SIDE_EFFECT_WORDS = ("drug-induced", "induced by", "otoxicity", "adverse reaction", "side effect")
GENE_REGION = re.compile(r" (promoter|enhancer)s?\b")
TWO_GENES = re.compile(r"(([A-Za-z]{2,}-?)\d+)/(\d+)")
NON = re.compile(r"(?i)\bnon[- ]$")
LONG_WORD = re.compile(r"[a-z]{5}")
FARTHEST_OUTER = 100
SHORT_GENUS = re.compile(r"([A-Z])[a-z]?\. ?([a-z]+)")


class Found(NamedTuple):
    """A mention in the making. The offsets count characters."""

    start: int
    end: int
    type: str
    concept: Concept | None
    name: str = ""


def variants_in(name: str, start: int) -> Iterator[Found]:
    """G1123S/D is G1123S and G1123D."""
    if listed := ALTERNATIVES.fullmatch(name):
        for part in re.finditer("[^/]+", name):
            whole = listed[1] + part[0] if part.start() else ""
            yield Found(start + part.start(), start + part.end(), "Variant", None, whole)
    else:
        yield Found(start, start + len(name), "Variant", None)


def least_chance_unlinked(span: Span) -> float:
    """A name that no vocabulary knows is more often a mistake. Of anatomy, they know every word."""
    if span.type == "Anatomy":
        return 0.9 if span.last > span.first else 2
    # Many a gene of another species is in no vocabulary here.
    return 0.5 if span.type == "Gene" else 0.65


class Entities:
    def __init__(self, linker: Linker) -> None:
        self.linker, self.lexicon = linker, linker.lexicon
        self.nested = lru_cache(maxsize=100_000)(self.find_nested)
        self.agrees = lru_cache(maxsize=20_000)(self.shares_a_word)

    def of(self, reading: Reading, spans: list[Span]) -> list[Found]:
        text, _, starts, ends = reading.pieces
        names = {span: reading.text_at(span.first, span.last) for span in spans}
        blames = any(
            span.type == "Chemical"
            and text.startswith(("-induced", "-associated", "-related"), ends[span.last])
            for span in spans
        ) or any(words in text for words in SIDE_EFFECT_WORDS)
        concepts = {
            span: self.linker.link(name, span.type, blames and span.type == "Disease")
            for span, name in names.items()
        }
        for span, name in names.items():
            if span.type == "Species" and not concepts[span]:
                concepts[span] = self.with_genus(name, text)
        for abbreviation in reading.abbreviations:
            self.define(abbreviation, reading, concepts)
        found: list[Found] = []
        for span, name in names.items():
            start = starts[span.first]
            if not concepts[span] and span.chance < least_chance_unlinked(span):
                continue
            if span.type == "Variant":
                found += variants_in(name, start)
                continue
            found.append(Found(start, ends[span.last], span.type, concepts[span]))
            if span.type == "Gene" and (region := GENE_REGION.match(text, ends[span.last])):
                found.append(Found(start, region.end(), span.type, concepts[span]))
            if span.last > span.first and span.type in NESTED_TYPES:
                for each in self.nested(name, span.type):
                    found.append(Found(start + each.start, start + each.end, *each[2:]))
        return found

    def with_genus(self, name: str, text: str) -> Concept | None:
        """B. napus is what the text elsewhere calls Brassica napus."""
        short = SHORT_GENUS.fullmatch(name)
        whole = short and re.search(rf"{short[1]}[a-z]+ {short[2]}\b", text)
        return self.linker.link(whole[0], "Species") if whole else None

    def define(
        self, abbreviation: Abbreviation, reading: Reading, concepts: dict[Span, Concept | None]
    ) -> None:
        """A short form means what its own text says, whatever the vocabularies say."""
        short, (first, last), places = abbreviation
        if not (uses := [span for span in concepts if span[:2] in places]):
            return
        kind, long_form = uses[0].type, reading.text_at(first, last)
        spelled = next((span for span in concepts if span[1:3] == (last, kind)), None)
        is_whole = spelled is not None and spelled.first <= first
        meaning = concepts[spelled] if spelled and is_whole else self.linker.link(long_form, kind)
        if usual := self.linker.link(short, kind):
            is_official = name_key(usual.name) == name_key(short.upper())
            # A long symbol is seldom a chance likeness, however the text spells it out.
            is_telling = is_official and len(short) > (3 if not meaning else 5)
            if is_telling or ((is_official or not meaning) and self.agrees(usual.id, long_form)):
                meaning = usual
        is_most = spelled and 2 * (last + 1 - spelled.first) > last - first
        if not meaning and spelled and is_most and kind == "Disease":
            meaning = concepts[spelled]
        concepts.update(dict.fromkeys([*uses, spelled] if spelled and is_whole else uses, meaning))

    def shares_a_word(self, concept: str, long_form: str) -> bool:
        """Whether half of a long form's words are in the names of a concept."""
        theirs = self.linker.words_in_names(concept)
        words = [word for word in words_of(long_form) if len(word) > 2 and word not in COMMON_WORDS]
        keys = set(map(word_key, words)) - {"protein", "gene", "factor", "disease", "syndrome"}
        return 2 * len(keys & theirs) >= max(len(keys), 1)

    def find_nested(self, name: str, kind: str) -> list[Found]:
        """The longest names inside a name: "IL-2" in "IL-2 receptor"."""
        if kind == "Gene" and (both := TWO_GENES.fullmatch(name)):
            second = both[2] + both[3]
            return [
                Found(*both.span(1), kind, self.linker.link(both[1], kind)),
                Found(*both.span(3), kind, self.linker.link(second, kind), second),
            ]
        pieces = split(name)
        found: list[Found] = []
        # Without the last piece and then without the first, so that the whole cannot match.
        for offset, part in (
            (0, name[: pieces.starts[-1]]),
            (pieces.ends[0], name[pieces.ends[0] :]),
        ):
            for start, end, concept in self.lexicon.match(part):
                start, end = start + offset, end + offset
                # "CD4" is in "CD4 receptor", but "COX" is not in "COX-2".
                is_apart = not name[start - 1 : start].strip() and not name[end : end + 1].strip()
                is_free = all(end <= each.start or each.end <= start for each in found)
                fits = is_apart and is_free and concept.type in NESTED_TYPES[kind]
                linked = self.linker.link(name[start:end], concept.type) if fits else None
                # In a gene's name only another gene counts, and not a word such as "kinase".
                if linked and (kind != "Gene" or linked.id.startswith("HGNC")):
                    found.append(Found(start, end, concept.type, linked))
        return found

    def is_implied(self, inner: Found, outer: Found, text: str) -> bool:
        """Whether a phenotype holds though it is part of a name: not so in "heat stroke"."""
        before, after = text[outer.start : inner.start], text[inner.end : outer.end]
        # A gene may bear a disease's very name: "neurofibromatosis type 2".
        is_protein = outer.type == "Gene" and LONG_WORD.search(after)
        if is_protein or outer.type in ("Species", "CellLine") or NON.search(before):
            return False
        is_head = before and not after and not before.endswith((", ", " and ", " or "))
        if not is_head or outer.type not in ("Disease", "Phenotype") or not outer.concept:
            return True
        is_disease = outer.type == "Disease"
        meant = (
            self.linker.link(text[inner.start : inner.end], "Disease")
            if is_disease
            else inner.concept
        )
        return (
            not meant
            or meant == outer.concept
            or meant.id in self.lexicon.ancestors(outer.concept.id)
        )

    def phenotypes(
        self, reading: Reading, entities: list[Found], mentions: list[Mention]
    ) -> list[Found]:
        """Those that longer names leave standing. Short forms follow their long forms."""
        text, _, starts, ends = reading.pieces
        found = [
            Found(each.start, each.end, each.type, self.lexicon.concept(each.concept), each.name)
            for each in mentions
            # "Non-diabetic patients" stays, to be marked as negated.
            if " " not in text[each.start : each.end]
            or not NON.search(text, max(each.start - 4, 0), each.start)
        ]
        names = sorted([*entities, *found], key=attrgetter("start"))
        openings = [each.start for each in names]
        found = [
            inner
            for inner in found
            if all(
                self.is_implied(inner, outer, text)
                for outer in names[
                    bisect_left(openings, inner.start - FARTHEST_OUTER) : bisect_right(
                        openings, inner.start
                    )
                ]
                if inner.end <= outer.end
            )
        ]
        for _, (first, last), uses in reading.abbreviations if found else ():
            places = [(starts[use[0]], ends[use[1]]) for use in uses]
            meant = [
                each for each in found if each.start <= starts[first] and each.end == ends[last]
            ]
            found = [each for each in found if each[:2] not in places]
            found += [
                Found(*place, each.type, each.concept) for place in places for each in meant[:1]
            ]
        return found

    def topics(self, reading: Reading, entities: list[Found]) -> Iterator[Found]:
        """MeSH's other headings in the text, by which it can be found though they are not shown."""
        _, _, starts, ends = reading.pieces
        defined = {use: each.long_form for each in reading.abbreviations for use in each.uses}
        taken = {place for each in entities for place in each[:2]}
        headings = {}
        for first, last, name in reading.names:
            if name.trusted and starts[first] not in taken and ends[last] not in taken:
                concept = self.lexicon.concept_in_row(name.trusted[0])
                is_short = ends[last] - starts[first] < 5
                if concept.id[:6] == "MESH:D" and not is_short and (first, last) not in defined:
                    headings[first, last] = concept
                    yield Found(starts[first], ends[last], TOPIC, concept)
        for (first, last), long_form in defined.items():
            if long_form in headings and starts[first] not in taken:
                yield Found(starts[first], ends[last], TOPIC, headings[long_form])
