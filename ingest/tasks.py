"""A message only wakes a worker: what there is to do is in the database."""

import time
from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.utils import timezone
from filelock import Timeout

from biotext.errors import Unavailable
from corpus import changes, stages
from corpus.locks import node_lock
from corpus.models import Stage
from ingest import pipeline, runner
from ingest.importer import unfinished
from ingest.models import Import

SECONDS_A_TASK = 20


@shared_task
def store(import_id: int) -> None:
    with suppress(runner.Busy):
        runner.run_import(import_id)
        advance.delay()


@shared_task
def advance() -> None:
    """Carry batches of papers through the stages for a short while, then queue up again."""
    deadline = time.monotonic() + SECONDS_A_TASK
    blocked = pipeline.resting()
    with suppress(runner.Busy):
        while runner.run_step(Stage.ENCODED, blocked):
            if time.monotonic() > deadline:
                advance.delay()
                return


@shared_task
def prepare_models(wait: bool = False) -> None:
    """Fetch and load the models before the first paper waits for them."""
    with suppress(Timeout), node_lock("pipeline").acquire(blocking=wait):
        for stage in sorted({Stage.ANNOTATED, Stage.ENCODED} - pipeline.resting()):
            with suppress(Unavailable):
                pipeline.ready(stage)
    advance.delay()


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process has left undone."""
    for import_id in unfinished().values_list("pk", flat=True):
        store.delay(import_id)
    # `advance` retries a missing model only where papers wait for it.
    is_due = any(not stages.pending(s).exists() for s in pipeline.failing() - pipeline.resting())
    (prepare_models if is_due else advance).delay()
    long_ago = timezone.now() - timedelta(days=1)
    Import.objects.filter(state=Import.State.RECEIVING, created__lt=long_ago).delete()
    changes.prune()
