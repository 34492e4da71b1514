from typing import Any

from corpus import queues
from corpus.command import LibraryCommand


class Command(LibraryCommand):
    help = "Run the scheduler alone. `litrec serve` and a plain `litrec worker` include one."

    def handle(self, *args: Any, **options: Any) -> None:
        from litrec.celery import run_scheduler

        queues.create()
        self.note("The scheduler is running. Ctrl-C stops it.")
        run_scheduler()
