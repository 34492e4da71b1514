from typing import Any

from django.core.management.base import CommandParser

from corpus.progress import progress
from search import index
from search.command import RankingCommand
from search.similar import similar_to_each


class Command(RankingCommand):
    help = "List the papers most like each given paper."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("ids", nargs="+", metavar="ID", help="a PMID, a DOI or a source id")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        filters = self.filters(options)
        found = similar_to_each(
            index.catch_up(), self.scope(), options["ids"], filters, options["limit"]
        )
        self.note(*progress(filters.scope).notes)
        if options["json"]:
            self.print_json(
                {typed: [hit.as_json() for hit in hits] for typed, hits in found.items()}
            )
            return
        for typed, hits in found.items():
            self.stdout.write(f"Similar to {typed}:")
            self.print_hits(hits)
