"""Notices of saved and liked papers that have since been retracted."""

from collections.abc import Collection
from typing import Any

from pyroaring import BitMap

from corpus import papers
from corpus.locks import sole_writer
from corpus.papers import FullPaper
from litrec.feeds import subscribers
from litrec.feeds.arrivals import without_twins_in
from litrec.feeds.models import Entry, Rating, ReadingList, packed, unpacked
from litrec.feeds.reader import Reader, paper_ids
from litrec.feeds.recommender import retracted_in

READ, MAILED = "retractions_read", "retractions_mailed"


def untold(reader: Reader, told: bytes | memoryview) -> list[int]:
    if not (retracted := retracted_in(reader.index, reader.scope) - unpacked(told)):
        return []
    saved = paper_ids(Entry.objects.filter(reading_list__in=ReadingList.seen_by(reader.user)))
    liked = paper_ids(Rating.objects.filter(interest__user=reader.user, is_liked=True))
    found = [pk for pk in reader.current(saved + liked) if pk in retracted]
    return without_twins_in(unpacked(told), found)


def notices(reader: Reader) -> list[FullPaper]:
    return papers.load(reader.scope, untold(reader, subscribers.peek(reader.user).retractions_read))


def mark(user: Any, paper_ids: Collection[int], *fields: str) -> None:
    with sole_writer("subscribers"):
        subscriber = subscribers.of(user)
        grown = {name: unpacked(getattr(subscriber, name)) | BitMap(paper_ids) for name in fields}
        subscribers.change(user, **{name: packed(ids) for name, ids in grown.items()})
