"""All of a query's PMIDs, though one answer holds at most 9,999."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from ingest.pubmed import eutils
from ingest.pubmed.eutils import Found, PubMedError

MOST_PAPERS = 2_000_000
FIRST_DAY, LAST_DAY = date(1700, 1, 1), date(3000, 1, 1)


class Axis(NamedTuple):
    low: int
    high: int
    term: Callable[[int, int], str]


def between(field: str, first: date, last: date = LAST_DAY) -> str:
    return f'("{first:%Y/%m/%d}"[{field}] : "{last:%Y/%m/%d}"[{field}])'


def by_date(field: str) -> Axis:
    return Axis(
        FIRST_DAY.toordinal(),
        LAST_DAY.toordinal(),
        lambda low, high: between(field, date.fromordinal(low), date.fromordinal(high)),
    )


# Back files were loaded by the hundred thousand in a day, so one date is not enough to split by.
AXES = [by_date("crdt"), by_date("dp"), Axis(1, 10**9, lambda low, high: f"{low}:{high}[uid]")]


def in_halves(query: str, axes: list[Axis]) -> set[str]:
    """For a query with too many hits, between the ends of the first axis."""
    if not axes:
        raise PubMedError(
            "PubMed does not narrow its answer by date, so it cannot be fetched whole"
        )
    (low, high, term), *rest = axes
    if low == high:
        return in_halves(f"{query} AND {term(low, high)}", rest)
    pmids: set[str] = set()
    for ends in ((low, middle := (low + high) // 2), (middle + 1, high)):
        found = eutils.search(f"{query} AND {term(*ends)}", eutils.MOST_IDS)
        is_whole = found.total <= eutils.MOST_IDS
        pmids.update(found.pmids if is_whole else in_halves(query, [Axis(*ends, term), *rest]))
    return pmids


def everything(query: str) -> Found:
    found = eutils.search(query, eutils.MOST_IDS)
    if found.total <= eutils.MOST_IDS:
        return found
    if found.total > MOST_PAPERS:
        raise PubMedError(
            f"it has {found.total:,} papers, and the limit for a query is {MOST_PAPERS:,}; "
            "narrow it, or load PubMed's bulk files"
        )
    pmids = in_halves(f"({query})", AXES)
    if len(pmids) < found.total:
        raise PubMedError(f"PubMed counted {found.total:,} papers but listed {len(pmids):,}")
    return found._replace(pmids=sorted(pmids, key=int, reverse=True))
