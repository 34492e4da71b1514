from typing import Any

from django.core.management.base import CommandParser

from corpus.command import LibraryCommand
from corpus.export import FORMATS, export
from corpus.progress import progress


class Command(LibraryCommand):
    help = "Write papers to standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--corpus", action="append", metavar="NAME", help="default: all")
        parser.add_argument("--format", choices=FORMATS, default="jsonl", help="default: jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        scope = self.scope(options["corpus"])
        self.note(*progress(scope).notes)
        self.print_parts(export(scope, options["format"]))
