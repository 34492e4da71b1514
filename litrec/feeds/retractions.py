"""Notices of saved and liked papers that have since been retracted."""

from corpus import papers
from corpus.papers import FullPaper
from litrec.feeds import subscribers
from litrec.feeds.arrivals import without_twins_in
from litrec.feeds.models import Entry, Rating, ReadingList, unpacked
from litrec.feeds.reader import Reader, paper_ids
from litrec.feeds.recommender import retracted_in

READ, MAILED = "retractions_read", "retractions_mailed"


def untold(reader: Reader, told: bytes | memoryview) -> list[int]:
    if not (retracted := retracted_in(reader.index, reader.scope) - unpacked(told)):
        return []
    saved = paper_ids(Entry.objects.filter(reading_list__in=ReadingList.seen_by(reader.user)))
    liked = paper_ids(Rating.objects.filter(interest__user=reader.user, is_liked=True))
    found = [pk for pk in reader.current(saved + liked + reader.uploaded) if pk in retracted]
    return without_twins_in(unpacked(told), found)


def notices(reader: Reader) -> list[FullPaper]:
    return papers.load(reader.scope, untold(reader, subscribers.peek(reader.user).retractions_read))
