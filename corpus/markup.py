"""The HTML that other databases leave in titles and abstracts."""

import html
import re

SUPERSCRIPTS = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
# Ten to the sixth must not read as 106.
EXPONENT = re.compile(r"(?<=[0-9])<sup>([-−–+]?[0-9]+)</sup>", re.I)
INLINE_TAG = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|inf|scp|(?:jats:)?(?:italic|bold))>", re.I)
BREAK_TAG = re.compile(r"</?(?:jats:)?(?:p|br ?/?|h4|sec|title)>", re.I)
# With its semicolon only: HTML would read "R&D&notes" as holding "¬".
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")


def as_plain(text: str) -> str:
    if "<" in text:
        text = EXPONENT.sub(lambda found: found[1].translate(SUPERSCRIPTS), text)
        text = BREAK_TAG.sub("\n", INLINE_TAG.sub("", text))
    return ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text


def protected(text: str) -> str:
    """Escaped only if a reader would take some of it for markup."""
    return text if as_plain(text) == text else html.escape(text, quote=False)
