from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest import submit
from ingest.readers import FORMATS
from litrec.importing import ImportingCommand


class Command(ImportingCommand):
    help = f"Add files to a corpus: {FORMATS}; also gzipped or zipped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="or a folder")
        parser.add_argument(
            "--corpus",
            default=submit.DEFAULT_CORPUS,
            metavar="NAME",
            help="created if it is missing; default: %(default)s",
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.see_through(submit.submit_files(options["files"], options["corpus"]), options)
