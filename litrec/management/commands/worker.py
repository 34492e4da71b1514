import argparse
import os
import signal
import sys
import threading
from typing import Any

from django.core.management.base import CommandParser

from corpus.command import LibraryCommand

THREADS = 4


def die_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however it ends."""
    sys.stdin.read()
    os.killpg(0, signal.SIGKILL)


class Command(LibraryCommand):
    help = "Run a Celery worker and its scheduler. `litrec serve` starts one by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["supervised"]:
            threading.Thread(target=die_with_parent, daemon=True).start()
            os.nice(5)  # Pages come first.
        else:
            self.note("The worker is running. Ctrl-C stops it.")

        from celery.beat import EmbeddedService

        from ingest import pipeline, tasks
        from litrec.celery import app

        pipeline.retry_now()
        tasks.prepare_models.delay(wait=True)
        tasks.sweep.delay()
        EmbeddedService(app, thread=True, scheduler_cls="celery.beat:Scheduler").start()
        # Threads, because a process forked after torch or FAISS has run can hang.
        app.WorkController(pool_cls="threads", concurrency=THREADS, without_mingle=True).start()
