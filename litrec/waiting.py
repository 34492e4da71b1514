"""Bringing an import to a stage from the command line, alone or beside a running worker."""

import time

from biotext.errors import Unavailable
from corpus import processes, queues, stages
from corpus.access import COMMAND_LINE, Scope, visible_to
from corpus.locks import Busy
from corpus.models import Stage
from corpus.progress import progress
from ingest import pipeline, runner, stage_models
from ingest.models import Import
from litrec.terminal import Display

POLL_SECONDS = 0.2


def until_stored(job: Import, display: Display) -> None:
    earlier = runner.runnable().filter(pk__lt=job.pk)
    # Files are imported without the network, so they do not wait for PubMed.
    runner.run_all(
        earlier.filter(kind=job.kind)
        if job.kind == Import.Kind.FILES
        else earlier.exclude(kind=Import.Kind.BULK)
    )
    while not job.is_finished:
        try:
            runner.run_import(job.pk, display.show_import)
        except Busy:
            time.sleep(POLL_SECONDS)
        except KeyboardInterrupt:
            runner.stop(job, "the import was interrupted", Import.State.CANCELLED)
            raise
        job.refresh_from_db()
        display.show_import(job)
    if processes.running(queues.STAGES):
        from ingest.tasks import advance  # Slow, and of no use without a worker.

        queues.wake(advance)


def until_processed(own: Scope, until: Stage, display: Display) -> set[Stage]:
    """Returns the stages that could not run."""
    wanted = [Stage.ANNOTATED, Stage.ENCODED][: 2 if until == Stage.ENCODED else 1]
    blocked: set[Stage] = set()
    for stage in wanted:
        # Papers that look finished are not, once the model or the vocabulary has changed.
        if stages.active(stage):
            try:
                stage_models.adopt(stage)
            except Unavailable:
                blocked.add(stage)
    while True:
        # The rest of the library can be left to a worker.
        has_help = bool(processes.running(queues.STAGES))
        try:
            if has_help and is_done(own, {*wanted} - blocked):
                return blocked
            if not pipeline.run_step(until, blocked):
                return blocked
        except Busy:
            if is_done(own, {*wanted} - blocked):
                return blocked
            time.sleep(POLL_SECONDS)
        display.show_stages(progress(own if has_help else visible_to(COMMAND_LINE)), len(wanted))


def is_done(scope: Scope, wanted: set[Stage]) -> bool:
    return not any(scope.restrict(stages.pending(stage)).exists() for stage in wanted)
