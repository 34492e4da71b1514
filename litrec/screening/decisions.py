"""Writing the log. Each click has a key, so that sending it again changes nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import Q, QuerySet

from corpus.batches import batched, insert
from corpus.errors import NotFound, Refusal
from corpus.locks import sole_writer
from corpus.typed import checked_line
from litrec.screening.models import (
    UNDO,
    UNRESOLVED,
    WAITING,
    Decision,
    Member,
    Record,
    Review,
    Stage,
    State,
    Vote,
    Way,
)
from litrec.screening.standing import standing_of, votes_in

MOST_IN_BULK = 10_000
LONGEST_REASON = 100
DERIVED = ("state_1", "state_2", "reason_1", "reason_2", "way", "may_be_relevant")
VOTE_COLUMNS = ("decision_id", "record_id", "member_id", "stage", "verdict", "is_final")


class Choice(NamedTuple):
    stage: int
    verdict: str
    reason: str = ""
    is_final: bool = False
    # For a resolution: the latest decision that its maker was shown. 0 for all that there are.
    seen: int = 0


@contextmanager
def changing(review: Review) -> Iterator[None]:
    """One change to a review at a time, on what it now is."""
    with sole_writer(f"review {review.pk}"):
        try:
            review.refresh_from_db()
        except Review.DoesNotExist:
            raise NotFound("There is no such review.") from None
        yield


def logs_of(record_ids: Collection[int]) -> dict[int, list[Decision]]:
    """With those made on their duplicates, the oldest first."""
    logs = defaultdict(list)
    for ids in batched(record_ids):
        group = Record.objects.filter(Q(pk__in=ids) | Q(duplicate_of__in=ids))
        main = {pk: first or pk for pk, first in group.values_list("pk", "duplicate_of")}
        for each in Decision.objects.filter(record__in=group).order_by("pk"):
            logs[main[each.record_id]].append(each)
    return logs


def settle(review: Review, record_ids: Collection[int]) -> None:
    """Bring these records' states and votes in line with the log."""
    for ids in batched(record_ids):
        logs, alike, votes = logs_of(ids), defaultdict(list), list[tuple]()
        for pk in ids:
            first, second = (
                standing_of(
                    [each for each in logs[pk] if each.stage == stage], review.reviewers_needed
                )
                for stage in Stage
            )
            values = first.state, second.state, first.reason, second.reason
            alike[*values, first.way, first.may_be_relevant].append(pk)
            votes += [
                (each.pk, pk, each.member_id, each.stage, each.verdict, each.is_final)
                for each in first.votes + second.votes
            ]
        Vote.objects.filter(record__in=ids).delete()
        insert(Vote, VOTE_COLUMNS, votes)
        for derived, same in alike.items():
            Record.objects.filter(pk__in=same).update(**dict(zip(DERIVED, derived, strict=True)))
    review.touch()


def checked(review: Review, key: str, choice: Choice) -> Choice:
    if not re.fullmatch(r"[\w-]{8,64}", key, re.ASCII):
        raise Refusal("A decision needs a key of 8 to 64 letters or digits.")
    require_open(review, choice.stage)
    is_full_text = choice.stage == Stage.FULL_TEXT
    allowed = [
        State.INCLUDE,
        State.EXCLUDE,
        *[State.MAYBE] * (not choice.is_final),
        *[State.MISSING] * is_full_text,
    ]
    if choice.verdict not in allowed:
        raise Refusal(f"The decision must be one of: {', '.join(allowed)}.")
    if choice.is_final and review.is_blind(choice.stage):
        raise Refusal("Conflicts are resolved once the blind is lifted.")
    reason = checked_line(choice.reason, "reason", LONGEST_REASON) * (
        choice.verdict == State.EXCLUDE
    )
    if is_full_text and choice.verdict == State.EXCLUDE and not reason:
        raise Refusal("A full text is excluded with a reason, which the flow diagram reports.")
    return choice._replace(reason=reason)


def require_open(review: Review, stage: int) -> None:
    if stage not in Stage.values:
        raise Refusal("The stage is 1 for titles and abstracts, or 2 for full texts.")
    # Which records reach it would tell what a colleague decided.
    if stage == Stage.FULL_TEXT and review.is_blind(Stage.ABSTRACT):
        raise Refusal("Full texts are screened once the blind on titles and abstracts is lifted.")


def main_record(review: Review, record_id: int) -> Record:
    """The record, or the one that it is a duplicate of."""
    if not (record := review.records.filter(pk=record_id).first()):
        raise NotFound("This review has no such record.")
    return record.duplicate_of or record


def entry(
    member: Member, key: str, choice: Choice, record_id: int, log: list[Decision], way: Way
) -> Decision:
    votes = votes_in([each for each in log if each.stage == choice.stage])
    own = [each for each in votes if each.member_id == member.pk and not each.is_final]
    seen = [each for each in votes if each.pk <= choice.seen or not choice.seen]
    # Thinking again about a record that was served does not take it out of the order.
    if way == Way.CHOSEN and any(each.way == Way.SERVED for each in own):
        way = Way.SERVED
    return Decision(
        record_id=record_id,
        member=member,
        key=key,
        stage=choice.stage,
        verdict=choice.verdict,
        reason=choice.reason,
        is_final=choice.is_final,
        way=Way.CHOSEN if choice.is_final and way != Way.BULK else way,
        overrides=[each.pk for each in (seen if choice.is_final else own)],
    )


def says_the_same(member: Member, choice: Choice, record: Record, log: list[Decision]) -> bool:
    """As when it comes from a second tab."""
    votes = votes_in([each for each in log if each.stage == choice.stage])
    own = [
        each for each in votes if (each.member_id, each.is_final) == (member.pk, choice.is_final)
    ]
    is_in_force = not choice.is_final or record.state(choice.stage) == choice.verdict
    return is_in_force and {(each.verdict, each.reason) for each in own} == {
        (choice.verdict, choice.reason)
    }


def is_repeated(member: Member, key: str) -> bool:
    return member.decisions.filter(key=key).exists()


def decide(member: Member, key: str, record_id: int, choice: Choice) -> Record:
    review = member.review
    with changing(review):
        choice, record = checked(review, key, choice), main_record(review, record_id)
        if is_repeated(member, key):
            return record
        if choice.stage == Stage.FULL_TEXT and record.state_1 != State.INCLUDE:
            raise Refusal("This record is not included by its title and abstract.")
        if choice.is_final and record.state(choice.stage) in WAITING:
            raise Refusal("This record is still being screened, so there is nothing to resolve.")
        offers = member.offers.filter(record__in=[record_id, record.pk], stage=choice.stage)
        way = Way.SERVED if offers.delete()[0] else Way.CHOSEN
        log = logs_of([record.pk])[record.pk]
        if says_the_same(member, choice, record, log):
            return record
        entry(member, key, choice, record.pk, log, way).save()
        if way == Way.SERVED and choice.stage == Stage.ABSTRACT and record.position is None:
            Review.objects.filter(pk=review.pk).update(served=review.served + 1)
            Record.objects.filter(pk=record.pk).update(position=review.served + 1)
        settle(review, [record.pk])
    return record


def decide_in_bulk(member: Member, key: str, records: QuerySet[Record], choice: Choice) -> int:
    review = member.review
    with changing(review):
        choice = checked(review, key, choice)
        if is_repeated(member, key):
            return member.decisions.filter(key=key).count()
        states = dict(
            (records & review.in_stage(choice.stage)).values_list("pk", f"state_{choice.stage}")
        )
        if not 0 < len(ids := list(states)) <= MOST_IN_BULK:
            raise Refusal(f"Choose from 1 to {MOST_IN_BULK:,} records.")
        logs, can_resolve = (
            logs_of(ids),
            choice.verdict != State.MAYBE and not review.is_blind(choice.stage),
        )
        entries = (
            entry(
                member,
                key,
                choice._replace(is_final=can_resolve and state in UNRESOLVED),
                pk,
                logs[pk],
                Way.BULK,
            )
            for pk, state in states.items()
        )
        Decision.objects.bulk_create(entries, 500)
        settle(review, ids)
    return len(ids)


def latest(member: Member, stage: int) -> Decision | None:
    """What an undo would take back."""
    made = member.decisions.filter(stage=stage, undone_by=None).exclude(verdict=UNDO)
    return made.order_by("-pk").first()


def undo(member: Member, key: str) -> list[Decision]:
    """Take back what the click with this key did. Returns that, even if it is undone already."""
    review = member.review
    with changing(review):
        made = list(member.decisions.filter(key=key.replace("\0", "")).exclude(verdict=UNDO))
        if not made:
            raise Refusal("There is nothing to undo.")
        if is_repeated(member, undo_key := f"{made[0].pk}:undo"):
            return made
        shared = {"member": member, "key": undo_key, "verdict": UNDO}
        Decision.objects.bulk_create(
            (
                Decision(record_id=e.record_id, stage=e.stage, way=e.way, undoes=e, **shared)
                for e in made
            ),
            500,
        )
        touched = review.records.filter(decisions__key=undo_key).values_list("pk", "duplicate_of")
        settle(review, {first or pk for pk, first in touched})
    return made
