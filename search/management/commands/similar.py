from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from corpus.errors import Refusal
from corpus.progress import progress
from search import index
from search.command import RankingCommand, read_text
from search.similar.finder import Similar, named, similar_to_each


class Command(RankingCommand):
    help = "List the papers most like each given paper, like several together, or like a text."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("ids", nargs="*", metavar="ID", help="a PMID, a DOI or a source id")
        add("--together", action="store_true", help="one list, like all of the papers")
        add("--file", type=Path, help="an abstract, taken with any papers; - is standard input")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        filters, ids, limit = self.filters(options), options["ids"], options["limit"]
        if not (ids or options["file"]):
            raise Refusal("Give the id of a paper, or --file FILE.")
        is_one_list = options["together"] or options["file"]
        if is_one_list:
            text = read_text(options["file"]) if options["file"] else ""
            given = list(named(self.scope(), ids).values())
            found = {"results": Similar(index.catch_up(), filters).to(given, limit, text)}
        else:
            found = similar_to_each(index.catch_up(), self.scope(), ids, filters, limit)
        self.note(*progress(filters.scope).notes)
        if options["json"]:
            self.print_json(
                {typed: [hit.as_json() for hit in hits] for typed, hits in found.items()}
            )
            return
        for typed, hits in found.items():
            if not is_one_list:
                self.stdout.write(f"Similar to {typed}:")
            self.print_hits(hits)
