"""What people type into a field."""

from typing import Any

from corpus.errors import Refusal


def number_in(given: Any, name: str, most: int = 10**15) -> int:
    """0 unless it is a whole number."""
    text = given.get(name, "")
    return min(int(text), most) if text.isascii() and text.isdecimal() and len(text) < 16 else 0


def checked_text(text: str, what: str, longest: int) -> str:
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > longest:
        raise Refusal(f"The {what} is longer than the limit of {longest:,} characters.")
    return text


def checked_line(text: str, what: str, longest: int) -> str:
    return checked_text(" ".join(text.split()), what, longest)
