"""The stages after storing: each does a batch of papers, and `run_step` picks the next batch.

The papers' stage columns are the queue. A Celery worker and a command run the very same steps.
"""

import logging
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

import msgspec
from django.db import Error

from biotext import encoders, lexicon
from biotext.errors import Unavailable
from corpus import changes, engines, health, names, stages
from corpus.locks import Busy
from corpus.models import Concept, ModelVersion, PaperAnnotation, Stage
from ingest import claims, pooled_tier, rechecking
from ingest.stage_models import name_in_use, ready
from ingest.work import Batch

logger = logging.getLogger(__name__)

ANNOTATE_BATCH = 500
IDLE_SECONDS = 0.5


def annotate(paper_ids: Sequence[int], version: ModelVersion) -> None:
    batch = Batch(paper_ids)
    corrections = names.corrections()
    annotations, concepts = engines.annotator_of(version).annotate(batch.articles, corrections)
    contents = dict(zip(batch.ids, map(msgspec.json.encode, annotations), strict=True))
    redo = {"encoded_with": 0} if vectors_follow_key_terms() else {}
    with changes.writing():
        papers = batch.unchanged().exclude(pk__in=rechecking.overtaken(batch, corrections))
        done = list(papers.values_list("pk", flat=True))
        PaperAnnotation.objects.bulk_create(
            [PaperAnnotation(paper_id=pk, content=contents[pk].decode()) for pk in done],
            update_conflicts=True,
            update_fields=["content"],
            unique_fields=["paper"],
        )
        save_concepts(concepts)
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


def help_annotate() -> NoReturn:
    """Beside a command. That meets any fault too, and is the one to report it."""
    with suppress(Exception):
        ready(Stage.ANNOTATED)
        while True:
            if not annotate_next():
                time.sleep(IDLE_SECONDS)
    while True:
        signal.pause()


def vectors_follow_key_terms() -> bool:
    return encoders.uses_key_terms(name_in_use(Stage.ENCODED))


def encode(paper_ids: Sequence[int], version: ModelVersion) -> None:
    batch = Batch(paper_ids)
    if batch.ids:
        vectors = engines.encoder_of(version).encode_articles(batch.articles)
        batch.save_vectors(vectors, version.pk, encoded_with=version.pk)


def do_batch(
    version: ModelVersion,
    choose: claims.Chooser,
    work: Callable[[Sequence[int], ModelVersion], None],
) -> bool:
    start = time.monotonic()
    with claims.claimed(choose) as paper_ids:
        if paper_ids:
            work(paper_ids, version)
            rate = len(paper_ids) / (time.monotonic() - start)
            health.record_success(Stage(version.stage), rate)
    return bool(paper_ids)


def annotate_next() -> bool:
    return stages.pending(Stage.ANNOTATED).exists() and do_batch(
        ready(Stage.ANNOTATED),
        lambda taken: stages.newest_pending(Stage.ANNOTATED, ANNOTATE_BATCH, taken),
        annotate,
    )


def encode_next() -> bool:
    by_terms = vectors_follow_key_terms()
    if by_terms and stages.pending(Stage.ANNOTATED).exists():
        return False
    if not stages.pending(Stage.ENCODED).exists():
        return False
    version = ready(Stage.ENCODED)
    size = engines.encoder_of(version).batch_size

    def choose(taken: set[int]) -> list[int]:
        sample = [] if by_terms else pooled_tier.next_of_sample(size, taken)
        return sample or stages.newest_pending(Stage.ENCODED, size, taken)

    return do_batch(version, choose, encode)


def pool_next() -> bool:
    if vectors_follow_key_terms() or not pooled_tier.has_work():
        return False
    return pooled_tier.work(ready(Stage.ENCODED))


def run_step(until: Stage, blocked: set[Stage]) -> bool:
    """Do one batch of the earliest stage that has work; False if none has.

    A stage whose model cannot be had joins `blocked` and holds up no other.
    Raises `Busy` if there is nothing to take while others are still at work.
    """
    steps = [
        (Stage.ANNOTATED, rechecking.check_next),
        (Stage.ANNOTATED, annotate_next),
        (Stage.ENCODED, pool_next),
    ]
    if until == Stage.ENCODED:
        steps.append((Stage.ENCODED, encode_next))
    others_work = bool(claims.taken())
    for needs, step in steps:
        try:
            if needs not in blocked and step():
                return True
        except Unavailable:
            blocked.add(needs)
        except Error:
            raise
        except Exception as error:
            logger.exception("A batch of papers could not be %s.", needs)
            why = f"an unexpected error ({type(error).__name__}); see the log"
            health.record_problem(needs, why)
            blocked.add(needs)
    if others_work or claims.taken():
        raise Busy
    return False
