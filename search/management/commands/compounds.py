from typing import Any

from django.core.management.base import CommandParser

from corpus.errors import Refusal
from search import index
from search.command import RankingCommand
from search.compounds import table
from search.compounds.conditions import conditions_in
from search.compounds.language import MATCHINGS
from search.compounds.meanings import NotUnderstood
from search.compounds.results import Asked, CompoundResults


class Command(RankingCommand):
    help = "Find papers by compound, reactant group or reaction."
    default_limit = 20

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "query",
            nargs="+",
            metavar="QUERY",
            help="such as 'aryl bromide + boronic acid >> biaryl'",
        )
        add("--match", choices=MATCHINGS, default="group", help="default: exactly, then by group")
        add(
            "--condition",
            action="append",
            default=[],
            metavar="FACET:VALUE",
            help="such as solvent:THF",
        )
        add("--table", action="store_true", help="print the reported conditions as CSV")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        text, conditions = " ".join(options["query"]), conditions_in(options["condition"])
        asked = Asked(text, self.filters(options), options["match"], conditions)
        try:
            results = CompoundResults(index.catch_up(), asked)
        except NotUnderstood as refusal:
            if not refusal.suggestions:
                raise
            others = " or ".join(f"“{each}”" for each in refusal.suggestions)
            raise Refusal(f"{refusal} Did you mean {others}?") from refusal
        self.note(*results.notes)
        if options["table"]:
            self.print_parts(table.as_csv(results))
        elif options["json"]:
            self.print_json(results.as_json(options["limit"]))
        else:
            for part in results.understood():
                details = [part["kind"], part["smiles"], part["role"]]
                details += [f"then any {part['group']}"] if part["group"] else []
                self.note(f"{part['name']}: {', '.join(filter(None, details))}")
            self.note(str(results.coverage))
            self.stdout.write(f"{results.total:,} paper{'s' * (results.total != 1)}")
            self.print_hits(results.hits(options["limit"]))
