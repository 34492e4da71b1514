"""When a person's digest is due, and what they have been told."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from pyroaring import BitMap

from corpus.locks import sole_writer
from litrec.feeds.models import Subscriber, packed, unpacked
from litrec.models import User

HOUR = 6


def slot_after(moment: datetime, every_days: int) -> datetime:
    """The next 06:00 UTC, or the next Monday's."""
    slot = moment.replace(hour=HOUR, minute=0, second=0, microsecond=0)
    slot += timedelta(days=slot <= moment)
    return slot + timedelta(days=-slot.weekday() % 7 if every_days == Subscriber.Every.WEEK else 0)


def unsaved(user: Any) -> Subscriber:
    due = slot_after(timezone.now(), Subscriber.Every.WEEK)
    return Subscriber(user=user, next_due=due, secret=secrets.token_urlsafe(24))


def peek(user: Any) -> Subscriber:
    """For a page that only reads."""
    return Subscriber.objects.filter(user=user).first() or unsaved(user)


def of(user: Any) -> Subscriber:
    new = unsaved(user)
    defaults = {"next_due": new.next_due, "secret": new.secret}
    return Subscriber.objects.get_or_create(user=user, defaults=defaults)[0]


def change(user: Any, **fields: Any) -> None:
    if not Subscriber.objects.filter(user=user).update(**fields):
        Subscriber.objects.filter(pk=of(user).pk).update(**fields)


def add_papers(user: Any, paper_ids: Collection[int], *fields: str) -> None:
    if not paper_ids:
        return
    with sole_writer("subscribers"):
        subscriber = of(user)
        grown = {name: unpacked(getattr(subscriber, name)) | BitMap(paper_ids) for name in fields}
        change(user, **{name: packed(ids) for name, ids in grown.items()})


def enrol() -> None:
    """Even someone with no interest is told of a retraction in a list that is shared with them."""
    for user in User.objects.filter(subscriber=None, is_active=True, email_confirmed=True):
        of(user)


def forget(user: Any) -> None:
    """Whoever has unsubscribed stays so, and the links in earlier mails still unsubscribe."""
    with sole_writer("subscribers"):
        for old in Subscriber.objects.filter(user=user):
            kept = {name: getattr(old, name) for name in ("secret", "every_days", "next_due")}
            Subscriber(user=user, **kept).save()


def choose(user: Any, every_days: int) -> None:
    """A digest that is waiting for the mail server keeps its turn."""
    is_waiting = of(user).outbox is not None
    due = {} if is_waiting else {"next_due": slot_after(timezone.now(), every_days)}
    change(user, every_days=every_days, **due)


def reachable() -> QuerySet[Subscriber]:
    """An address that was only typed may be a stranger's."""
    people = Subscriber.objects.filter(user__is_active=True, user__email_confirmed=True)
    return people.exclude(user__email="").exclude(every_days=Subscriber.Every.NEVER)


def site_url(subscriber: Subscriber) -> str:
    return settings.BASE_URL or subscriber.site_url or settings.SITE_URL
