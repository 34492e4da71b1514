"""Which record a person screens next. It reads the latest ranking, and never waits for one."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from litrec.screening.decisions import changing, require_open
from litrec.screening.models import (
    UNRESOLVED,
    WAITING,
    Member,
    Offer,
    Ranking,
    Record,
    Review,
    Stage,
    Vote,
)

# For so long, a record on one person's screen is kept from those who would repeat the work.
HELD_FOR = timedelta(minutes=10)
FIRST_LOOK, LONGEST_LOOK = 50, 900
ORDER_AS = "<i8"


def ranked_ids(review: Review) -> np.ndarray:
    stored = Ranking.objects.filter(review=review).values_list("order", flat=True).first()
    return np.frombuffer(stored or b"", ORDER_AS)


def left_for(member: Member, stage: int) -> QuerySet[Record]:
    own = Vote.objects.filter(record=OuterRef("pk"), member=member, stage=stage)
    return member.review.in_stage(stage).filter(~Exists(own), **{f"state_{stage}__in": WAITING})


def unresolved(review: Review, stage: int) -> QuerySet[Record]:
    """The conflicts and maybes. Under the blind there are none to be seen."""
    records = review.in_stage(stage).filter(**{f"state_{stage}__in": UNRESOLVED})
    return records.none() if review.is_blind(stage) else records


def held_by_others(member: Member, stage: int) -> list[int]:
    """Those that will have enough decisions once the colleagues who are reading them decide."""
    review = member.review
    offers = Offer.objects.filter(member__review=review, member__is_active=True, stage=stage)
    held = list(
        offers.filter(at__gt=timezone.now() - HELD_FOR)
        .exclude(member=member)
        .values_list("record", flat=True)
    )
    voted = list(Vote.objects.filter(record__in=held, stage=stage).values_list("record", flat=True))
    return [pk for pk in held if held.count(pk) + voted.count(pk) >= review.reviewers_needed]


def candidates(member: Member, stage: int, left: QuerySet[Record]) -> Iterator[int | None]:
    ids = left.values_list("pk", flat=True)
    yield ids.filter(
        pk__in=list(member.offers.filter(stage=stage).values_list("record", flat=True))
    ).first()
    if stage == Stage.ABSTRACT:
        # What a colleague has begun, in their order, so that both stop at the same place.
        yield ids.filter(position__gt=0).order_by("position").first()
        yield ids.filter(is_late=True).order_by("lot").first()
        order, start, size = ranked_ids(member.review), 0, FIRST_LOOK
        while some := order[start : start + size].tolist():
            free = set(ids.filter(pk__in=some).order_by())
            yield next((pk for pk in some if pk in free), None)
            start, size = start + size, LONGEST_LOOK
    yield ids.order_by("lot").first()


def offer(member: Member, stage: int, record_id: int) -> None:
    Offer.objects.update_or_create(member=member, record_id=record_id, stage=stage)


def next_for(member: Member, stage: int) -> Record | None:
    with changing(member.review):
        require_open(member.review, stage)
        left = left_for(member, stage).exclude(pk__in=held_by_others(member, stage))
        if not (record_id := next(filter(None, candidates(member, stage, left)), None)):
            return None
        offer(member, stage, record_id)
        return Record.objects.get(pk=record_id)
