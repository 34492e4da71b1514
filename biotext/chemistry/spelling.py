"""Which spellings of a chemical name are the same name."""

import re
import unicodedata

from biotext.words import GREEK_NAMES

TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("′’‘`´", "'"),
        **dict.fromkeys("•∙⋅", "·"),
        **dict.fromkeys("\u00ad\u200b™®"),
        "″": "''",
    }
)
GREEK = str.maketrans(GREEK_NAMES)
# Spaces stay, since phenyl acetate is not phenylacetate.
UNTELLING = str.maketrans("", "", "-()[]{}")
BETWEEN_DIGITS = re.compile(r"(?<=\d)[-()\[\]{}]+(?=\d)")
# MEDLINE writes subscripts so: H(2)O(2).
BRACKETED_COUNT = re.compile(r"(?<=[A-Za-z)\]])\(([1-9]\d?)\)")
PLURAL = re.compile(r"(?<=[a-z]{2}[^\Wsui\d])s$")


def plain(name: str) -> str:
    """With plain dashes, primes and spaces, and with subscripts on the line."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(TYPOGRAPHY)).translate(TYPOGRAPHY)
    return " ".join(name.split())


def as_formula(name: str) -> str:
    return BRACKETED_COUNT.sub(r"\1", plain(name))


def keys_in(text: str) -> str:
    """`key_of` for plain names, many at once."""
    text = text.lower().replace("(-)", "minus").replace("sulph", "sulf").replace("inium", "inum")
    text = text if text.isascii() else text.translate(GREEK)
    return BETWEEN_DIGITS.sub(";", text).translate(UNTELLING)


def key_of(name: str) -> str:
    return keys_in(plain(name))


def singular(name: str) -> str:
    return PLURAL.sub("", name)


def name_key(name: str) -> str:
    """The same for one and for many."""
    return singular(key_of(name))
