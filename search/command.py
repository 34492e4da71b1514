import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import webencodings
from django.core.management.base import CommandParser

from biotext.files import unpacked
from corpus.command import LibraryCommand, positive
from corpus.errors import Refusal
from corpus.papers import FullPaper
from search.asked import choices_in
from search.filters import Filters


class Listed(Protocol):
    @property
    def paper(self) -> FullPaper: ...

    @property
    def remarks(self) -> list[str]: ...


def read_text(path: Path) -> str:
    try:
        with open(0 if str(path) == "-" else path, "rb") as file:  # noqa: PTH123
            return webencodings.decode(unpacked(file).read(), "utf-8", errors="strict")[0]
    except UnicodeError as error:
        raise Refusal(f"{path} is not Unicode text: save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise Refusal(f"{path}: {getattr(error, 'strerror', None) or error}") from error


class RankingCommand(LibraryCommand):
    """A command that prints ranked papers."""

    default_limit = 10

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--corpus", action="append", metavar="NAME", help="default: all")
        parser.add_argument("--year-from", type=int, metavar="YEAR")
        parser.add_argument("--year-to", type=int, metavar="YEAR")
        parser.add_argument(
            "--filter",
            action="append",
            default=[],
            metavar="FACET:VALUE",
            help="such as type:Review or retracted:no",
        )
        parser.add_argument(
            "--limit",
            type=positive,
            default=self.default_limit,
            metavar="N",
            help=f"default: {self.default_limit}",
        )

    def filters(self, options: dict[str, Any]) -> Filters:
        years = options["year_from"], options["year_to"]
        return Filters(self.scope(options["corpus"]), *years, choices_in(options["filter"]))

    def print_hits(self, hits: Sequence[Listed], first: int = 1) -> None:
        for number, hit in enumerate(hits, first):
            paper = hit.paper.citation
            flag = "[RETRACTED] " if paper.retracted else ""
            self.stdout.write(f"{number:3}. {flag}{paper.title or '[No title]'}")
            self.stdout.write(f"     {paper.in_short}")
            for line in hit.remarks:
                self.stdout.write(f"     {line}")
