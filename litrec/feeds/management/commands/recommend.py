from typing import Any

from django.core.management.base import CommandParser

from litrec.feeds import once
from search import index
from search.command import RankingCommand


class Command(RankingCommand):
    help = "Recommend papers from those that you like, or from a sentence, and say why."
    default_limit = 20

    def add_arguments(self, parser: CommandParser) -> None:
        for name in ("--like", "--dislike"):
            parser.add_argument(
                name,
                nargs="+",
                action="extend",
                default=[],
                metavar="ID",
                help="PMIDs, DOIs or source ids",
            )
        parser.add_argument("--sentence", default="", metavar="TEXT", help="what you care about")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        filters = self.filters(options)
        like, dislike, sentence = options["like"], options["dislike"], options["sentence"]
        found = once.recommend(
            index.catch_up(), self.scope(), like, dislike, sentence, filters, options["limit"]
        )
        answer = once.as_json(found, filters)
        self.note(*answer["notes"])
        self.print_json(answer) if options["json"] else self.print_hits(found)
