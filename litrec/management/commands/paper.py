from typing import Any

from django.core.management.base import CommandParser

from corpus import papers
from corpus.access import COMMAND_LINE
from corpus.command import LibraryCommand
from corpus.curator import CORRECTABLE, Curator
from corpus.errors import Refusal
from litrec.curation import selection
from litrec.curation.forms import corrections_from

# How many words follow each action.
ACTIONS = {"records": 1, "correct": 1, "separate": 2, "merge": 2, "keep-apart": 2, "duplicates": 0}
SHOWN = "id title authors journal year volume issue pages doi pmid retracted sources".split()


class Command(LibraryCommand):
    help = (
        "Curate papers: records ID, correct ID, separate ID RECORD, merge ID ID, keep-apart ID ID, "
        "or list the possible duplicates."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("action", choices=ACTIONS)
        add("ids", nargs="*", metavar="ID", help="a PMID, a DOI, a source id, or litrec:NUMBER")
        add(
            "--set",
            action="append",
            default=[],
            metavar="FIELD=VALUE",
            help="authors with ; between",
        )
        add("--revert", action="append", default=[], choices=CORRECTABLE, metavar="FIELD")
        add("--corpus", action="append", default=[], metavar="NAME", help="for duplicates")

    def handle(self, *args: Any, **options: Any) -> None:
        curator, action, ids = Curator(COMMAND_LINE), options["action"], options["ids"]
        if len(ids) != ACTIONS[action]:
            raise Refusal(f"“{action}” takes {ACTIONS[action]} ids. See litrec paper --help.")
        if action == "duplicates":
            self.print_pairs(
                selection.doubtful_pairs(curator, options["corpus"], 0, 1000), options["json"]
            )
            return
        paper_id = papers.resolve(curator.scope, ids[0])
        if action == "records":
            line = "{id:7} {source}: {said.title} ({said.year})"
            self.print_rows(papers.records_of(paper_id), line, options["json"])
            return
        if action == "correct":
            given = dict(each.partition("=")[::2] for each in options["set"])
            given |= {"authors": given["authors"].split(";")} if "authors" in given else {}
            curator.correct(paper_id, corrections_from(given), options["revert"])
        elif action == "separate":
            paper_id = curator.separate(paper_id, int(ids[1]) if ids[1].isdecimal() else 0)
        else:
            decide: Any = curator.merge if action == "merge" else curator.keep_apart
            decide(paper_id, papers.resolve(curator.scope, ids[1]))
        paper = papers.get(curator.scope, paper_id).as_json()
        self.print_fields(
            paper if options["json"] else {name: paper[name] for name in SHOWN}, options["json"]
        )

    def print_pairs(self, pairs: list[list[dict[str, Any]]], as_json: bool) -> None:
        if as_json:
            self.print_json(pairs)
            return
        for pair in pairs:
            self.print_rows(pair, "litrec:{id} {title} | {journal} {year};{volume}:{pages}", False)
            self.stdout.write("")
