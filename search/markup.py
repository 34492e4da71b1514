"""A text as HTML, with its entities, which may nest, and with marked words."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from html import escape
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from biotext.annotation import ENTITY_TYPES, TOPIC, Mention

LABELS = {
    "Disease": "Disease",
    "Phenotype": "Phenotype",
    "Chemical": "Chemical",
    "Gene": "Gene or protein",
    "Variant": "Variant",
    "Species": "Species",
    "Anatomy": "Anatomy",
    "CellLine": "Cell line",
}

Span = tuple[int, int]


@lru_cache(maxsize=20_000)
def concept_url(concept_id: str) -> str:
    return reverse("concept", args=[concept_id])


class Links(Enum):
    # Inside another link.
    NONE = auto()
    # In a list, where the Tab key should go from paper to paper.
    BY_POINTER = auto()
    ALL = auto()


@dataclass
class Entity:
    mention: Mention
    inner: list[Entity] = field(default_factory=list)


def nested(mentions: Iterable[Mention]) -> list[Entity]:
    """Of those that share a span, the one that a click should open is the innermost."""

    def order(mention: Mention) -> tuple[int, int, bool, int]:
        return mention.start, -mention.end, bool(mention.concept), -ENTITY_TYPES.index(mention.type)

    outermost: list[Entity] = []
    for mention in sorted(mentions, key=order):
        level = outermost
        while level and mention.end <= level[-1].mention.end:
            level = level[-1].inner
        # One that crosses another cannot be drawn.
        if not level or level[-1].mention.end <= mention.start:
            level.append(Entity(mention))
    return outermost


@dataclass(frozen=True)
class Legend:
    types: dict[str, str]
    has_negated: bool
    has_unlinked: bool


def legend(texts: Iterable[Markup]) -> Legend:
    mentions = [mention for text in texts for mention in text.entities]
    present = {mention.type for mention in mentions}
    return Legend(
        {kind: label for kind, label in LABELS.items() if kind in present},
        any(mention.negated for mention in mentions),
        not all(mention.concept for mention in mentions),
    )


class Markup:
    def __init__(
        self,
        text: str,
        mentions: Iterable[Mention],
        names: Mapping[str, str],
        marks: Iterable[Span] = (),
        is_private: bool = False,
    ) -> None:
        """No word of a private text goes into an address, where logs and histories keep it."""
        self.text, self.names, self.is_private = text, names, is_private
        self.entities = sorted((m for m in mentions if m.type != TOPIC), key=lambda m: m.start)
        self.marks = sorted(marks)

    def name_of(self, mention: Mention) -> str:
        if mention.concept:
            return self.names.get(mention.concept, mention.concept)
        return mention.name or self.text[mention.start : mention.end]

    def url_of(self, mention: Mention) -> str:
        if mention.concept:
            return concept_url(mention.concept)
        if self.is_private:
            return ""
        return f"{reverse('search')}?{urlencode({'q': self.name_of(mention)})}"

    def description_of(self, mention: Mention) -> str:
        notes = ["negated"] * mention.negated + ["not linked"] * (not mention.concept)
        aside = f" ({', '.join(notes)})" if notes else ""
        return f"{LABELS[mention.type]}: {self.name_of(mention)}{aside}"

    def marks_in(self, start: int, end: int) -> list[Span]:
        return [span for span in self.marks if span[0] < end and span[1] > start]

    def mark_at(self, place: int) -> str:
        return "<mark>"

    def marked(self, start: int, end: int) -> str:
        pieces = []
        for first, last in self.marks_in(start, end):
            if (first := max(first, start)) < (last := min(last, end)):
                before, inside = escape(self.text[start:first]), escape(self.text[first:last])
                pieces.append(f"{before}{self.mark_at(first)}{inside}</mark>")
                start = last
        return "".join([*pieces, escape(self.text[start:end])])

    def html(self, start: int, end: int, links: Links = Links.ALL) -> SafeString:
        first = bisect_left(self.entities, start, key=lambda mention: mention.start)
        last = bisect_left(self.entities, end, key=lambda mention: mention.start)
        whole = nested(mention for mention in self.entities[first:last] if mention.end <= end)
        parts = (
            self.entity_html(part, links) if isinstance(part, Entity) else self.marked(*part)
            for part in parts_of(start, end, whole)
        )
        return mark_safe("".join(parts))

    def has_words(self, part: Entity | Span) -> bool:
        return not isinstance(part, Entity) and any(map(str.isalnum, self.text[slice(*part)]))

    def entity_html(self, entity: Entity, links: Links) -> str:
        """Links cannot nest, so each stretch of text leads to the innermost entity around it."""
        mention, pieces = entity.mention, []
        url = "" if links is Links.NONE else escape(self.url_of(mention))
        description = escape(self.description_of(mention))
        has_link = False
        parts = list(parts_of(mention.start, mention.end, entity.inner))
        for part in parts:
            if isinstance(part, Entity):
                pieces.append(self.entity_html(part, links))
            elif url and self.has_words(part):
                skipped = ' tabindex="-1"' if has_link or links is not Links.ALL else ""
                pieces.append(f'<a href="{url}"{skipped}>{self.marked(*part)}</a>')
                has_link = True
            else:
                pieces.append(self.marked(*part))
        is_covered = not any(self.has_words(part) for part in parts)
        if url and mention.concept and is_covered:
            pieces.append(f'<a class="also" href="{url}" aria-label="{description}"></a>')
        flags = " negated" * mention.negated + " unlinked" * (not mention.concept)
        flags += " covered" * is_covered
        opening = f'<span class="entity {mention.type.lower()}{flags}" title="{description}">'
        return f"{opening}{''.join(pieces)}</span>"


def parts_of(start: int, end: int, entities: Iterable[Entity]) -> Iterator[Entity | Span]:
    """The entities, and the stretches of text around them."""
    for entity in entities:
        yield (start, entity.mention.start)
        yield entity
        start = entity.mention.end
    yield (start, end)
