"""How each stage is going in each process. One worker's trouble holds up no other."""

import logging
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from corpus.models import Stage, StageHealth
from corpus.processes import process_name

logger = logging.getLogger(__name__)

SOONEST_RETRY = timedelta(seconds=10)
LATEST_RETRY = timedelta(minutes=10)
# Processes whose last batches are this close in time are taken to work side by side.
SIDE_BY_SIDE = timedelta(seconds=30)


def own(stage: Stage) -> StageHealth:
    known = StageHealth.objects.filter(stage=stage, process=process_name()).first()
    return known or StageHealth(stage=stage, process=process_name())


def record_success(stage: Stage, papers_per_second: float | None = None) -> None:
    state = own(stage)
    if papers_per_second:
        before = state.papers_per_second or papers_per_second
        state.papers_per_second = 0.3 * papers_per_second + 0.7 * before
    state.problem, state.failing_since, state.retry_at = "", None, None
    state.save()


def record_problem(stage: Stage, problem: str) -> None:
    """A longer failure earns a longer rest."""
    state, now = own(stage), timezone.now()
    if state.problem != problem.rstrip("."):
        logger.warning("Papers cannot be %s for now: %s", stage, problem)
    state.problem = problem.rstrip(".")
    state.failing_since = state.failing_since or now
    state.retry_at = now + min(max((now - state.failing_since) / 4, SOONEST_RETRY), LATEST_RETRY)
    state.save()


def failures_of(process: str) -> QuerySet[StageHealth]:
    return StageHealth.objects.filter(process=process).exclude(problem="")


def failing() -> set[Stage]:
    return {Stage(each.stage) for each in failures_of(process_name())}


def resting() -> set[Stage]:
    """The stages that failed here too recently to try again."""
    too_recent = failures_of(process_name()).filter(retry_at__gt=timezone.now())
    return {Stage(each.stage) for each in too_recent}


def retry_now() -> None:
    StageHealth.objects.update(retry_at=None, failing_since=None)


def of_library() -> dict[Stage, tuple[float, str]]:
    """For each stage: the papers a second of all workers together, and what stops them all."""
    states = list(StageHealth.objects.order_by("-last_tried"))
    return {stage: combined([s for s in states if s.stage == stage]) for stage in Stage}


def combined(newest_first: list[StageHealth]) -> tuple[float, str]:
    working = [state for state in newest_first if not state.problem]
    for state in newest_first:
        since = state.failing_since or state.last_tried
        if state.problem and not (working and working[0].last_tried > since):
            return 0.0, state.problem
    timed = [state for state in working if state.papers_per_second]
    together = [s for s in timed if timed[0].last_tried - s.last_tried < SIDE_BY_SIDE]
    return sum(state.papers_per_second or 0 for state in together), ""


def prune() -> None:
    StageHealth.objects.filter(last_tried__lt=timezone.now() - timedelta(days=1)).delete()
