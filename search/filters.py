from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from corpus.access import Scope
from corpus.errors import Refusal

LAST_YEAR = 9999
MOST_CHOICES = 50
# Several values of one of these facets widen the results. Any other values narrow them.
ALTERNATIVES = ("year", "type", "journal", "language", "abstract", "retracted")

Choice = tuple[str, str]


@dataclass(frozen=True)
class Filters:
    """Which papers may be results. Both indexes apply this before they cut their top."""

    scope: Scope
    year_from: int | None = None
    year_to: int | None = None
    # Each a facet and one of its values.
    chosen: tuple[Choice, ...] = ()

    def __post_init__(self) -> None:
        for year in (self.year_from, self.year_to):
            if year is not None and not 1000 <= year <= LAST_YEAR:
                raise Refusal(f"{year} is not a year: write all four digits.")
        if self.years and self.years[0] > self.years[1]:
            raise Refusal(f"The years run backwards: {self.year_from} is after {self.year_to}.")
        if len(self.chosen) > MOST_CHOICES:
            raise Refusal(f"These are more filters than the limit of {MOST_CHOICES}.")

    @property
    def years(self) -> tuple[int, int] | None:
        """With either bound, papers of unknown year are left out."""
        if self.year_from is None and self.year_to is None:
            return None
        return self.year_from or 1, self.year_to or LAST_YEAR

    @property
    def is_narrowed(self) -> bool:
        return bool(self.years or self.chosen)

    def values(self, facet: str) -> list[str]:
        return [value for name, value in self.chosen if name == facet]

    def conditions(self) -> Iterator[tuple[str, Iterable[str]]]:
        """A paper must have one of the values of each."""
        for facet in dict(self.chosen):
            values = self.values(facet)
            for some in [values] if facet in ALTERNATIVES else [[each] for each in values]:
                yield facet, some

    def apart_from(self, facet: str) -> Filters:
        """Under which to count a facet's values, so that choosing one hides no alternative."""
        if facet not in ALTERNATIVES:
            return self
        others = replace(self, chosen=tuple(each for each in self.chosen if each[0] != facet))
        return replace(others, year_from=None, year_to=None) if facet == "year" else others
