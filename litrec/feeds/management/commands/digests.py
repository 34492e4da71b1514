import argparse
from typing import Any

from django.core.management.base import CommandParser

from corpus.command import LibraryCommand
from corpus.errors import Refusal
from litrec import supervisor
from litrec.feeds import digests, rounds, subscribers
from litrec.people import mail


class Command(LibraryCommand):
    help = "Send the e-mail digests that are due. A running site does this by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--now", action="store_true", help="everyone's, due or not")
        parser.add_argument("--helping", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["helping"]:
            supervisor.die_with_parent()
            self.print_json(rounds.send_lots(wait=False))
            return
        if not mail.is_set_up():
            raise Refusal("No mail server is set: see EMAIL_URL.")
        outcomes = rounds.send_due(everyone=options["now"], wait=True)
        self.print_fields(dict(outcomes), options["json"])
        if outcomes[digests.FAILED] and (
            held := subscribers.reachable().exclude(problem="").first()
        ):
            raise Refusal(f"Some digests wait for another try, since {held.problem}")
