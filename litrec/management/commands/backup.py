import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils import timezone

from corpus.command import LibraryCommand
from corpus.errors import Refusal
from litrec.operations import backup


def write_file(path: Path) -> dict[str, int]:
    """The name is given only to a whole backup, which only its owner may read."""
    with tempfile.NamedTemporaryFile(
        dir=path.parent, prefix=".litrec-partial-", delete=False
    ) as out:
        try:
            counts = backup.write(out)
            out.flush()
            os.fsync(out.fileno())
            Path(out.name).replace(path)
        finally:
            Path(out.name).unlink(missing_ok=True)
    return counts


class Command(LibraryCommand):
    help = "Write the whole library to one file. The site can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            default=".",
            metavar="FILE",
            help="or a folder, or - for standard output; default: a dated file in this folder",
        )
        parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    def handle(self, *args: Any, **options: Any) -> None:
        if not any(backup.contents().values()):
            where = (
                "DATABASE_URL" if settings.POSTGRESQL else f"LITREC_DATA_DIR ({settings.DATA_DIR})"
            )
            raise Refusal(
                f"this library is empty, so there is nothing to back up. Is {where} right?"
            )
        if options["file"] == "-":
            if sys.stdout.isatty() or options["json"]:
                raise Refusal("with -, redirect standard output to a file and leave out --json.")
            self.note(f"Backed up {backup.in_words(backup.write(sys.stdout.buffer))}.")
            return
        path = Path(options["file"])
        if path.is_dir() or options["file"].endswith("/"):
            path /= f"litrec-{timezone.now():%Y-%m-%d-%H%M%S}.sqlite3.gz"
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise Refusal(f"{path.parent}: there is no such folder, or it may not be written to.")
        if path.resolve().parent == settings.DATA_DIR and path.exists() and path.suffix != ".gz":
            raise Refusal(f"{path} is part of the library itself.")
        if path.exists() and not (path.is_file() and options["overwrite"]):
            raise Refusal(f"{path} exists. Choose another name, or give --overwrite.")
        counts = write_file(path)
        if options["json"]:
            self.print_json({"file": str(path), "bytes": path.stat().st_size, **counts})
        else:
            self.stdout.write(f"Backed up {backup.in_words(counts)} to {path}")
