import time
from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.dispatch import Signal
from django.utils import timezone

from biotext.errors import Unavailable
from corpus import changes, health, queues
from corpus.locks import Busy
from corpus.models import Corpus, Stage
from ingest import follows, pipeline, runner, stage_models
from ingest.importer import unfinished
from ingest.models import Import

SECONDS_A_TASK = 20

# For other work that needs the stages' models. A receiver does one batch, and says if it had any.
models_turn = Signal()


@shared_task
def store() -> None:
    """Run the imports that nobody else is running."""
    runner.run_all(runner.runnable(), lambda _: queues.wake(advance))
    runner.finish_deletions()


def others_worked(blocked: set[Stage]) -> bool:
    """Their failure is logged, and holds up no paper."""
    return any(answer is True for _, answer in models_turn.send_robust(None, blocked=blocked))


@shared_task
def advance() -> None:
    """Carry batches of papers through the stages for a short while, then queue up again."""
    blocked = health.resting()
    # Models are fetched before the first paper waits for them.
    for stage in sorted({Stage.ANNOTATED, Stage.ENCODED} - blocked):
        try:
            stage_models.ready(stage)
        except Unavailable:
            blocked.add(stage)
    deadline = time.monotonic() + SECONDS_A_TASK
    with suppress(Busy):
        while others_worked(blocked) | pipeline.run_step(Stage.ENCODED, blocked):
            if time.monotonic() > deadline:
                queues.wake(advance)
                return


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process has left undone."""
    follows.start_due()
    if unfinished().exists() or Corpus.objects.filter(is_being_deleted=True).exists():
        runner.stop_stranded()
        queues.wake(store)
    queues.wake(advance)
    long_ago = timezone.now() - timedelta(days=1)
    Import.objects.filter(state=Import.State.RECEIVING, created__lt=long_ago).delete()
    changes.prune()
