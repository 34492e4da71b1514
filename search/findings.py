"""One text's entities and relations, listed."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.safestring import SafeString

from biotext.annotation import Mention
from biotext.interchange import Annotated
from biotext.lexicon import Concept
from biotext.names import name_key
from corpus import concepts
from search.markup import LABELS, Links, Markup

# Said of the subject, and of the object.
RELATION_LABELS = {
    "treats": ("treats", "is treated with"),
    "causes": ("causes", "is caused by"),
    "associated_with": ("is associated with", "is associated with"),
    "increases": ("increases", "is increased by"),
    "decreases": ("decreases", "is decreased by"),
    "interacts_with": ("interacts with", "interacts with"),
}


class Listed(NamedTuple):
    """All the mentions of one concept, or of one name that is not linked."""

    name: str
    url: str
    mention: Mention
    mentions: int
    is_negated: bool


class Stated(NamedTuple):
    subject: tuple[str, str]
    verb: str
    object: tuple[str, str]


class Findings:
    def __init__(self, annotated: Annotated, markup: Markup) -> None:
        self.annotated, self.markup = annotated, markup

    def listed(self, kind: str) -> list[Listed]:
        """The most mentioned first."""
        same = defaultdict(list)
        for mention in self.markup.entities:
            if mention.type == kind:
                same[mention.concept or name_key(self.markup.name_of(mention))].append(mention)
        return [self.summary(each) for each in sorted(same.values(), key=len, reverse=True)]

    def summary(self, mentions: list[Mention]) -> Listed:
        first, is_negated = mentions[0], all(mention.negated for mention in mentions)
        name, url = self.markup.name_of(first), self.markup.url_of(first)
        return Listed(name, url, first, len(mentions), is_negated)

    def entities(self) -> list[tuple[str, list[Listed]]]:
        kinds = {label: self.listed(kind) for kind, label in LABELS.items() if kind != "Phenotype"}
        return [(label, listed) for label, listed in kinds.items() if listed]

    def phenotypes(self) -> list[tuple[Concept | None, list[Listed]]]:
        """Under each of their HPO categories; last, those that have none."""
        groups: dict[Concept | None, list[Listed]] = defaultdict(list)
        for each in self.listed("Phenotype"):
            above: Iterable[Concept | None] = self.annotated.categories.get(
                each.mention.concept
            ) or [None]
            for category in above:
                groups[category].append(each)
        return sorted(groups.items(), key=lambda group: (group[0] is None, -len(group[1])))

    @property
    def hpo(self) -> dict[str, str] | None:
        return concepts.source_of("HP:0000118")

    def relations(self) -> list[tuple[SafeString, list[Stated]]]:
        """Each sentence, with what it states."""
        names, by_sentence = self.annotated.names, defaultdict(list)
        for each in self.annotated.annotation.relations:
            subject, target = ((key, names.get(key, key)) for key in (each.subject, each.object))
            verb = RELATION_LABELS[each.kind][0]
            by_sentence[each.start, each.end].append(Stated(subject, verb, target))
        return [
            (self.markup.html(*span, Links.BY_POINTER), stated)
            for span, stated in sorted(by_sentence.items())
        ]
