from typing import Any

from django.core.management.base import CommandParser

from corpus import processes, queues, vocabulary
from corpus.access import COMMAND_LINE, visible_to
from corpus.command import LibraryCommand
from corpus.errors import Refusal
from corpus.models import Stage
from corpus.progress import problems
from ingest import stage_models
from litrec import waiting
from litrec.annotating import corrections
from litrec.terminal import Display
from search import index


def line_for(row: dict[str, Any]) -> str:
    verb = "is not" if row["action"] == "block" else "is"
    meaning = f"{row['concept']} {row['concept_name'] or ''}" if row["concept"] else "an entity"
    return f"{row['id']:4}  “{row['name']}” {verb} {meaning}\n"


class Command(LibraryCommand):
    help = "List synonyms and blocks, or: add NAME CONCEPT, block NAME [CONCEPT], remove ID."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("action", nargs="?", choices=["list", "add", "block", "remove"], default="list")
        add("name", nargs="?", default="", metavar="NAME", help="or the ID that the list gives")
        add("concept", nargs="?", default="", metavar="CONCEPT", help="such as MESH:D001241")

    def handle(self, *args: Any, **options: Any) -> None:
        action, name = options["action"], options["name"]
        if action == "list":
            rows = corrections.listed()
            self.print_json(rows) if options["json"] else self.print_parts(map(line_for, rows))
            return
        if action == "remove":
            if not name.isdecimal():
                raise Refusal("“remove” takes an id from the list. See litrec names.")
            row = corrections.remove(int(name))
        else:
            if not vocabulary.of_library():
                stage_models.adopt(Stage.ANNOTATED)
            added = corrections.add(COMMAND_LINE, name, options["concept"], action == "block")
            row = corrections.as_json(added)
        if options["json"]:
            self.print_json(row)
        else:
            self.print_parts(["Removed:" if action == "remove" else "Saved:", line_for(row)])
        self.apply()

    def apply(self) -> None:
        if processes.running(queues.STAGES):
            self.note("A worker is annotating the papers with this name again.")
            return
        with Display() as display:
            blocked = waiting.until_processed(visible_to(COMMAND_LINE), Stage.ANNOTATED, display)
            index.catch_up()
        if blocked:
            raise Refusal("\n".join(problems(with_causes=True)) or "The papers were not annotated.")
