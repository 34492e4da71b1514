import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from corpus.access import COMMAND_LINE
from corpus.command import positive
from corpus.errors import Refusal
from corpus.export import FORMATS, export
from corpus.progress import progress
from search import answer, facets, history, index, restating
from search.asked import SORTS, Asked
from search.command import RankingCommand, read_text
from search.filters import Filters
from search.language.strategy import Strategy, Unrunnable
from search.results import Results, search

FACET_VALUES = 10


def read_queries(path: Path) -> list[tuple[str, str]]:
    queries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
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


def whole(text: str) -> int:
    return 0 if text == "0" else positive(text)


def described(facet: str, value: dict[str, Any]) -> str:
    """With what --filter takes."""
    return f"{value['label']} = {value['value']}" if facet in facets.OF_CONCEPTS else value["value"]


class Command(RankingCommand):
    help = "Search by plain words, by a Boolean query, or by a whole strategy."
    default_limit = 20

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "query", nargs="*", help="words, a PMID, a DOI, or a query in PubMed's or Ovid's syntax"
        )
        add("--file", type=Path, help="read the query or strategy from a file; - is standard input")
        add("--queries", type=Path, metavar="FILE", help="a {_id, text} a line; prints a TREC run")
        add("--history", action="store_true", help="list the searches that #1 can refer to")
        add("--clear-history", action="store_true")
        add("--sort", choices=SORTS, default="relevance")
        add("--offset", type=whole, default=0, metavar="N", help="skip the first so many")
        add("--facets", action="store_true", help="count the commonest values of each facet")
        add("--drop", action="append", default=[], metavar="ID", help="an expansion, or: meaning")
        add("--line", type=positive, metavar="N", help="list this line's papers, not the last's")
        add("--words", action="store_true", help="take the query as plain words")
        add(
            "--format", choices=FORMATS, help="print the results as an export; default: all of them"
        )
        super().add_arguments(parser)
        parser.set_defaults(limit=None)

    def handle(self, *args: Any, **options: Any) -> None:
        jobs = ("query", "file", "queries", "history", "clear_history")
        if sum(bool(options[each]) for each in jobs) != 1:
            raise Refusal("Give either a query, --file FILE or --queries FILE.")
        if options["clear_history"]:
            history.of(COMMAND_LINE).delete()
        if options["history"] or options["clear_history"]:
            rows = list(map(history.as_json, history.of(COMMAND_LINE).reverse()))
            self.print_rows(rows, "#{number:<4} {total:8,}  {q}", options["json"])
            return
        filters, limit = self.filters(options), options["limit"] or self.default_limit
        if options["queries"]:
            self.print_run(read_queries(options["queries"]), filters, limit)
            return
        text = read_text(options["file"]) if options["file"] else " ".join(options["query"])
        if options["file"] and not text.strip():
            raise Refusal(f"{options['file']}: the file is empty")
        dropped = tuple(options["drop"])
        asked = Asked(
            text, filters, options["sort"], dropped, options["words"], COMMAND_LINE, options["line"]
        )
        try:
            if options["format"]:
                self.print_export(Results(index.catch_up(), asked), options)
            else:
                self.print_results(
                    search(index.catch_up(), asked, limit, options["offset"]), options
                )
        except Unrunnable as refusal:
            self.print_broken(refusal, options)
            raise

    def print_export(self, results: Results, options: dict[str, Any]) -> None:
        offset, limit = options["offset"], options["limit"]
        ids = results.ids(limit and offset + limit)[offset:]
        self.note(*results.warnings, *results.notes)
        self.print_parts(export(results.asked.filters.scope, options["format"], ids))

    def print_broken(self, refusal: Unrunnable, options: dict[str, Any]) -> None:
        """The lines that did run have their counts all the same."""
        if refusal.strategy.lines[1:] and not options["format"]:
            self.note(*refusal.strategy.faults())
            if options["json"]:
                self.print_json({"detail": str(refusal), **refusal.details()})
            else:
                self.print_lines(refusal.strategy)

    def print_lines(self, strategy: Strategy) -> None:
        for line in strategy.as_json():
            count = "" if line["count"] is None else f"{line['count']:,}"
            text = line["read_as"] or f"(not run) {' '.join(line['text'].split())}"
            self.stdout.write(f"{line['number'] or '':>3} {count:>10}  {text}")

    def print_results(self, results: Results, options: dict[str, Any]) -> None:
        said = answer.as_json(results, FACET_VALUES * options["facets"])
        number = ""
        if results.text:
            entry = restating.as_entry(results, options["corpus"] or [])
            number = f" (search {history.remember(COMMAND_LINE, entry)})"
        self.note(*said["notes"])
        if options["json"]:
            self.print_json(said)
            return
        write, strategy = self.stdout.write, results.understood.strategy
        if strategy and strategy.lines[1:]:
            self.print_lines(strategy)
        elif strategy:
            write(f"Read as: {said['lines'][0]['read_as']}")
        for each in said["expansions"] if not strategy else ():
            if not each["dropped"]:
                write(f"“{each['typed']}” also finds {each['name']} ({each['id']})")
        count = f"{results.total:,} result{'s' * (results.total != 1)}"
        write(f"{count if results.total else 'Nothing found'} {results.scope}{number}")
        if results.suggestion:
            write(f"Did you mean: {results.suggestion}")
        listed = {"Answers": [(each["name"], each["papers"]) for each in said["answers"]]}
        for facet, values in said.get("facets", {}).items():
            listed[facet] = [(described(facet, each), each["papers"]) for each in values]
        for name, pairs in listed.items():
            if pairs:
                write(f"{name}: {'; '.join(f'{label} ({papers:,})' for label, papers in pairs)}")
        self.print_hits(results.hits, options["offset"] + 1)

    def print_run(self, queries: list[tuple[str, str]], filters: Filters, limit: int) -> None:
        self.note(*progress(filters.scope).notes)
        snapshot = index.catch_up()
        for query_id, text in queries:
            asked = Asked(text, filters, as_words=True)
            for rank, hit in enumerate(search(snapshot, asked, limit).hits if text else (), 1):
                citation = hit.paper.citation
                name = citation.source_id or citation.doi or f"litrec:{hit.paper.id}"
                self.stdout.write(
                    f"{trec_name(query_id)} Q0 {trec_name(name)} {rank} {hit.score:.6f} litrec"
                )
