"""The e-mail digest.

Its content is fixed in one transaction, and stays in the outbox until a mail server has taken it.
"""

import logging
import secrets
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

import msgspec
from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.db import Error
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from pyroaring import BitMap

from corpus import papers
from corpus.batches import batched
from corpus.locks import Busy, library_lock, sole_writer
from litrec.feeds import arrivals, retractions, subscribers
from litrec.feeds.arrivals import Item, Shown
from litrec.feeds.models import Arrival, Subscriber, packed, unpacked
from litrec.feeds.reader import Reader, Shelves
from litrec.people import mail
from search import index

logger = logging.getLogger(__name__)

MOST_LISTED = 200
RETRY_AFTER, RETRY_REFUSED_AFTER = timedelta(minutes=2), timedelta(hours=6)
SENT, EMPTY, FAILED = "sent", "nothing_new", "failed"


class Section(msgspec.Struct):
    interest: int
    items: list[Item]
    unlisted: int


class Digest(msgspec.Struct):
    key: str
    at: datetime
    sections: list[Section]
    retractions: list[int]


def compose(reader: Reader) -> Digest | None:
    interests = list(reader.user.interests.filter(in_digest=True))
    for interest in interests:
        arrivals.collect(reader, interest)
    with sole_writer("subscribers"):
        subscriber = subscribers.of(reader.user)
        mailed, sections = unpacked(subscriber.mailed), []
        waiting = list(
            Arrival.objects.filter(interest__in=interests, is_mailed=False).order_by("pk")
        )
        for interest in interests:
            known = mailed if interest.is_alert else mailed | reader.seen
            own = arrivals.items_of(each for each in waiting if each.interest_id == interest.pk)
            items = {item.paper: item for item in own}
            ids = arrivals.without_twins_in(known, list(items))
            if listed := [items[pk] for pk in islice(ids, MOST_LISTED)]:
                sections.append(Section(interest.pk, listed, len(ids) - len(listed)))
                mailed |= BitMap(item.paper for item in listed)
        for ids in batched(each.pk for each in waiting):
            Arrival.objects.filter(pk__in=ids).update(is_mailed=True)
        retracted = retractions.untold(reader, subscriber.retractions_mailed)
        if not (sections or retracted):
            return None
        digest = Digest(secrets.token_hex(16), timezone.now(), sections, retracted)
        told = packed(unpacked(subscriber.retractions_mailed) | BitMap(retracted))
        subscribers.change(
            reader.user,
            outbox=msgspec.to_builtins(digest),
            mailed=packed(mailed),
            retractions_mailed=told,
        )
    return digest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}" if number else ""


def in_words(row: Shown, site: str) -> tuple[str, str, list[str]]:
    lines = [row.paper.citation.in_short, *(reason.text for reason in row.reasons)]
    return row.title, site + row.paper.url, lines


def message_for(
    reader: Reader, subscriber: Subscriber, digest: Digest
) -> EmailMultiAlternatives | None:
    interests = reader.user.interests.filter(in_digest=True).in_bulk()
    site = subscribers.site_url(subscriber)
    sections = [
        {
            "interest": interest,
            "rows": [in_words(row, site) for row in rows],
            "unlisted": section.unlisted,
        }
        for section in digest.sections
        if (interest := interests.get(section.interest))
        and (rows := arrivals.shown(reader, interest, section.items))
    ]
    retracted = papers.load(reader.scope, reader.current(digest.retractions))
    if not (sections or retracted):
        return None
    unsubscribe = site + reverse("unsubscribe", args=[subscriber.secret])
    total = sum(len(each["rows"]) + each["unlisted"] for each in sections)
    news = [counted(total, "new paper"), counted(len(retracted), "retraction")]
    context = {
        "sections": sections,
        "retracted": retracted,
        "site": site,
        "unsubscribe": unsubscribe,
    }
    message = EmailMultiAlternatives(
        f"litrec: {' and '.join(filter(None, news))}",
        render_to_string("mail/digest.txt", context),
        to=[reader.user.email],
        headers={
            # The same at every try, so that a mailbox can drop a second copy.
            "Message-ID": f"<{digest.key}@{settings.MESSAGE_ID_DOMAIN}>",
            "List-Unsubscribe": f"<{unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            "Auto-Submitted": "auto-generated",
        },
    )
    message.attach_alternative(render_to_string("mail/digest.html", context), "text/html")
    return message


def deliver(subscriber: Subscriber, shelves: Shelves) -> str:
    reader, user, now = Reader(subscriber.user, shelves), subscriber.user, timezone.now()
    digest = msgspec.convert(subscriber.outbox, Digest) if subscriber.outbox else compose(reader)
    # After an outage, this is in the past, and what has come since follows at once.
    due = subscribers.slot_after(digest.at if digest else now, subscriber.every_days)
    done = {"outbox": None, "problem": "", "next_due": due}
    if not (message := digest and message_for(reader, subscriber, digest)):
        subscribers.change(user, **done)
        return EMPTY
    server = get_connection()
    try:
        server.open()
        server.send_messages([message])
        # Before the goodbye, which can fail although the mail is taken.
        subscribers.change(user, **done, last_sent=now)
    except mail.FAILURES as error:
        wait = RETRY_REFUSED_AFTER if mail.is_final(error) else RETRY_AFTER
        subscribers.change(user, problem=mail.in_words(error), next_due=timezone.now() + wait)
        return FAILED
    finally:
        with suppress(*mail.FAILURES):
            server.close()
    return SENT


def held_up() -> QuerySet[Subscriber]:
    """By a fault of the mail server. An address that it refuses is its owner's matter."""
    soon = timezone.now() + RETRY_AFTER
    return subscribers.reachable().exclude(problem="").filter(next_due__lte=soon)


def send_due(everyone: bool = False, wait: bool = False) -> Counter[str]:
    """With `everyone`, whether it is their day or not."""
    outcomes = Counter(dict.fromkeys((SENT, EMPTY, FAILED), 0))
    due = subscribers.reachable().select_related("user").order_by("pk")
    due = due if everyone else due.filter(next_due__lte=timezone.now())
    if not (mail.is_set_up() and due.exists()):
        return outcomes
    with suppress(Busy), library_lock("digests", wait):
        shelves, last = Shelves(index.catch_up()), 0
        while subscriber := due.filter(pk__gt=last).first():
            last = subscriber.pk
            try:
                outcomes[deliver(subscriber, shelves)] += 1
            except Error:
                raise
            except Exception:  # One person's digest must not hold up everyone's.
                logger.exception("A digest could not be made.")
                later = timezone.now() + RETRY_REFUSED_AFTER
                subscribers.change(subscriber.user, problem="it could not be made", next_due=later)
                outcomes[FAILED] += 1
    return outcomes
