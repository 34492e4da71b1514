"""How the word index holds a paper's concepts, HPO categories and relations."""

from collections.abc import Iterator
from typing import NamedTuple

from biotext.annotation import Annotation, Relation
from biotext.lexicon import Lexicon


class Tie(NamedTuple):
    """A relation as one of its two concepts sees it. A concept's ties share a prefix."""

    concept: str
    # The concept's own: "subject" or "object".
    role: str
    kind: str
    other: str

    @property
    def term(self) -> str:
        return "\t".join(self)


def ties_of(relation: Relation) -> tuple[Tie, Tie]:
    return (
        Tie(relation.subject, "subject", relation.kind, relation.object),
        Tie(relation.object, "object", relation.kind, relation.subject),
    )


def terms_of(annotation: Annotation, lexicon: Lexicon | None) -> Iterator[tuple[str, str]]:
    """Each with its field. A paper that only negates a finding does not have it."""
    for concept in {m.concept for m in annotation.mentions if m.concept and not m.negated}:
        yield "concept", concept
        for category in lexicon.categories(concept) if lexicon else ():
            yield "category", category.id
    for relation in annotation.relations:
        for tie in ties_of(relation):
            yield "relation", tie.term
