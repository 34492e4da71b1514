"""An admin's synonyms and blocks. Each change has the papers that hold the name redone."""

from typing import Any

from django.db.models import Max, Model

from biotext.names import name_key
from corpus import changes, concepts, vocabulary
from corpus.errors import NotFound, Refusal
from corpus.models import NameCheck, NameCorrection, Paper

LONGEST_NAME = 120


def add(actor: Any, name: str, concept: str, is_block: bool) -> NameCorrection:
    """It replaces the corrections of that name which it repeats or contradicts."""
    name, concept = " ".join(name.split()), concept.strip().upper()
    if len(name) > LONGEST_NAME or not name.isprintable() or len(name_key(name)) < 2:
        raise Refusal(
            f"A name has two letters or digits or more, and up to {LONGEST_NAME} characters."
        )
    if not (concept or is_block):
        raise Refusal("A synonym needs its concept's id, such as MESH:D001241.")
    if concept and not vocabulary.of_library():
        raise Refusal(
            "The vocabularies are not loaded yet. Try again shortly, or run litrec setup."
        )
    if concept and not concepts.entry_of(concept):
        raise Refusal(
            f"There is no concept {concept}. An id is like MESH:D001241, HGNC:5 or HP:0001250."
        )
    by: Any = actor if isinstance(actor, Model) else None
    new = NameCorrection(name=name, concept=concept, is_block=is_block, by=by)
    with changes.writing():
        for old in NameCorrection.objects.all():
            if replaces(new, old):
                old.delete()
        new.save()
        recheck(name)
    return new


def replaces(new: NameCorrection, old: NameCorrection) -> bool:
    """A name has one meaning, but may be blocked for several concepts beside it."""
    are_apart = (new.is_block or old.is_block) and "" != new.concept != old.concept != ""
    return name_key(new.name) == name_key(old.name) and not are_apart


def remove(correction_id: int) -> dict[str, Any]:
    """Returns what it was."""
    with changes.writing():
        if not (old := NameCorrection.objects.filter(pk=correction_id).first()):
            raise NotFound(f"There is no synonym or block {correction_id}.")
        removed = as_json(old)
        old.delete()
        recheck(old.name)
    return removed


def recheck(name: str) -> None:
    if last := Paper.objects.aggregate(last=Max("pk"))["last"]:
        NameCheck.objects.create(name=name, next_paper=last)


def as_json(correction: NameCorrection) -> dict[str, Any]:
    entry = concepts.entry_of(correction.concept)
    return {
        "id": correction.pk,
        "name": correction.name,
        "action": "block" if correction.is_block else "synonym",
        "concept": correction.concept or None,
        "concept_name": entry and entry.name,
        "by": correction.by and correction.by.get_username(),
        "at": correction.created.isoformat(),
    }


def listed() -> list[dict[str, Any]]:
    return [as_json(each) for each in NameCorrection.objects.select_related("by").order_by("-pk")]
