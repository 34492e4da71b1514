"""How far the papers in a scope have come, in numbers and in words."""

from dataclasses import dataclass
from functools import lru_cache

from corpus import changes, health, stages
from corpus.access import Scope
from corpus.models import Stage

MISSING = {
    Stage.ANNOTATED: "Entities and key terms are on hold",
    Stage.POOLED: "Pooled vectors are on hold",
    Stage.ENCODED: "Ranking by meaning is on hold",
}


@dataclass(frozen=True)
class StageProgress:
    stage: str
    done: int
    total: int
    seconds_left: int | None = None
    problem: str = ""

    @property
    def left(self) -> int:
        return self.total - self.done

    @property
    def notes(self) -> list[str]:
        note = f"{self.left:,} of {self.total:,} papers are not {self.stage} yet."
        return [note] if self.left else []


@dataclass(frozen=True)
class Progress:
    papers: int
    pooled: int
    annotated: StageProgress
    encoded: StageProgress

    @property
    def stages(self) -> list[StageProgress]:
        return [self.annotated, self.encoded]

    @property
    def notes(self) -> list[str]:
        """Why an answer may be short."""
        return self.annotated.notes + self.encoded.notes


@lru_cache(maxsize=256)
def counts(scope: Scope, at: changes.Position) -> tuple[int, dict[Stage, int]]:
    """The number of papers and what each stage has left. Only a logged change alters these."""
    left = {stage: scope.restrict(stages.pending(stage)).count() for stage in Stage}
    # Counted last, so that it is never less than what is left while an import runs.
    return scope.papers.count(), left


def paper_count(scope: Scope) -> int:
    return counts(scope, changes.head())[0]


def progress(scope: Scope) -> Progress:
    total, left = counts(scope, changes.head())
    states = health.of_library()

    def of(stage: Stage) -> StageProgress:
        rate, problem = states[stage]
        seconds = round(left[stage] / rate) if rate and left[stage] else None
        return StageProgress(stage.value, total - left[stage], total, seconds, problem)

    pooled = max(0, left[Stage.ENCODED] - left[Stage.POOLED])
    return Progress(total, pooled, of(Stage.ANNOTATED), of(Stage.ENCODED))


def problems(with_causes: bool) -> list[str]:
    """What is missing. The causes name paths and addresses, and are for admins."""
    return [
        f"{MISSING[stage]}{f': {problem}' if with_causes else ''}."
        for stage, (_, problem) in health.of_library().items()
        if problem and (not stages.active(stage) or stages.pending(stage).exists())
    ]


def in_words(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{max(1, round(seconds))} s"
