"""Temperatures, times and yields, what was done without, and amounts that stand in the way."""

import re
from collections.abc import Iterator

NUMBER = r"\d{1,3}(?:\.\d{1,2})?"
RANGE = r"(?:\s?[-–−]\s?|\sto\s)"
DEGREES = r"\s?(?:[°º˚“\"]\s?C|℃|degrees?\s?C(?:elsius)?|[oO]C)"
SHARE = rf"[>~≥]?{NUMBER}(?:(?:\s?%)?{RANGE}{NUMBER})?\s?%"
PRAISE = r"(?:very\s)?(?:good|excellent|high|moderate|modest|low|poor|fair|quantitative)"
OF_YIELD = (
    r"(?:(?:overall|isolated|combined|total|chemical|radiochemical|molar|NMR)\s){0,2}yields?\b"
)
ABSENT = (
    r"(?i:without|avoid(?:s|ing)?|obviat(?:es|ing)|instead\sof|rather\sthan|devoid\sof"
    r"|in\s(?:(?:the\s)?absence|place|lieu)\sof|(?<!-)free\s(?:of|from)|with\sno)"
    r"(?:\s(?:(?:the\s)?(?:use\sof|need\sfor|addition\sof)|using|adding|added|requiring))?"
)
CONDITION = (
    r"(?<![\w.])(?:"
    rf"(?P<temperature>[-−–]?{NUMBER}(?:{RANGE}[-−]?{NUMBER})?(?:{DEGREES}|(?<=\d{{3}})\sK)"
    r"|(?:[Rr]oom|[Aa]mbient)[\s-]temperatures?|(?<=at\s)(?:rt|RT|r\.t\.)|re(?:fl|ﬂ)ux(?:ing)?)"
    rf"|(?P<time>{NUMBER}(?:{RANGE}{NUMBER})?\s?(?:h|hrs?|hours?|min|minutes?|days?)|overnight)"
    rf"|(?P<outcome>(?:{SHARE}|{PRAISE}(?:[\s-]to[\s-]{PRAISE})?)"
    rf"(?=(?:\sand\s{SHARE})?\)?\s{OF_YIELD})|quantitatively)"
    rf"|(?P<amount>{NUMBER}\s?(?:mol\s?%|equiv(?:alents?)?\.?|eq\.?|[mµμ]?(?:mol|g|L|M)|atm|bar)"
    r"(?:\sof)?|not\sonly|[Ii]n\saddition(?!\s(?:of|reaction))|in\s(?:situ|vitro|vivo|turn|one\s(?:pot|step))|such\sas"
    r"|(?:variety|range|series|number|array|amounts?|excess|set|library|equivalents?)\sof)"
    rf"|(?P<absent>{ABSENT})"
    rf"|(?P<share>{SHARE}(?!\s?(?:ee|e\.e|de|dr|enantio|diastereo|conver|select|purity)))"
    r")(?![\w-])"
)
BEFORE_YIELD = re.compile(
    r"yields?\s(?:(?:of|was|were|is|are|up|to|from|ranging|ranged|reached|about|as|high)\s){0,4}"
    r"(?:\((?:up to\s)?)?$"
)
IN_BRACKETS = re.compile(r"\((?:[\d.]+\sm?g,\s)?$")


def conditions(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """Each with its kind. An "outcome" is a yield; so is a "share" in brackets after a product."""
    for found in re.compile(CONDITION).finditer(text, start, end):
        kind = found.lastgroup or ""
        if kind == "share":
            before = text[max(start, found.start() - 40) : found.start()]
            if BEFORE_YIELD.search(before):
                kind = "outcome"
            elif not (IN_BRACKETS.search(before) and text.startswith(")", found.end())):
                kind = "amount"
        yield found.start(), found.end(), kind
