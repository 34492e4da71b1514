from typing import Any

from django.core.management.base import CommandParser

from corpus import history
from corpus.access import COMMAND_LINE
from corpus.command import LibraryCommand, positive
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.models import Corpus
from ingest import control, runner
from litrec.curation import selection
from litrec.curation.forms import audience_named
from litrec.curation.overview import overview, summary
from search import index

ACTIONS = "list show create change archive unarchive delete add remove unfollow history".split()
LINE = "{name}: {papers:,} papers, {visibility}"


class Command(LibraryCommand):
    help = "List, show, create, change, archive or delete corpora, and add or remove their papers."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("action", nargs="?", choices=ACTIONS, default="list")
        add("corpus", nargs="?", metavar="NAME")
        add(
            "ids", nargs="*", metavar="ID", help="for add and remove: papers; for unfollow: follows"
        )
        add("--search", metavar="QUERY", help="for add and remove: its results")
        add("--limit", type=positive, metavar="N", help="only the first so many results")
        add("--name", help="for change: the new name")
        add("--description")
        add("--visibility", choices=Corpus.Visibility.values)
        add("--group", metavar="NAME", help="close it to all but this group")
        add("--yes", action="store_true", help="for delete: do it")

    def handle(self, *args: Any, **options: Any) -> None:
        curator, action, name = Curator(COMMAND_LINE), options["action"], options["corpus"]
        if action == "list":
            self.print_rows([*map(summary, curator.scope.corpora)], LINE, options["json"])
        elif action == "history":
            events = history.seen_by(COMMAND_LINE)
            events = events.filter(corpus=curator.corpus(name)) if name else events
            rows = [history.as_json(each) for each in events[: options["limit"] or 100]]
            self.print_rows(rows, "{at:.16} {by} {corpus}: {what}", options["json"])
        elif not name:
            raise Refusal(f"Name the corpus: litrec corpus {action} NAME")
        else:
            corpus = Corpus(name=name) if action == "create" else curator.corpus(name)
            self.print_fields(self.act(curator, corpus, options), options["json"])

    def act(self, curator: Curator, corpus: Corpus, options: dict[str, Any]) -> dict[str, Any]:
        action, ids = options["action"], options["ids"]
        if action == "show":
            return overview(corpus, index.catch_up(), curator)
        if action in ("add", "remove"):
            chosen = ids, options["search"], options["limit"]
            return selection.change(curator, corpus, action, index.catch_up(), *chosen)
        if action == "unfollow":
            follows = [each.pk for each in corpus.follows.all() if not ids or str(each.pk) in ids]
            return {"stopped": [str(control.stop_follow(curator, each)) for each in follows]}
        if ids:
            raise Refusal(f"“{ids[0]}” is one word too many. Put a name with spaces in quotes.")
        if action == "delete":
            facts = summary(corpus)
            if not options["yes"]:
                raise Refusal(f"{LINE.format(**facts)}. Give --yes to delete it for good.")
            curator.delete(corpus)
            runner.finish_deletions()
            return {"deleted": facts["name"]}
        fields = {key: options[key] for key in ("name", "description") if options[key] is not None}
        if action in ("archive", "unarchive"):
            fields["is_archived"] = action == "archive"
        return summary(
            curator.save(
                corpus, **fields, **audience_named(options["visibility"], options["group"])
            )
        )
