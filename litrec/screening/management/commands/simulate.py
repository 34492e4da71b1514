import argparse
import time
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from corpus import engines
from corpus.command import LibraryCommand
from corpus.errors import Refusal
from corpus.models import Stage
from litrec.screening import labelled, meaning
from litrec.screening.learning.features import Features
from litrec.screening.learning.simulation import simulate
from litrec.screening.learning.stopping import PER_CENTS, Goal


def rows(text: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if not all(each.isascii() and each.isdecimal() and len(each) < 10 for each in parts):
        raise argparse.ArgumentTypeError(f"“{text}” is not a list of row numbers, such as 0,12")
    return list(dict.fromkeys(map(int, parts)))


def per_cent(text: str) -> int:
    if text not in map(str, PER_CENTS):
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from 50 to 99")
    return int(text)


class Command(LibraryCommand):
    help = "Screen a file whose decisions are known, and report how soon the includes are found."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="with 1 or 0 in a column label_included")
        parser.add_argument(
            "--priors",
            type=rows,
            default=[],
            metavar="ROW,ROW",
            help="the records to start from, counted from 0",
        )
        parser.add_argument("--question", default="", metavar="TEXT")
        for name, default in Goal()._asdict().items():
            parser.add_argument(
                f"--{name}", type=per_cent, default=default, help=f"for stopping; default {default}"
            )

    def handle(self, *args: Any, **options: Any) -> None:
        citations, labels = labelled.read(options["file"])
        priors, question = options["priors"], options["question"]
        if beyond := [row for row in priors if row >= len(labels)]:
            raise Refusal(f"There is no row {beyond[0]}: the rows are 0 to {len(labels) - 1}.")
        start, encoder = time.perf_counter(), engines.encoder(engines.chosen_name(Stage.ENCODED))
        vectors = meaning.of_records(encoder, citations)
        self.note(f"Encoded {len(citations):,} records in {time.perf_counter() - start:.1f} s.")
        features = Features(citations)
        features.use_vectors(vectors)
        asked = features.likeness_to(question, meaning.of_question(encoder, question))
        result = simulate(
            features, labels, priors, asked, Goal(options["recall"], options["confidence"])
        )
        if options["json"]:
            self.print_json(result._asdict())
            return
        found = sum(labels[row] for row in result.order[: result.stopped_at])
        report: dict[str, Any] = {"records": len(labels), "included": sum(labels)}
        report |= {
            name: f"{value:.4f}"
            for name in ("loss", "wss95")
            if (value := getattr(result, name)) is not None
        }
        self.print_fields(
            report | {"stopped_at": f"{result.stopped_at}, with {found} included"}, False
        )
