"""The e-mail digest.

Its content is fixed once, and stays in the outbox until a mail server has taken it. Only what that
mail held then counts as sent.
"""

import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.core.mail import EmailMultiAlternatives, mailers
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from pyroaring import BitMap

from corpus import papers
from corpus.batches import batched
from corpus.locks import sole_writer
from corpus.papers import FullPaper
from litrec.feeds import arrivals, retractions, subscribers
from litrec.feeds.arrivals import Item, Shown
from litrec.feeds.models import Arrival, Interest, Subscriber, packed, unpacked
from litrec.feeds.reader import Reader, Shelves
from litrec.people import mail

# For one alert, and for a whole mail, in which each section still has its first few.
MOST_LISTED, MOST_IN_A_MAIL, LEAST_LISTED = 200, 500, 3
RETRY_AFTER, RETRY_REFUSED_AFTER = timedelta(minutes=2), timedelta(hours=6)
SENT, EMPTY, FAILED = "sent", "nothing_new", "failed"


class Section(msgspec.Struct):
    interest: int
    items: list[Item]
    # Those that it only links to.
    unlisted: list[int]


class Digest(msgspec.Struct):
    key: str
    at: datetime
    sections: list[Section]
    retractions: list[int]


class Letter(NamedTuple):
    """What a digest comes to just now."""

    sections: list[tuple[Interest, list[Shown], list[int]]]
    retracted: list[FullPaper]

    @property
    def papers(self) -> BitMap:
        told = BitMap()
        for _, rows, unlisted in self.sections:
            told.update(unlisted, *([row.paper.id, row.item.paper] for row in rows))
        return told


def waiting_for(reader: Reader, interest: Interest, mailed: BitMap) -> list[Item]:
    """An arrival stays open while one of its papers is unsent, if only for being out of sight."""
    arrived = list(interest.arrivals.filter(is_mailed=False).order_by("pk"))
    items = {item.paper: item for item in arrivals.items_of(arrived)}
    known = mailed if interest.is_alert else mailed | reader.seen
    unsent = dict.fromkeys(arrivals.without_twins_in(known, list(items)))
    for ids in batched(each.pk for each in arrived if unsent.keys().isdisjoint(each.papers)):
        Arrival.objects.filter(pk__in=ids).update(is_mailed=True)
    in_sight = reader.standing_for(unsent)
    return [items[pk] for pk in unsent if pk in in_sight]


def compose(reader: Reader, subscriber: Subscriber) -> Digest | None:
    mailed, taken, sections, room = unpacked(subscriber.mailed), BitMap(), [], MOST_IN_A_MAIL
    for interest in reader.user.interests.filter(in_digest=True):
        arrivals.collect(reader, interest)
        waiting = {item.paper: item for item in waiting_for(reader, interest, mailed)}
        ids = arrivals.without_twins_in(taken, list(waiting)) if taken else list(waiting)
        if ids:
            most = MOST_LISTED if interest.is_alert else arrivals.MOST_AT_ONCE
            listed = [waiting[pk] for pk in ids[: min(most, max(room, LEAST_LISTED))]]
            sections.append(Section(interest.pk, listed, ids[len(listed) :]))
            taken.update(ids)
            room -= len(listed)
    retracted = retractions.untold(reader, subscriber.retractions_mailed)
    if not (sections or retracted):
        return None
    digest = Digest(secrets.token_hex(16), timezone.now(), sections, retracted)
    subscribers.change(reader.user, outbox=msgspec.to_builtins(digest))
    return digest


def letter_for(reader: Reader, digest: Digest) -> Letter | None:
    interests = reader.user.interests.filter(in_digest=True).in_bulk()
    sections = [
        (interest, rows, list(reader.standing_for(section.unlisted)))
        for section in digest.sections
        if (interest := interests.get(section.interest))
        and (rows := arrivals.shown(reader, interest, section.items))
    ]
    retracted = papers.load(reader.scope, reader.current(digest.retractions))
    return Letter(sections, retracted) if sections or retracted else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}" if number else ""


def in_words(row: Shown, site: str) -> tuple[str, str, list[str]]:
    lines = [row.paper.citation.in_short, *(reason.text for reason in row.reasons)]
    return row.title, site + row.paper.url, lines


def message_for(subscriber: Subscriber, key: str, letter: Letter) -> EmailMultiAlternatives:
    site, retracted = subscribers.site_url(subscriber), letter.retracted
    sections: list[dict[str, Any]] = [
        {"interest": interest, "rows": [in_words(row, site) for row in rows], "unlisted": len(more)}
        for interest, rows, more in letter.sections
    ]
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
        to=[subscriber.user.email],
        headers={
            # The same at every try, so that a mailbox can drop a second copy.
            "Message-ID": f"<{key}@{settings.MESSAGE_ID_DOMAIN}>",
            "List-Unsubscribe": f"<{unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            "Auto-Submitted": "auto-generated",
        },
    )
    message.attach_alternative(render_to_string("mail/digest.html", context), "text/html")
    return message


def note_sent(subscriber: Subscriber, letter: Letter, **fields: Any) -> None:
    user, retracted = subscriber.user, [each.id for each in letter.retracted]
    with sole_writer("subscribers"):
        subscribers.add_papers(user, retracted, retractions.MAILED)
        mailed = packed(unpacked(subscriber.mailed) | letter.papers)
        subscribers.change(user, mailed=mailed, **fields)


def deliver(subscriber: Subscriber, shelves: Shelves) -> str:
    reader, user, now = Reader(subscriber.user, shelves), subscriber.user, timezone.now()
    outbox = subscriber.outbox
    digest = msgspec.convert(outbox, Digest) if outbox else compose(reader, subscriber)
    # After an outage, this is in the past, and what has come since follows at once.
    due = subscribers.slot_after(digest.at if digest else now, subscriber.every_days)
    done = {"outbox": None, "problem": "", "next_due": due}
    if not (digest and (letter := letter_for(reader, digest))):
        subscribers.change(user, **done)
        return EMPTY
    message, server = message_for(subscriber, digest.key, letter), mailers.default
    try:
        server.open()
        server.send_messages([message])
        # Before the goodbye, which can fail although the mail is taken.
        note_sent(subscriber, letter, **done, last_sent=now)
    except mail.FAILURES as error:
        # A mail that was refused outright has reached nobody, so the next can be a new one.
        wait, anew = (
            (RETRY_REFUSED_AFTER, {"outbox": None}) if mail.is_final(error) else (RETRY_AFTER, {})
        )
        subscribers.change(
            user, problem=mail.in_words(error), next_due=timezone.now() + wait, **anew
        )
        return FAILED
    finally:
        with suppress(*mail.FAILURES):
            server.close()
    return SENT


def held_up() -> QuerySet[Subscriber]:
    """By a fault of the mail server. An address that it refuses is its owner's matter."""
    soon = timezone.now() + RETRY_AFTER
    return subscribers.reachable().exclude(problem="").filter(next_due__lte=soon)
