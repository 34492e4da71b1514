"""Bringing an import to a stage from the command line, alone or beside a running worker."""

import time
from contextlib import suppress

from biotext.errors import Unavailable
from corpus import stages
from corpus.access import COMMAND_LINE, Scope, visible_to
from corpus.models import Stage
from corpus.progress import progress
from ingest import pipeline, runner
from ingest.importer import unfinished
from ingest.models import Import
from litrec.terminal import Display

POLL_SECONDS = 0.2


def until_stored(job: Import, display: Display) -> None:
    # Older imports go first, since PubMed's updates must apply in order.
    for earlier in list(unfinished().filter(pk__lt=job.pk, query="").values_list("pk", flat=True)):
        with suppress(runner.Busy):
            runner.run_import(earlier)
    while not job.is_finished:
        try:
            runner.run_import(job.pk, display.show_import)
        except runner.Busy:
            time.sleep(POLL_SECONDS)
        except KeyboardInterrupt:
            runner.stop(job, "the import was interrupted")
            raise
        job.refresh_from_db()
        display.show_import(job)


def until_processed(job: Import, until: Stage, display: Display) -> set[Stage]:
    """Returns the stages that could not run."""
    wanted = [Stage.ANNOTATED, Stage.ENCODED][: 2 if until == Stage.ENCODED else 1]
    blocked: set[Stage] = set()
    for stage in wanted:
        # Papers that look finished are not, once the model or the vocabulary has changed.
        if stages.active(stage):
            try:
                pipeline.ready(stage)
            except Unavailable:
                blocked.add(stage)
    shown = own = Scope((job.corpus,))
    while True:
        try:
            if not runner.run_step(until, blocked):
                return blocked
            shown = visible_to(COMMAND_LINE)
        except runner.Busy:
            # A worker is at it, and the rest of the library can be left to it.
            if not any(own.restrict(stages.pending(s)).exists() for s in {*wanted} - blocked):
                return blocked
            time.sleep(POLL_SECONDS)
        display.show_stages(progress(shown), len(wanted))
