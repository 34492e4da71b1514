from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.management.base import CommandParser
from django.db import transaction

from corpus.command import LibraryCommand
from corpus.errors import Refusal
from litrec.models import Role
from litrec.people import addresses, links


def group_named(name: str) -> Group:
    if group := Group.objects.filter(name__iexact=name).first():
        return group
    raise Refusal(f"There is no group named “{name}”.")


class Command(LibraryCommand):
    help = "Print a one-time link that makes an account, or one for each address. No mail is sent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("addresses", nargs="*", metavar="EMAIL")
        parser.add_argument(
            "--role",
            choices=Role.values,
            default=Role.RESEARCHER.value,
            help="default: %(default)s",
        )
        parser.add_argument("--group", action="append", metavar="NAME", help="may be repeated")

    def handle(self, *args: Any, **options: Any) -> None:
        groups = [group_named(name) for name in options["group"] or []]
        with transaction.atomic():
            made = [
                links.invite(groups, address, role=options["role"], site_url=settings.SITE_URL)
                for address in addresses.parse("\n".join(options["addresses"])) or [""]
            ]
            rows = [{"email": link.email, "link": links.new_url(link)} for link in made]
        if options["json"]:
            self.print_json({"invitations": rows})
            return
        for row in rows:
            self.stdout.write(f"{row['email']} {row['link']}".strip())
        if not settings.BASE_URL:
            self.note(f"If the site is not at {settings.SITE_URL}, set LITREC_BASE_URL.")
