import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from corpus.command import LibraryCommand
from corpus.errors import Refusal
from litrec.operations import backup
from search import index


class Command(LibraryCommand):
    help = "Fill a library from a backup, on SQLite or PostgreSQL, whichever it was made on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="or - for standard input")
        parser.add_argument(
            "--overwrite", action="store_true", help="replace a library that is not empty"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["file"]
        try:
            source: Any = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
        except OSError as error:
            raise Refusal(f"{name}: {error.strerror}.") from error
        try:
            with source:
                counts = backup.restore(source, options["overwrite"])
        except Refusal as refusal:
            raise Refusal(
                f"Nothing was restored from {'standard input' if name == '-' else name}: {refusal}"
            ) from refusal
        self.note("Building the indexes …")
        index.catch_up()
        if options["json"]:
            self.print_json(counts)
        else:
            self.stdout.write(f"Restored {backup.in_words(counts)}.")
