"""Where a record stands, from the log of its own decisions and its duplicates'."""

from collections.abc import Sequence
from typing import NamedTuple

from litrec.screening.models import UNDO, Decision, State, Way


class Standing(NamedTuple):
    votes: list[Decision]
    state: State
    reason: str
    is_drawn: bool
    may_be_relevant: bool


def votes_in(log: Sequence[Decision]) -> list[Decision]:
    """Less those that were undone, or that their maker replaced. Resolving replaces no vote."""
    undone = {each.undoes_id for each in log}
    made = {each.pk: each for each in log if each.verdict != UNDO and each.pk not in undone}
    replaced = {
        pk
        for each in made.values()
        for pk in each.overrides
        if pk in made and made[pk].is_final == each.is_final
    }
    return [each for pk, each in made.items() if pk not in replaced]


def state_of(counting: Sequence[Decision], needed: int) -> State:
    verdicts = {each.verdict for each in counting}
    if not verdicts:
        return State.OPEN
    if len(verdicts - {State.MAYBE}) > 1:
        return State.CONFLICT
    is_enough = any(each.is_final or each.way == Way.IMPORTED for each in counting)
    if not is_enough and len({each.member_id for each in counting}) < needed:
        return State.HALF
    return State.MAYBE if State.MAYBE in verdicts else State(verdicts.pop())


def standing_of(log: Sequence[Decision], needed: int) -> Standing:
    """`log` is of one stage, the oldest first."""
    votes = votes_in(log)
    # A resolution covers the votes that its maker saw. One that came later can contradict it.
    covered = {pk for each in votes if each.is_final for pk in each.overrides}
    counting = [each for each in votes if each.pk not in covered]
    state = state_of(counting, needed)
    reasons = [each.reason for each in sorted(counting, key=lambda each: not each.is_final)]
    is_resolved = state in (State.INCLUDE, State.EXCLUDE)
    return Standing(
        votes,
        state,
        next(filter(None, reasons), "") if state == State.EXCLUDE else "",
        is_resolved
        and len({each.member_id for each in votes if each.way == Way.SERVED}) >= needed
        and all(each.way != Way.BULK for each in counting),
        any(each.verdict != State.EXCLUDE for each in log if each.verdict != UNDO),
    )
