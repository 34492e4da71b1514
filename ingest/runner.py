"""Taking turns at the work. Whoever holds a lock does it: a worker, or a command."""

import logging
from collections.abc import Callable

from filelock import Timeout

from corpus.locks import node_lock
from corpus.models import Stage
from ingest import pipeline
from ingest.importer import Importer, unfinished
from ingest.models import Import

logger = logging.getLogger(__name__)


class Busy(Exception):
    """Someone else is doing this work."""


def run_import(import_id: int, on_progress: Callable[[Import], None] = lambda _: None) -> None:
    try:
        with node_lock(f"import-{import_id}").acquire(blocking=False):
            if job := unfinished().filter(pk=import_id).first():
                run_or_fail(job, on_progress)
    except Timeout:
        raise Busy from None


def run_or_fail(job: Import, on_progress: Callable[[Import], None]) -> None:
    try:
        Importer(job, on_progress).run()
    except Exception as error:
        # Left unfinished, it would be tried again for ever and hold up every command.
        logger.exception("Import %s failed", job.pk)
        stop(job, f"the import stopped on an unexpected error: {error}")


def stop(job: Import, why: str) -> None:
    """End an import where it stands. It can be tried again from there."""
    job.refresh_from_db()
    if not job.is_finished:
        job.failures.append({"where": job.name, "why": why})
        job.state = Import.State.FAILED
        job.save()


def resume(job: Import) -> None:
    if job.can_resume:
        # The last failure is the one that stopped it; those of single files stand.
        job.failures.pop()
        job.state = Import.State.WAITING
        job.save()


def run_step(until: Stage, blocked: set[Stage]) -> bool:
    try:
        with node_lock("pipeline").acquire(blocking=False):
            return pipeline.run_step(until, blocked)
    except Timeout:
        raise Busy from None
