"""Papers per year, as bars."""

from typing import Any, NamedTuple

MOST_YEARS_DRAWN = 80


class Bar(NamedTuple):
    """In percent of the chart."""

    year: int
    papers: int
    left: float
    width: float
    top: float
    height: float
    is_labelled: bool


def bars_of(years: list[dict[str, Any]]) -> list[Bar]:
    counts = {each["year"]: each["papers"] for each in years if each["year"]}
    if not counts:
        return []
    last = max(counts)
    first = max(min(*counts, last - 9), last - MOST_YEARS_DRAWN + 1)
    step, tallest = 100 / (last - first + 1), max(counts.values())
    label_every = 5 if last - first < 30 else 10
    bars = []
    for year in range(first, last + 1):
        height = round(max(1, 88 * counts[year] / tallest), 2) if year in counts else 0
        place = (
            round((year - first) * step, 2),
            round(0.85 * step, 2),
            round(88 - height, 2),
            height,
        )
        is_labelled = year % label_every == 0 and (last - year) * step > 2
        bars.append(Bar(year, counts.get(year, 0), *place, is_labelled))
    return bars
