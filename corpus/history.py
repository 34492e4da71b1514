"""Who changed what."""

from typing import Any

from django.db.models import Model, QuerySet

from corpus.access import COMMAND_LINE, is_admin, visible_to
from corpus.models import Corpus, Event


def note(actor: Any, corpus: Corpus, text: str, route: str = "", key: int = 0) -> None:
    by: Any = actor if isinstance(actor, Model) else None
    Event.objects.create(
        corpus=corpus, corpus_name=corpus.name, by=by, text=text, route=route, key=key
    )


def seen_by(curator: Any) -> QuerySet[Event]:
    """Admins also see what happened to corpora that are gone."""
    events = Event.objects.select_related("by").order_by("-pk")
    if curator is COMMAND_LINE or is_admin(curator):
        return events
    return events.filter(corpus__in=visible_to(curator, archived=True).corpus_ids)


def as_json(event: Event) -> dict[str, Any]:
    by = event.by and event.by.get_username()
    return {"at": event.at.isoformat(), "by": by, "corpus": event.corpus_name, "what": event.text}
