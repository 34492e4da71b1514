"""Taking turns at imports. Whoever holds an import's lock runs it: a worker, or a command."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from corpus import changes, processes, queues, withdrawal
from corpus.locks import Busy, is_on_server, library_lock
from corpus.models import Corpus
from ingest import follows
from ingest.importer import Importer, unfinished
from ingest.models import Import

logger = logging.getLogger(__name__)

NODE_RESTART_TIME = timedelta(minutes=10)


def runnable() -> QuerySet[Import]:
    """Files that were named by their path can be read only on the node that named them."""
    jobs = unfinished()
    return jobs.filter(node__in=["", processes.node_name()]) if is_on_server() else jobs


def run_import(import_id: int, on_progress: Callable[[Import], None] = lambda _: None) -> None:
    with library_lock(f"import-{import_id}", wait=False):
        if job := unfinished().filter(pk=import_id).first():
            run_or_fail(job, on_progress)


def run_all(jobs: QuerySet[Import], on_progress: Callable[[Import], None] = lambda _: None) -> None:
    """In order, since PubMed's updates must apply so; less those that others are running."""
    for import_id in list(jobs.values_list("pk", flat=True)):
        with suppress(Busy):
            run_import(import_id, on_progress)


def undo(job: Import) -> None:
    while withdrawal.undo_some(job.pk):
        pass
    with changes.writing():
        job.parts.all().delete()
        job.bulk_files.all().delete()
        job.corpus.mark_updated()
        Import.objects.filter(pk=job.pk).update(state=Import.State.UNDONE)


def finish_deletions() -> None:
    for corpus in Corpus.objects.filter(is_being_deleted=True):
        while withdrawal.delete_some(corpus):
            pass


def run_or_fail(job: Import, on_progress: Callable[[Import], None]) -> None:
    try:
        undo(job) if job.state == Import.State.UNDOING else Importer(job, on_progress).run()
    except OperationalError, InterfaceError:
        raise  # The import is not at fault, and goes on once the database is back.
    except Exception as error:
        # Left unfinished, it would be tried again for ever and hold up every command.
        logger.exception("Import %s failed", job.pk)
        stop(job, f"the import stopped on an unexpected error: {error}")


def stop(job: Import, why: str, state: str = Import.State.FAILED) -> None:
    """End an import where it stands. It can be tried again from there."""
    with changes.writing():
        if not (now := unfinished().filter(pk=job.pk).first()):
            return
        now.failures.append({"where": job.name, "why": why})
        if now.state == Import.State.UNDOING:
            now.parts.all().delete()  # Only undoing it again makes sense now.
        now.state = state
        now.save()
        follows.conclude(now)


def stop_stranded() -> None:
    """End the imports that nobody has advanced for long, and that this node cannot read."""
    idle = (
        unfinished()
        .exclude(state=Import.State.UNDOING)
        .filter(updated_at__lt=timezone.now() - NODE_RESTART_TIME)
    )
    working_nodes = [process.node for process in processes.running(queues.IMPORTS)]
    for job in idle.exclude(pk__in=runnable()).exclude(node__in=working_nodes):
        with suppress(Busy), library_lock(f"import-{job.pk}", wait=False):
            stop(job, "no worker runs on the machine that has these files; import them again")
