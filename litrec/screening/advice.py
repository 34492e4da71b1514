"""Whether it is safe to stop screening titles and abstracts."""

from typing import Any, NamedTuple

from litrec.screening.learning import stopping
from litrec.screening.models import RESOLVED, UNRESOLVED, WAITING, Review, Source, Stage, State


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


def p_values(review: Review, total: int) -> tuple[list[bool], float, float]:
    """The draws, their p, and the p if every doubtful record among them were relevant."""
    served = (
        review.in_stage(Stage.ABSTRACT).filter(position__gt=0, is_late=False).order_by("position")
    )
    rows: list[Any] = list(served.values_list("position", "state_1", "is_drawn", "may_be_relevant"))

    def test(draws: list[tuple[int, bool]]) -> float:
        # Records that came later could not have been drawn before.
        earliest = sum(position <= review.served_at_arrival for position, _ in draws)
        return stopping.p_value([label for _, label in draws], total, review.recall, earliest)

    drawn = [(at, state == State.INCLUDE) for at, state, is_drawn, _ in rows if is_drawn]
    doubtful = [(at, True) for at, _, is_drawn, may_be in rows if may_be and not is_drawn]
    p = test(drawn)
    worst = max(p, test(sorted(drawn + doubtful))) if doubtful else p
    return [label for _, label in drawn], p, worst


def advice_on(review: Review) -> Advice:
    """Records that were decided in any other way stay among the unseen, so they hasten nothing."""
    records, goal = review.in_stage(Stage.ABSTRACT), review.goal
    total, is_blind = records.filter(is_late=False).count(), review.is_blind(Stage.ABSTRACT)
    labels, p, worst = p_values(review, total)
    late = records.filter(is_late=True)
    late_waiting = late.filter(is_drawn=False).exclude(state_1=State.INCLUDE)
    aim = f"{goal.recall}% of the relevant records have been found"
    sure, may_stop = f"with {goal.confidence}% confidence", False
    if not total:
        sentence = "There are no records yet."
    elif review.sources.filter(status=Source.Status.WAITING).exists():
        sentence = "Do not stop yet: records are being added."
    elif count := late_waiting.filter(state_1__in=WAITING).count():
        added = counted(count, "added record needs", "added records need")
        sentence = f"Do not stop yet: {added} screening."
    elif goal.is_met(worst) and not late_waiting.exists():
        may_stop = True
        sentence = f"It is safe to stop: {sure}, at least {aim}."
        if len(labels) == total:
            sentence = "It is safe to stop: every record has been screened."
    elif is_blind:
        sentence = (
            "It is not yet safe to stop. Only records on which the reviewers agree count, "
            "so lifting the blind and resolving conflicts may bring that closer."
        )
    elif records.filter(state_1__in=UNRESOLVED).exists() and (
        goal.is_met(p) or not records.filter(state_1__in=WAITING).exists()
    ):
        sentence = "Do not stop yet: resolve the conflicts and maybes first."
    elif not records.exclude(state_1__in=RESOLVED).exists():
        others = counted(records.filter(is_drawn=False).count(), "was", "were")
        sentence = (
            f"Every record has a decision, but {others} imported, or made in bulk or out of order. "
            "The test cannot vouch for those."
        )
    else:
        sentence = f"It is not yet safe to stop: one cannot say {sure} that {aim}."
    return Advice(
        may_stop, sentence, None if is_blind else worst, [] if is_blind else labels, total
    )
