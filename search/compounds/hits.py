"""Why a paper is a result of a compound query: its matches, its sentences and its reaction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString

from biotext.annotation import Annotation
from biotext.chemistry.spelling import name_key
from corpus.papers import FullPaper
from search.compounds.matching import Closeness
from search.compounds.meanings import Meaning, Reader
from search.compounds.schemes import Scheme, schemes_in
from search.index.occurrences import Occurrence, occurrences_in
from search.markup import Links, Markup, Span

MatchKind = Literal["word", "synonym", "member"]

KINDS: dict[MatchKind, str] = {
    "word": "The word typed",
    "synonym": "The same by another name",
    "member": "A member of the same group",
}
CLOSENESS = {
    Closeness.REACTION: "in one reaction",
    Closeness.SENTENCE: "in one sentence",
    Closeness.PAPER: "in one paper",
}
LONGEST_SENTENCE = 700


class Place(NamedTuple):
    """Where the index has a part in a paper."""

    part: int
    row: int
    sentence: int
    reaction: int
    weight: float


class Match(NamedTuple):
    start: int
    end: int
    text: str
    kind: MatchKind
    # The part of the query, as typed.
    part: str
    why: str
    smiles: str | None


def reason_for(meaning: Meaning, kind: MatchKind, is_narrower: bool) -> str:
    if kind != "member":
        return KINDS[kind] if kind == "word" else f"Another name for {meaning.name}"
    if meaning.kind == "reaction" and is_narrower:
        return f"A kind of {meaning.name}"
    if meaning.kind == "reaction":
        return f"A reactant of the kind that {meaning.name} takes"
    if meaning.kind in ("group", "class"):
        return f"Member of the group: {meaning.name}"
    if group := meaning.stand_ins:
        return f"Member of the group: {group.name}"
    is_similar = meaning.kind == "compound" and meaning.term.matching == "similar"
    return f"Similar to {meaning.name}" if is_similar else f"Contains {meaning.name}"


class Marked(Markup):
    """Without the entities' lines, which would compete with the three marks."""

    def __init__(self, text: str, matches: list[Match]) -> None:
        super().__init__(text, (), {}, [each[:2] for each in matches])
        self.matches = matches

    def mark_at(self, place: int) -> str:
        match = next(each for each in self.matches if each.start <= place < each.end)
        return format_html('<mark class="{}" title="{}">', match.kind, match.why)


@dataclass
class CompoundHit:
    paper: FullPaper
    score: float
    reader: Reader
    meanings: list[Meaning]
    places: list[Place]
    closeness: Closeness
    # The number of the best reaction or sentence.
    unit: int

    def match(self, place: Place, found: Occurrence) -> Match:
        meaning, text = self.meanings[place.part], self.paper.citation.text[found.start : found.end]
        kind: MatchKind = "synonym" if place.row in meaning.rows else "member"
        kind = "word" if name_key(found.name.written) == name_key(meaning.term.text) else kind
        why = reason_for(meaning, kind, place.row in meaning.narrower)
        return Match(*found[:2], text, kind, meaning.term.text, why, found.name.smiles or None)

    @cached_property
    def annotation(self) -> Annotation:
        """The index may be a moment behind a paper that has just changed."""
        return self.paper.annotation or Annotation()

    @cached_property
    def matches(self) -> list[Match]:
        """Each span once, for the part that it fits best."""
        by_place = {(p.row, p.sentence): p for p in sorted(self.places, key=lambda p: p.weight)}
        matches = {}
        for found in occurrences_in(self.paper.citation.text, self.annotation):
            row = self.reader.names.row_of.get(found.name, -1)
            if place := by_place.get((row, found.sentence)):
                matches[found.start, found.end] = self.match(place, found)
        chemicals = [(m.start, m.end) for m in self.annotation.mentions if m.type == "Chemical"]
        words = self.words_outside([*matches, *chemicals])
        return sorted([*matches.values(), *words], key=lambda each: each[:2])

    def words_outside(self, taken: list[Span]) -> Iterator[Match]:
        """The typed words, where the annotator took them for no chemical."""
        for typed in {each.term.text for each in self.meanings if len(each.term.text) > 3}:
            pattern = rf"(?i)(?<![\w-]){re.escape(typed)}s?(?!\w)"
            for word in re.finditer(pattern, self.paper.citation.text):
                if not any(start < word.end() and word.start() < end for start, end in taken):
                    taken.append(word.span())
                    yield Match(*word.span(), word[0], "word", typed, KINDS["word"], None)

    @cached_property
    def schemes(self) -> list[Scheme]:
        return schemes_in(self.paper.citation.text, self.paper.annotation)

    @property
    def scheme(self) -> Scheme | None:
        is_reaction = self.closeness is Closeness.REACTION and self.unit <= len(self.schemes)
        return self.schemes[self.unit - 1] if is_reaction else None

    @cached_property
    def sentences(self) -> list[Span]:
        """The one that has all parts, or else the best for each. The title is shown anyway."""
        places = self.places
        if self.closeness is not Closeness.PAPER:
            field = "reaction" if self.closeness is Closeness.REACTION else "sentence"
            places = [each for each in places if getattr(each, field) == self.unit]
        if len(self.meanings) == 1 and self.closeness is not Closeness.REACTION:
            places = self.places
        in_order = sorted(places, key=lambda each: (each.weight, each.sentence > 1, -each.sentence))
        numbers = sorted(set({each.part: each.sentence for each in in_order}.values()))
        starts = [*self.annotation.sentences, len(self.text.text)]
        return [(starts[n - 1], starts[n]) for n in numbers if 0 < n < len(starts)]

    @cached_property
    def text(self) -> Marked:
        return Marked(self.paper.citation.text, self.matches)

    @property
    def title(self) -> SafeString:
        return self.text.html(0, len(self.paper.citation.title), Links.NONE)

    @property
    def passages(self) -> list[SafeString]:
        shown = []
        for start, end in self.sentences:
            if start <= len(self.paper.citation.title):
                continue
            first = next(iter(self.text.marks_in(start, end)), (start, end))[0]
            is_long = end - start > LONGEST_SENTENCE
            opening = max(start, first - LONGEST_SENTENCE // 3) if is_long else start
            close = min(end, opening + LONGEST_SENTENCE)
            before, after = "… " * (opening > start), " …" * (close < end)
            shown.append(format_html("{}{}{}", before, self.text.html(opening, close), after))
        return shown

    @property
    def is_remote(self) -> bool:
        return self.score < Closeness.PAPER

    @property
    def how_close(self) -> str:
        if len(self.meanings) > 1:
            return CLOSENESS[self.closeness]
        return "in a reaction" if self.closeness is Closeness.REACTION else ""

    @property
    def remarks(self) -> list[str]:
        named = dict.fromkeys(f"{each.text} ({each.kind})" for each in self.matches)
        found = ": ".join(filter(None, [self.how_close, ", ".join(named)]))
        return [found, *([str(self.scheme)] if self.scheme else [])]

    def as_json(self) -> dict[str, Any]:
        text = self.paper.citation.text
        return {
            **self.paper.as_json(),
            "score": round(self.score, 6),
            "matches": [each._asdict() for each in self.matches],
            "together": self.closeness.name.lower(),
            "sentences": [text[start:end].strip() for start, end in self.sentences],
            "reaction": self.scheme.as_json() if self.scheme else None,
        }
