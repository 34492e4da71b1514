"""The change log, which index writers follow."""

import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import NamedTuple

from django.db.models import F, QuerySet
from django.utils import timezone

from corpus.locks import sole_writer
from corpus.models import Change, Library

KEEP = timedelta(days=1)


class Position(NamedTuple):
    """A place in the log. The token tells this history from that of a restored or other library."""

    number: int = 0
    token: str = ""


def writing() -> AbstractContextManager[None]:
    """The transaction for any change to papers. What it reads stays true until it commits."""
    return sole_writer("papers")


def log(paper_ids: Iterable[int], only_vectors: bool = False) -> None:
    """Call this inside `writing`, so that numbers follow the order of commits."""
    if not Library.objects.update(last_change=F("last_change") + 1):
        Library.objects.create(pk=1, last_change=1)
    Change.objects.create(
        number=Library.objects.get().last_change,
        token=secrets.token_hex(8),
        papers=sorted(paper_ids),
        only_vectors=only_vectors,
    )


def head() -> Position:
    last = Change.objects.order_by("-number").values_list("number", "token").first()
    return Position(*last or ())


def after(position: Position) -> QuerySet[Change] | None:
    """The changes since `position`; None if the log does not reach back there."""
    if not Change.objects.filter(number=position.number, token=position.token).exists():
        return None
    return Change.objects.filter(number__gt=position.number).order_by("number")


def prune() -> None:
    old = Change.objects.filter(created__lt=timezone.now() - KEEP)
    # The newest of the old rows is where an index that was up to date at that time stands.
    if newest := old.order_by("-number").values_list("number", flat=True).first():
        Change.objects.filter(number__lt=newest).delete()
