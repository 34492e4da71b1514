import time
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from corpus.access import COMMAND_LINE
from corpus.command import positive
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.locks import Busy
from ingest import control, runner
from ingest.models import Import
from litrec.importing import ImportingCommand
from litrec.waiting import POLL_SECONDS


class Command(ImportingCommand):
    help = "List the latest imports, or show, cancel, retry or undo one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "action", nargs="?", choices=["list", "show", *control.ACTIONS], default="list"
        )
        parser.add_argument("id", nargs="?", type=positive, metavar="ID")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        action, curator = options["action"], Curator(COMMAND_LINE)
        if action == "list":
            jobs = [job.as_json() for job in Import.worth_listing(COMMAND_LINE)[:100]]
            line = "{id:5} {state:9} {corpus}: {name} (read {read:,}, added {added:,})"
            self.print_rows(jobs, line, options["json"])
            return
        if not options["id"]:
            raise Refusal(f"Give the id of the import to {action}. `litrec imports` lists them.")
        job = control.find(curator, options["id"])
        job = job if action == "show" else control.act(curator, job.pk, action)
        if action == "retry":
            self.see_through(job, options)
            return
        while action == "undo" and not job.is_finished:
            with suppress(Busy):
                runner.run_import(job.pk)
            time.sleep(POLL_SECONDS)
            job.refresh_from_db()
        if options["json"]:
            self.print_json(job.as_json())
        elif action == "show":
            self.print_report(job)
        else:
            self.stdout.write(f"Import {job.pk} is {job.state}.")
