"""A list of e-mail addresses, as it is pasted from a mail program or a spreadsheet."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from corpus.errors import Refusal

MOST = 500
LONGEST = 254
SEPARATORS = re.compile(r"[\s<>,;:\"“”()\[\]]+")
MEANT_AS_ADDRESS = re.compile(r"@|\w\.[a-z]{2,}$")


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
    lines = list(filter(str.strip, visible.splitlines()))
    has_header = len(lines) > 1 and "@" not in lines[0] and re.search("(?i)mail|address", lines[0])
    for line in lines[1:] if has_header else lines:
        if "@" not in line:
            raise Refusal(f"“{line.strip()[:80]}” is not an e-mail address.")
        for address in map(checked, filter(MEANT_AS_ADDRESS.search, SEPARATORS.split(line))):
            found.setdefault(address.lower(), address)
    if len(found) > MOST:
        raise Refusal(f"These are {len(found):,} addresses; invite at most {MOST} at a time.")
    return list(found.values())
