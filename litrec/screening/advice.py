"""Whether it is safe to stop screening titles and abstracts."""

from bisect import bisect_left
from typing import Any, NamedTuple

from django.db.models import Count, Max, Q

from litrec.screening.learning import stopping
from litrec.screening.models import UNRESOLVED, WAITING, Member, Review, Source, Stage, State, Way

# A record's position in the order served, and whether it was included.
Draws = list[tuple[int, bool]]


class Advice(NamedTuple):
    may_stop: bool
    sentence: str
    # None while the review is blind.
    p: float | None
    # The draws in order: whether each was included.
    labels: list[bool]
    total: int


def counted(number: int, one: str, several: str) -> str:
    return f"{number:,} {one if number == 1 else several}"


class Urn:
    """Records that were decided in any other way stay in it, so they never make it smaller."""

    def __init__(self, review: Review) -> None:
        self.review, self.records = review, review.in_stage(Stage.ABSTRACT).filter(is_late=False)
        self.total = self.records.count()
        self.arrival = review.sources.aggregate(last=Max("served_before", default=0))["last"]

    def p_value(self, draws: Draws) -> float:
        # Records that came later could not have been drawn before.
        earliest = sum(position <= self.arrival for position, _ in draws)
        if earliest == len(draws) < self.total:
            return 1.0
        return stopping.p_value(
            [label for _, label in draws], self.total, self.review.recall, earliest
        )

    def of_the_team(self) -> tuple[Draws, float]:
        """A served record that someone wanted, but that is no draw, counts in the worst way."""
        served = self.records.filter(position__gt=0).order_by("position")
        rows: list[Any] = list(served.values_list("position", "state_1", "way", "may_be_relevant"))
        draws = [(at, state == State.INCLUDE) for at, state, way, _ in rows if way == Way.SERVED]
        doubtful = [
            (at, True) for at, _, way, may_be in rows if may_be and way not in ("", Way.SERVED)
        ]
        p = self.p_value(draws)
        while doubtful and self.review.goal.is_met(p):
            p = max(p, self.p_value(sorted(draws + doubtful)))
            del doubtful[0]
        return draws, p

    def distance(self, draws: Draws) -> int:
        """How many more draws without an include would meet the rule."""

        def is_met(more: int) -> bool:
            return self.review.goal.is_met(self.p_value(draws + [(self.arrival + 1, False)] * more))

        return bisect_left(range(self.total - len(draws)), True, key=is_met)

    def of_one(self, member: Member) -> float:
        own = member.votes.filter(
            stage=Stage.ABSTRACT, decision__way=Way.SERVED, record__is_late=False
        )
        rows: Any = own.filter(record__position__gt=0).values_list("record__position", "verdict")
        return self.p_value(
            sorted((at, verdict != State.EXCLUDE) for at, verdict in dict(rows).items())
        )


def under_the_blind(member: Member, urn: Urn) -> str:
    """From their own decisions alone, since the team's would give a colleague's away."""
    if member.review.goal.is_met(urn.of_one(member)):
        return (
            "By your own decisions, the stopping rule is met. Once your colleague is as far, lift "
            "the blind and resolve the conflicts, to see whether the team can stop."
        )
    return "Do not stop yet: by your own decisions, the stopping rule is not met."


def tallies_of(review: Review) -> dict[str, int]:
    is_waiting, is_late = Q(state_1__in=WAITING), Q(is_late=True)
    is_unvouched = Q(state_1=State.EXCLUDE) & ~Q(way=Way.SERVED)
    kinds = {
        "waiting": is_waiting,
        "unresolved": Q(state_1__in=UNRESOLVED),
        "half_wanted": is_waiting & Q(position__gt=0, may_be_relevant=True),
        "unvouched": is_unvouched,
        "late": is_late & (is_waiting | Q(state_1=State.EXCLUDE, way=Way.BULK)),
    }
    counts = {name: Count("pk", filter=each) for name, each in kinds.items()}
    return review.in_stage(Stage.ABSTRACT).aggregate(**counts)


def for_the_team(review: Review, p: float) -> tuple[bool, str]:
    goal, count = review.goal, tallies_of(review)
    claim = f"with {goal.confidence}% confidence, at least {goal.recall}% of the relevant records"
    others = counted(count["unvouched"], "exclusion was", "exclusions were")
    others += " imported, or made in bulk or out of order. The test cannot vouch for those."
    if count["late"]:
        added = counted(count["late"], "added record needs", "added records need")
        return False, f"Do not stop yet: {added} screening, one by one."
    if count["waiting"] and not goal.is_met(p):
        return False, f"It is not yet safe to stop. One cannot say that, {claim} have been found."
    if count["unresolved"]:
        return False, "Do not stop yet: resolve the conflicts and maybes first."
    if count["half_wanted"]:
        return False, "Do not stop yet: a record that may be relevant still needs a decision."
    if not (count["waiting"] or count["unvouched"]) and review.served:
        return True, "It is safe to stop: every record has been screened."
    if goal.is_met(p):
        return True, f"It is safe to stop: {claim} have been found." + f" Besides, {others}" * bool(
            count["unvouched"]
        )
    return False, "Every record has a decision" + (f", but {others}" if count["unvouched"] else ".")


def advice_for(member: Member) -> Advice:
    review, urn = member.review, Urn(member.review)
    is_blind = review.is_blind(Stage.ABSTRACT)
    draws, p = ([], None) if is_blind else urn.of_the_team()
    if not urn.total:
        verdict = False, "There are no records yet."
    elif review.sources.filter(status=Source.Status.WAITING).exists():
        verdict = False, "Do not stop yet: records are being added."
    else:
        verdict = (False, under_the_blind(member, urn)) if p is None else for_the_team(review, p)
    return Advice(*verdict, p, [label for _, label in draws], urn.total)
