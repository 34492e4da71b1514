import sys
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

from django.core.management.base import CommandParser

from biotext.interchange import FORMATS, Document
from corpus.command import LibraryCommand
from corpus.errors import Refusal
from litrec.annotating import own_text


def documents_in(name: str) -> list[Document]:
    try:
        if name == "-":
            return own_text.read_file(cast(BufferedReader, sys.stdin.buffer))
        with Path(name).open("rb") as file:
            return own_text.read_file(file)
    except (OSError, Refusal) as fault:
        where = "standard input" if name == "-" else name
        raise Refusal(f"{where}: {getattr(fault, 'strerror', None) or fault}.") from fault


class Command(LibraryCommand):
    help = "Find the entities and relations in any text, and store none of it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            metavar="FILE",
            help="plain text or PubTator, gzipped or not, or - for standard input; "
            f"up to {own_text.LONGEST_DOCUMENT:,} characters a document",
        )
        parser.add_argument("--format", choices=FORMATS, help="default: pubtator; bioc with --json")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = FORMATS[options["format"] or ("bioc" if options["json"] else "pubtator")]
        self.print_parts(chosen.write(own_text.annotate(documents_in(options["file"]))))
