from typing import Any

from django.core.management.base import CommandParser

from corpus.command import LibraryCommand
from corpus.export import export_jsonl
from corpus.progress import progress


class Command(LibraryCommand):
    help = "Write papers to standard output, one JSON object a line."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--corpus", action="append", metavar="NAME", help="default: all")
        parser.add_argument("--format", choices=["jsonl"], default="jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        scope = self.scope(options["corpus"])
        self.note(*progress(scope).notes)
        for lines in export_jsonl(scope):
            self.stdout.write(lines.decode(), ending="")
