"""A list of e-mail addresses, as it is pasted from a mail program or a spreadsheet."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from corpus.errors import Refusal

MOST = 500
LONGEST = 254
SEPARATORS = re.compile(r"[\s<>,;:\"“”()\[\]]+")


def checked(word: str) -> str:
    address = word.strip("'‘’").rstrip(".")
    try:
        validate_email(address)
    except ValidationError:
        address = ""
    if not 0 < len(address) <= LONGEST:
        raise Refusal(f"“{word[:80]}” is not an e-mail address.")
    return address


def parse(text: str) -> list[str]:
    """Each address once. Names beside them are passed over, but a mistyped address is refused."""
    visible = "".join(each for each in text if unicodedata.category(each) != "Cf")
    found: dict[str, str] = {}
    for line in filter(str.strip, visible.splitlines()):
        for entry in re.split("[,;]", line):
            if "@" not in entry and ("@" not in line or re.search(r"\w\w\.\w\w", entry)):
                raise Refusal(f"“{(entry.strip() or line)[:80]}” is not an e-mail address.")
        for address in (checked(word) for word in SEPARATORS.split(line) if "@" in word):
            found.setdefault(address.lower(), address)
    if len(found) > MOST:
        raise Refusal(f"These are {len(found):,} addresses; invite at most {MOST} at a time.")
    return list(found.values())
