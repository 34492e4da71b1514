from dataclasses import dataclass

from corpus.access import Scope
from corpus.errors import Refusal

LAST_YEAR = 9999


@dataclass(frozen=True)
class Filters:
    """Which papers may be results. Both indexes apply this before they cut their top."""

    scope: Scope
    year_from: int | None = None
    year_to: int | None = None

    def __post_init__(self) -> None:
        for year in (self.year_from, self.year_to):
            if year is not None and not 1000 <= year <= LAST_YEAR:
                raise Refusal(f"{year} is not a year: write all four digits.")
        if self.years and self.years[0] > self.years[1]:
            raise Refusal(f"The years run backwards: {self.year_from} is after {self.year_to}.")

    @property
    def years(self) -> tuple[int, int] | None:
        """With either bound, papers of unknown year are left out."""
        if self.year_from is None and self.year_to is None:
            return None
        return self.year_from or 1, self.year_to or LAST_YEAR
