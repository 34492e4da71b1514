"""What litrec's commands have in common."""

import argparse
import json
import sys
from collections.abc import Iterable
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandParser

from biotext.errors import Unavailable
from corpus.access import COMMAND_LINE, Scope, visible_to
from corpus.errors import Refusal

DJANGO_OPTIONS = {
    "--version",
    "--verbosity",
    "--settings",
    "--pythonpath",
    "--traceback",
    "--no-color",
    "--force-color",
}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number above 0")
    return int(text)


class LibraryCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = DJANGO_OPTIONS

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print only JSON")
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except (Refusal, Unavailable) as refusal:
            self.stdout.flush()
            sys.exit(f"litrec: {refusal}")

    def scope(self, corpora: list[str] | None = None) -> Scope:
        """An archived corpus counts only where it is named."""
        return visible_to(COMMAND_LINE, archived=bool(corpora)).only(corpora or [])

    def print_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False, default=msgspec.to_builtins))

    def print_rows(self, rows: list[dict[str, Any]], line: str, as_json: bool) -> None:
        if as_json:
            self.print_json(rows)
        else:
            self.print_parts(f"{line.format(**row)}\n" for row in rows)

    def print_fields(self, report: dict[str, Any], as_json: bool) -> None:
        if as_json:
            self.print_json(report)
            return
        for name, value in report.items():
            for each in value if isinstance(value, list) else [value]:
                text = "  ".join(map(str, each.values())) if isinstance(each, dict) else each
                if text not in (None, ""):
                    self.stdout.write(f"{name.replace('_', ' '):14} {text}")

    def print_parts(self, parts: Iterable[str]) -> None:
        for part in parts:
            self.stdout.write(part, ending="")

    def note(self, *lines: str) -> None:
        for line in lines:
            print(line, file=sys.stderr)
