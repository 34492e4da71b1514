"""Sending all the digests that are due. People are in lots, so that processes can share them."""

import json
import logging
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone

from biotext import hardware
from corpus.locks import Busy, library_lock
from litrec.feeds import digests, subscribers
from litrec.feeds.digests import EMPTY, FAILED, SENT
from litrec.feeds.models import Subscriber
from litrec.feeds.reader import Shelves
from litrec.people import mail
from search import index

logger = logging.getLogger(__name__)

LOTS = 16
# From so many digests on, a second process is worth its start.
HELP_FROM = 150


def due() -> QuerySet[Subscriber]:
    return subscribers.reachable().filter(next_due__lte=timezone.now())


def outcome_for(subscriber: Subscriber, shelves: Shelves) -> str:
    try:
        return digests.deliver(subscriber, shelves)
    except OperationalError, InterfaceError:
        raise
    except Exception:  # One person's digest must not hold up everyone's.
        logger.exception("A digest could not be made.")
        later = timezone.now() + digests.RETRY_REFUSED_AFTER
        subscribers.change(subscriber.user, problem="it could not be made", next_due=later)
        return FAILED


def send_lots(wait: bool) -> Counter[str]:
    outcomes, shelves = Counter[str](), Shelves(index.catch_up())
    people = due().annotate(lot=F("pk") % LOTS).select_related("user").order_by("pk")
    for lot in sorted({pk % LOTS for pk in people.values_list("pk", flat=True)}):
        with suppress(Busy), library_lock(f"digests-{lot}", wait):
            last = 0
            while subscriber := people.filter(lot=lot, pk__gt=last).first():
                last = subscriber.pk
                outcomes[outcome_for(subscriber, shelves)] += 1
    return outcomes


@contextmanager
def second_process(outcomes: Counter[str]) -> Iterator[None]:
    """It ends with this one. What it leaves undone is still due."""
    command = [sys.executable, "-P", "-m", "litrec", "digests", "--helping"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
    ) as helper:
        try:
            yield
            outcomes.update(json.loads((helper.stdout and helper.stdout.read()) or "{}"))
        finally:
            helper.kill()


def send_due(everyone: bool = False, wait: bool = False) -> Counter[str]:
    """With `everyone`, whether it is their day or not. With `wait`, none is left to others."""
    outcomes = Counter(dict.fromkeys((SENT, EMPTY, FAILED), 0))
    if not mail.is_set_up():
        return outcomes
    subscribers.enrol()
    if everyone:
        subscribers.reachable().update(next_due=timezone.now())
    if (count := due().count()) >= HELP_FROM and hardware.threads() > 1:
        with suppress(Busy), library_lock("digests-helped", wait=False), second_process(outcomes):
            outcomes.update(send_lots(wait=False))
    if count:
        outcomes.update(send_lots(wait))
    return outcomes
