"""A record's text with its entities, and with the team's include and exclude words."""

import re

from django.utils.safestring import SafeString

from corpus.citation import Citation
from corpus.papers import FullPaper
from litrec.screening.enrichment import Entities
from litrec.screening.models import Review
from search.highlight import Highlighted, Marks
from search.markup import Links


def pattern_of(phrases: list[str]) -> str:
    """A star stands for any ending, a space or a hyphen for either, and plurals match."""

    def one(phrase: str) -> str:
        words = (
            r"\w*".join(map(re.escape, re.split(r"\*+", w, maxsplit=1)))
            for w in re.split(r"[\s-]+", phrase.strip('" '))
        )
        return r"[\s‐-―-]+".join(words)

    return "|".join(map(one, sorted(phrases, key=len, reverse=True))) or "(?!)"


class Marked(Highlighted):
    def __init__(self, review: Review, said: Citation, entities: Entities | None) -> None:
        annotation, names = (entities.annotation, entities.names) if entities else (None, {})
        super().__init__(FullPaper(0, said, annotation, ()), Marks(), names)
        # "Non-randomised" must win over "randomised".
        against, pro = map(pattern_of, (review.exclude_words, review.include_words))
        either = f"(?P<against>{against})|(?P<pro>{pro})"
        found = re.finditer(rf"(?<!\w)(?:{either})(?:e?s)?(?!\w)", self.text, re.IGNORECASE)
        self.sides = {each.span(): "against" if each["against"] else "pro" for each in found}
        self.marks = list(self.sides)

    def mark_at(self, place: int) -> str:
        side = next(side for (start, end), side in self.sides.items() if start <= place < end)
        return f'<mark class="{side}">'

    def html(self, start: int, end: int, links: Links = Links.NONE) -> SafeString:
        """A link would take a stray click away from the screening."""
        return super().html(start, end, Links.NONE)
