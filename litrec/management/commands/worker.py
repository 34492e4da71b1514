import argparse
import os
import signal
import threading
from typing import Any

from django.core.management.base import CommandParser

from corpus import processes, queues
from corpus.command import LibraryCommand, positive
from litrec import supervisor

# Threads, because a process forked after torch or FAISS has run can hang. The stages take one
# message at a time, so that the others are left for idle workers.
POOLS = {queues.QUICK: ("threads", 4), queues.IMPORTS: ("threads", 3), queues.STAGES: ("solo", 1)}

NICENESS = 10  # Pages come first.


class Command(LibraryCommand):
    help = "Run Celery workers without the site: by default one for each queue, and a scheduler."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queue", action="append", choices=POOLS, help="only these, and no scheduler"
        )
        parser.add_argument(
            "--threads", type=positive, metavar="N", help="for the encoder; default: every core"
        )
        for internal in ("--supervised", "--with-scheduler", "--follow-index", "--annotate"):
            parser.add_argument(internal, action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["supervised"]:
            supervisor.die_with_parent()
            if options["queue"] != [queues.QUICK]:
                os.nice(NICENESS)
            if options["annotate"]:
                from ingest import pipeline

                pipeline.help_annotate()
            if options["follow_index"]:
                from litrec.feeds import background
                from search import index

                threading.Thread(target=background.run, daemon=True).start()
                index.follow()
            self.work(options["queue"][0], options["with_scheduler"])
            return
        if options["threads"]:
            os.environ["OMP_NUM_THREADS"] = str(options["threads"])
        names = list(dict.fromkeys(options["queue"] or POOLS))
        with supervisor.workers(names, with_scheduler=not options["queue"]):
            self.note(f"Working on the queues: {', '.join(names)}. Ctrl-C stops it.")
            signal.pause()

    def work(self, queue: str, with_scheduler: bool) -> None:
        from biotext import encoders
        from ingest import tasks
        from litrec.celery import app, run_scheduler

        queues.create()
        facts = {"encoder": encoders.device()} if queue == queues.STAGES else {}
        processes.announce([queue], lambda: facts)
        first = {queues.IMPORTS: tasks.store, queues.STAGES: tasks.advance}
        queues.wake(first.get(queue, tasks.sweep))
        if with_scheduler:
            threading.Thread(target=run_scheduler, daemon=True).start()
        pool, concurrency = POOLS[queue]
        app.WorkController(
            queues=[queue], pool_cls=pool, concurrency=concurrency, without_mingle=True
        ).start()
