"""Where a record stands, from the log of its own decisions and its duplicates'."""

from collections.abc import Sequence
from typing import NamedTuple

from litrec.screening.models import UNDO, Decision, Stage, State, Way


class Standing(NamedTuple):
    votes: list[Decision]
    state: State
    reason: str
    way: str
    may_be_relevant: bool


def votes_in(log: Sequence[Decision]) -> list[Decision]:
    """Less those that were undone, or that their maker replaced. Resolving replaces no vote."""
    undone = {each.undoes_id for each in log}
    by_id, replaced = {each.pk: each for each in log}, set[int]()
    made = [each for each in log if each.verdict != UNDO and each.pk not in undone]
    # The newest first, so that a replacement reaches through one that was undone since.
    for each in reversed(log):
        if each.pk in replaced or each.pk not in undone:
            earlier = filter(None, map(by_id.get, each.overrides))
            replaced.update(one.pk for one in earlier if one.is_final == each.is_final)
    return [each for each in made if each.pk not in replaced]


def state_of(counting: Sequence[Decision], needed: int) -> State:
    if not (verdicts := {each.verdict for each in counting}):
        return State.OPEN
    is_enough = any(each.is_final or each.way == Way.IMPORTED for each in counting)
    if not is_enough and len({each.member_id for each in counting}) < needed:
        return State.HALF
    if len(verdicts - {State.MAYBE}) > 1:
        return State.CONFLICT
    # The flow diagram gives each excluded full text one reason.
    if len({each.reason for each in counting if each.stage == Stage.FULL_TEXT} - {""}) > 1:
        return State.CONFLICT
    return State.MAYBE if State.MAYBE in verdicts else State(verdicts.pop())


def way_of(votes: Sequence[Decision], counting: Sequence[Decision], needed: int) -> Way:
    ways = {each.way for each in counting}
    if Way.BULK in ways:
        return Way.BULK
    if len({each.member_id for each in votes if each.way == Way.SERVED}) >= needed:
        return Way.SERVED
    return Way.IMPORTED if ways == {Way.IMPORTED} else Way.CHOSEN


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
        way_of(votes, counting, needed) if is_resolved else "",
        any(each.verdict != State.EXCLUDE for each in log if each.verdict != UNDO),
    )
