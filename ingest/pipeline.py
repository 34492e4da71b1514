"""The stages after storing: each does a batch of papers, and `run_step` picks the next batch.

The papers' stage columns are the queue. A Celery worker and a command run the very same steps.
"""

import logging
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

import msgspec
from django.db import DatabaseError, transaction
from django.utils import timezone

from biotext import encoders, lexicon
from biotext.errors import Unavailable
from corpus import changes, engines, stages
from corpus.models import Concept, ModelVersion, PaperAnnotation, Stage, StageHealth
from ingest import pooled_tier
from ingest.work import Batch

logger = logging.getLogger(__name__)

ANNOTATE_BATCH = 500
ENCODE_BATCH = 128
SOONEST_RETRY = timedelta(seconds=10)
LATEST_RETRY = timedelta(minutes=10)


def ready(stage: Stage, name: str = "", refresh: bool = False) -> ModelVersion:
    """Load a stage's model, fetching it if need be, and make it the library's."""
    name = name or engines.chosen_name(stage)
    try:
        model = (
            engines.encoder(name) if stage == Stage.ENCODED else engines.annotator(name, refresh)
        )
    except Unavailable as missing:
        # A preset or an update that fails leaves the working model in place.
        if name == engines.chosen_name(stage) and not (refresh and stages.active(stage)):
            record_problem(stage, str(missing))
        raise
    if (failed := StageHealth.objects.filter(stage=stage).exclude(problem="")).exists():
        failed.delete()
    return stages.activate(stage, name, model.version)


def record_problem(stage: Stage, problem: str) -> None:
    now = timezone.now()
    health, _ = StageHealth.objects.get_or_create(stage=stage)
    if health.problem != problem.rstrip("."):
        logger.warning("Papers cannot be %s for now: %s", stage, problem)
    health.problem, health.last_tried = problem.rstrip("."), now
    health.failing_since = health.failing_since or now
    health.save()


def resting() -> set[Stage]:
    """The stages that failed too recently to try again. A longer failure earns a longer rest."""
    now = timezone.now()
    return {
        Stage(health.stage)
        for health in StageHealth.objects.exclude(problem="")
        if health.last_tried and health.failing_since
        if now - health.last_tried
        < min(max((health.last_tried - health.failing_since) / 4, SOONEST_RETRY), LATEST_RETRY)
    }


def failing() -> set[Stage]:
    return {Stage(each.stage) for each in StageHealth.objects.exclude(problem="")}


def retry_now() -> None:
    StageHealth.objects.update(last_tried=None, failing_since=None)


def annotate(paper_ids: Sequence[int]) -> None:
    version = ready(Stage.ANNOTATED)
    batch = Batch(paper_ids)
    annotations, concepts = engines.annotator(version.name).annotate(batch.articles)
    contents = dict(zip(batch.ids, map(msgspec.json.encode, annotations), strict=True))
    with transaction.atomic():
        papers = batch.unchanged()
        done = list(papers.values_list("pk", flat=True))
        PaperAnnotation.objects.bulk_create(
            [PaperAnnotation(paper_id=pk, content=contents[pk].decode()) for pk in done],
            update_conflicts=True,
            update_fields=["content"],
            unique_fields=["paper"],
        )
        save_concepts(concepts)
        redo = {"encoded_with": 0} if vectors_follow_key_terms() else {}
        papers.update(annotated_with=version.pk, **redo)
        changes.log(done)


def save_concepts(concepts: set[lexicon.Concept]) -> None:
    ids = [concept.id for concept in concepts]
    known = set(Concept.objects.filter(pk__in=ids).values_list("id", "type", "name"))
    Concept.objects.bulk_create(
        [Concept(**concept._asdict()) for concept in sorted(concepts - known)],
        update_conflicts=True,
        update_fields=["type", "name"],
        unique_fields=["id"],
    )


def vectors_follow_key_terms() -> bool:
    return encoders.uses_key_terms(engines.chosen_name(Stage.ENCODED))


def encode(paper_ids: Sequence[int]) -> None:
    version = ready(Stage.ENCODED)
    batch = Batch(paper_ids)
    if batch.ids:
        vectors = engines.encoder(version.name).encode_articles(batch.articles)
        batch.save_vectors(vectors, version.pk, encoded_with=version.pk)


def timed(stage: Stage, work: Callable[[Sequence[int]], None], paper_ids: list[int]) -> None:
    ready(stage)
    start = time.monotonic()
    work(paper_ids)
    rate = len(paper_ids) / (time.monotonic() - start)
    health, _ = StageHealth.objects.get_or_create(stage=stage)
    health.papers_per_second = 0.3 * rate + 0.7 * (health.papers_per_second or rate)
    health.save()


def annotate_next() -> bool:
    if paper_ids := stages.newest_pending(Stage.ANNOTATED, ANNOTATE_BATCH):
        timed(Stage.ANNOTATED, annotate, paper_ids)
    return bool(paper_ids)


def encode_next() -> bool:
    if vectors_follow_key_terms():
        if stages.pending(Stage.ANNOTATED).exists():
            return False
        paper_ids = []
    else:
        paper_ids = pooled_tier.next_of_sample(ENCODE_BATCH)
    if paper_ids := paper_ids or stages.newest_pending(Stage.ENCODED, ENCODE_BATCH):
        timed(Stage.ENCODED, encode, paper_ids)
    return bool(paper_ids)


def pool_next() -> bool:
    if vectors_follow_key_terms() or not pooled_tier.has_work():
        return False
    ready(Stage.ENCODED)
    return pooled_tier.work()


def run_step(until: Stage, blocked: set[Stage]) -> bool:
    """Do one batch of the earliest stage that has work; False if none has.

    A stage whose model cannot be had joins `blocked` and holds up no other.
    The caller holds the pipeline lock.
    """
    steps = [(Stage.ANNOTATED, annotate_next), (Stage.ENCODED, pool_next)]
    if until == Stage.ENCODED:
        steps.append((Stage.ENCODED, encode_next))
    for needs, step in steps:
        try:
            if needs not in blocked and step():
                return True
        except Unavailable:
            blocked.add(needs)
        except DatabaseError:
            raise
        except Exception as error:
            logger.exception("A batch of papers could not be %s.", needs)
            record_problem(needs, f"an unexpected error ({type(error).__name__}); see the log")
            blocked.add(needs)
    return False
