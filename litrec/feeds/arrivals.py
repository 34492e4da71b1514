"""Finding each interest's new papers once, for its digest and its Atom feed alike."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec
from pyroaring import BitMap

from corpus import papers
from corpus.locks import sole_writer
from corpus.papers import FullPaper
from corpus.twins import twins_of
from litrec.feeds.feed import Feed
from litrec.feeds.models import Arrival, Interest, packed, unpacked
from litrec.feeds.reader import Reader
from litrec.feeds.reasons import Reason, reasons_for

MOST_AT_ONCE = 25
# After this many, more may be waiting than were nominated, so the next look covers them again.
MAY_BE_MORE = 10
MOST_CHECKED_FOR_TWINS = 5000


class Item(msgspec.Struct):
    paper: int
    reasons: list[Reason]
    at: datetime


class Shown(NamedTuple):
    paper: FullPaper
    reasons: list[Reason]
    item: Item

    @property
    def title(self) -> str:
        said = self.paper.citation
        return "[RETRACTED] " * said.retracted + (said.title or "[No title]")


def without_twins_in(known: BitMap, paper_ids: list[int]) -> list[int]:
    """And of twins among themselves, only the first."""
    twins, kept = twins_of(paper_ids[:MOST_CHECKED_FOR_TWINS]), dict[int, None]()
    for pk in paper_ids:
        if not any(each in known or each in kept for each in twins.get(pk, [pk])):
            kept[pk] = None
    return list(kept)


def collect(reader: Reader, interest: Interest) -> None:
    """A paper whose stages are not done can arrive at once, but is not yet turned down."""
    feed, judged, reported = (
        Feed(reader, interest),
        unpacked(interest.judged),
        unpacked(interest.reported),
    )
    settled, reasons = reader.visible & reader.shelves.finished, {}
    if interest.is_alert:
        # An older paper may come to match, as when it is given its MeSH headings. The bar for
        # closeness in meaning moves with the library, though, and that is no news.
        matches = feed.results.papers - (feed.results.by_meaning & judged) - reported
        ids = without_twins_in(reported, reader.index.table.newest(matches, len(matches)))
    else:
        picks = feed.picks(reader.visible - judged, MOST_AT_ONCE, reported | judged)
        ids = [each.paper.id for each in picks]
        reasons = reasons_for(feed.recommender, picks) if picks else {}
        settled = settled if len(ids) < MAY_BE_MORE else BitMap()
    settled = BitMap() if feed.problems else settled
    if not ids and settled <= judged:
        return
    with sole_writer("interests"):
        row = Interest.objects.filter(pk=interest.pk)
        # Read again, since another node may have looked meanwhile.
        for stored in row.values_list("judged", "reported"):
            judged, reported = map(unpacked, stored)
            ids = [pk for pk in ids if pk not in reported]
            row.update(judged=packed(judged | settled), reported=packed(reported | BitMap(ids)))
            if ids:
                Arrival.objects.create(
                    interest=interest,
                    papers=ids,
                    reasons=msgspec.to_builtins(reasons, str_keys=True),
                )


def items_of(arrivals: Iterable[Arrival]) -> Iterator[Item]:
    for arrival in arrivals:
        reasons = msgspec.convert(arrival.reasons, dict[str, list[Reason]])
        for pk in arrival.papers:
            yield Item(pk, reasons.get(str(pk), []), arrival.at)


def shown(reader: Reader, interest: Interest, items: list[Item]) -> list[Shown]:
    """As things stand now: access may have ended since, and a paper may have been retracted."""
    now = reader.standing_for([item.paper for item in items])
    by_id = {now[item.paper]: item for item in items if item.paper in now}
    return [
        Shown(
            paper,
            [
                each
                for each in by_id[paper.id].reasons
                if not each.paper or each.paper in reader.visible
            ],
            by_id[paper.id],
        )
        for paper in papers.load(reader.scope, by_id)
        if interest.is_alert or not paper.citation.retracted
    ]
