import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from corpus.access import COMMAND_LINE
from corpus.command import positive
from corpus.curator import Curator
from corpus.errors import Refusal
from ingest import submit
from ingest.pubmed import eutils
from ingest.pubmed.orders import Order
from ingest.readers.text import decoded
from litrec.importing import ImportingCommand


def text_of(name: str) -> str:
    try:
        return decoded(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()) or " "
    except OSError as error:
        raise Refusal(f"{name}: {error.strerror}.") from error


class Command(ImportingCommand):
    help = "Fetch papers from PubMed into a corpus, and keep it current."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("query", nargs="*", metavar="QUERY", help="in PubMed's own syntax")
        add("--ids", metavar="FILE", help="a list of PMIDs and DOIs; - for standard input")
        add("--refresh", action="store_true", help="check the corpus's papers for changes")
        add("--baseline", action="store_true", help="load the bulk files, then the daily updates")
        add(
            "--corpus",
            default="",
            metavar="NAME",
            help="default: Library, or for the baseline PubMed",
        )
        add("--count", action="store_true", help="only say how many papers the query has")
        add("--limit", type=positive, default=0, metavar="N", help="only the newest so many")
        add("--follow", action="store_true", help="have a running server repeat this")
        add("--every", type=positive, metavar="DAYS", help="how often to follow; default: 1")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        query = " ".join(options["query"])
        if options["count"]:
            found = eutils.count(submit.clean_query(query))
            self.note(*found.warnings)
            self.print_json(
                {"count": found.total, "warnings": found.warnings}
                if options["json"]
                else found.total
            )
            return
        order = Order(
            options["corpus"],
            query,
            options["limit"],
            text_of(options["ids"]) if options["ids"] else "",
            options["refresh"],
            options["baseline"],
            options["every"] or int(options["follow"]),
        )
        self.see_through(order.submit(Curator(COMMAND_LINE)), options)
        if order.follow_every_days:
            self.note(
                "It is followed from now on, whenever `litrec serve` or `litrec worker` runs."
            )
