"""What people type into a field."""

import re
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from corpus.errors import Refusal

UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def number_in(given: Any, name: str, most: int = 10**15) -> int:
    """0 unless it is a whole number."""
    text = given.get(name, "")
    return min(int(text), most) if text.isascii() and text.isdecimal() and len(text) < 16 else 0


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(number_in(request.GET, "page") or 1)


def checked_text(text: str, what: str, longest: int) -> str:
    text = UNPRINTABLE.sub("", text.replace("\r\n", "\n")).strip()
    if len(text) > longest:
        raise Refusal(f"The {what} is longer than the limit of {longest:,} characters.")
    return text


def checked_line(text: str, what: str, longest: int) -> str:
    return checked_text(" ".join(text.split()), what, longest)
