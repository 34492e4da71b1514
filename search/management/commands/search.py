import json
import zlib
from pathlib import Path
from typing import Any

import webencodings
from django.core.management.base import CommandParser

from biotext.files import unpacked
from corpus import papers
from corpus.errors import Refusal
from corpus.export import FORMATS, export
from corpus.progress import progress
from search import index, ranking
from search.command import RankingCommand
from search.filters import Filters
from search.query import parse


def read_queries(path: Path) -> list[tuple[str, str]]:
    try:
        with path.open("rb") as file:
            text, _ = webencodings.decode(unpacked(file).read(), "utf-8", errors="strict")
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise Refusal(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    queries = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                given = json.loads(line)
                queries.append((str(given["_id"]), given["text"].strip()))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Refusal(f'{path}, line {number}: expected {{"_id": …, "text": "…"}}') from error
    if not queries:
        raise Refusal(f"{path}: the file is empty")
    return queries


def trec_name(name: str) -> str:
    """A run's columns are split at spaces."""
    return "_".join(name.split())


class Command(RankingCommand):
    help = "Search by words and by meaning."
    default_limit = 20

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="*", help="words, a PMID or a DOI")
        parser.add_argument(
            "--queries", type=Path, metavar="FILE", help="a {_id, text} a line; prints a TREC run"
        )
        parser.add_argument("--format", choices=FORMATS, help="print the results as an export")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if bool(options["query"]) == bool(options["queries"]):
            raise Refusal("Give either a query or --queries FILE.")
        filters = self.filters(options)
        if options["queries"]:
            self.print_run(read_queries(options["queries"]), filters, options["limit"])
            return
        text = " ".join(options["query"])
        if options["format"]:
            ids = ranking.result_ids(index.catch_up(), text, filters, options["limit"])
            self.note(*progress(filters.scope).notes)
            self.print_parts(export(filters.scope, options["format"], ids))
            return
        results = ranking.search(index.catch_up(), text, filters, options["limit"])
        self.note(*results.notes)
        if options["json"]:
            self.print_json(results.as_json())
        else:
            self.stdout.write(f"{results.total:,} result{'' if results.total == 1 else 's'}")
            self.print_hits(results.hits)

    def print_run(self, queries: list[tuple[str, str]], filters: Filters, limit: int) -> None:
        self.note(*progress(filters.scope).notes)
        snapshot = index.catch_up()
        for query_id, text in queries:
            results = ranking.Results(parse(text))
            ranked = ranking.rank(snapshot, results, filters, limit, 0)
            for rank, paper in enumerate(papers.load(filters.scope, ranked), 1):
                name = paper.citation.source_id or paper.citation.doi or f"litrec:{paper.id}"
                score = ranked[paper.id]
                self.stdout.write(
                    f"{trec_name(query_id)} Q0 {trec_name(name)} {rank} {score:.6f} litrec"
                )
