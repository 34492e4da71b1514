"""What the commands that run an import have in common."""

from typing import Any

from django.core.management.base import CommandParser

from biotext import hardware
from corpus import processes, queues
from corpus.access import Scope
from corpus.command import LibraryCommand
from corpus.errors import Refusal
from corpus.models import Stage
from corpus.progress import problems
from ingest.models import COUNTS, Import
from litrec import supervisor, waiting
from litrec.terminal import Display
from search import index

PROBLEMS_SHOWN = 20
WORTH_SETTLING = 0.1
BYTES_WORTH_A_PROCESS = 20_000_000
BYTES_WORTH_AN_ANNOTATOR = 3_000_000


def through_stages(job: Import, until: Stage, display: Display) -> set[Stage]:
    """Storing and annotating each use about one core, so a second process annotates meanwhile."""
    has_spare_core = hardware.threads() > 1 and not processes.running(queues.STAGES)
    is_helped = has_spare_core and job.size > BYTES_WORTH_AN_ANNOTATOR
    with supervisor.running([["--annotate"]] if is_helped else []):
        waiting.until_stored(job, display)
        if job.read <= job.rejected and job.failures:
            return set()
        blocked = waiting.until_processed(Scope((job.corpus,)), until, display)
    # The helper may have been stopped in a batch of earlier papers.
    if is_helped and not blocked:
        return waiting.until_processed(Scope((job.corpus,)), until, display)
    return blocked


class ImportingCommand(LibraryCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--until",
            choices=["stored", "annotated", "encoded"],
            default="encoded",
            help="the stage to wait for; default: %(default)s",
        )

    def see_through(self, job: Import, options: dict[str, Any]) -> None:
        processes.announce(["command"])
        # Later stages keep every core busy, and would have each paper indexed twice.
        is_helped = options["until"] == "stored" and job.size > BYTES_WORTH_A_PROCESS
        with Display() as display, supervisor.workers([], False, with_index=is_helped):
            blocked = set()
            if options["until"] == "stored":
                waiting.until_stored(job, display)
            else:
                blocked = through_stages(job, Stage(options["until"]), display)
            index.catch_up()
            index.settle(WORTH_SETTLING)
        if options["json"]:
            self.print_json(job.report())
        else:
            self.print_report(job)
        reasons = [f"{failure['where']}: {failure['why']}." for failure in job.failures]
        if blocked:
            reasons += problems(with_causes=True)
            reasons.append("The papers are stored and found by keyword. The next import resumes.")
        if reasons:
            raise Refusal("\n".join(reasons))

    def print_report(self, job: Import) -> None:
        counts = ", ".join(f"{name} {getattr(job, name):,}" for name in COUNTS)
        self.stdout.write(f"{job.corpus}: read {job.read:,}; {counts}")
        for problem in job.problems[:PROBLEMS_SHOWN]:
            self.stdout.write(f"  {problem['where']}: {problem['why']}")
        if len(job.problems) > PROBLEMS_SHOWN:
            self.stdout.write(f"  … and {len(job.problems) - PROBLEMS_SHOWN:,} more; see --json")
