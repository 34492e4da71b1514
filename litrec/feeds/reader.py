"""The library as one person has it: what they may see, and what they have seen."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from pyroaring import BitMap

from corpus import progress
from corpus.access import visible_to
from corpus.models import Paper
from corpus.twins import as_seen_in
from litrec.feeds.models import Entry, Interest, OwnPaper, Rating, Seen
from search.filters import Filters
from search.index import Snapshot, current
from search.similar.comparison import Space

LATELY = 20


def paper_ids(rows: QuerySet[Any]) -> list[int]:
    """The latest first."""
    return list(rows.order_by("-pk").values_list("paper_id", flat=True))


class Shelves:
    """One state of the library, for any number of readers."""

    def __init__(self, index: Snapshot) -> None:
        self.index = index

    @cached_property
    def space(self) -> Space:
        return Space(self.index)

    @cached_property
    def finished(self) -> BitMap:
        """The papers that have been through every stage, and so can be judged for good."""
        waiting = Paper.objects.filter(is_deleted=False, annotated_with=0)
        encoded = self.index.vectors.encoded if self.index.vectors else BitMap()
        return encoded - BitMap(waiting.values_list("pk", flat=True))


class Reader:
    def __init__(self, user: Any, shelves: Shelves) -> None:
        self.user, self.shelves, self.index = user, shelves, shelves.index
        self.scope = visible_to(user)
        self.visible = self.index.words.passing(Filters(self.scope))

    @classmethod
    def now(cls, user: Any) -> Reader:
        return cls(user, Shelves(current()))

    @property
    def arrived(self) -> BitMap:
        """A paper stays new until its stages are done, unless one of them is on hold."""
        is_on_hold = progress.problems(with_causes=False)
        return self.visible if is_on_hold else self.visible & self.shelves.finished

    def standing_for(self, stored_ids: Collection[int]) -> dict[int, int]:
        """The papers that these ids now stand for, of those that may be seen."""
        moved = as_seen_in(self.scope, [pk for pk in stored_ids if pk not in self.visible])
        return {pk: moved.get(pk, pk) for pk in stored_ids if pk in moved or pk in self.visible}

    def current(self, stored_ids: Collection[int]) -> list[int]:
        return list(dict.fromkeys(self.standing_for(stored_ids).values()))

    def rated(self, interest: Interest) -> tuple[list[int], list[int]]:
        """The liked papers and the disliked, the latest first."""
        ratings = interest.ratings.order_by("-pk").values_list("paper_id", "is_liked")
        liked = self.current([pk for pk, is_liked in ratings if is_liked])
        return liked, self.current([pk for pk, is_liked in ratings if not is_liked])

    @cached_property
    def histories(self) -> list[list[int]]:
        tables = Seen.objects.filter(user=self.user), Entry.objects.filter(added_by=self.user)
        return list(map(paper_ids, tables))

    @cached_property
    def uploaded(self) -> list[int]:
        """Papers that they gave while the library lacked them, and that it now holds."""
        own = OwnPaper.objects.filter(interest__user=self.user)
        if not own.exists():
            return []
        same = Q(pmid__in=own.values("pmid")) | Q(title_key__in=own.values("title_key"))
        return list(Paper.objects.filter(same).values_list("pk", flat=True))

    @cached_property
    def seen(self) -> BitMap:
        """Opened, hidden, saved, rated for any interest, or in a library that they uploaded."""
        seen = BitMap(paper_ids(Rating.objects.filter(interest__user=self.user)))
        seen.update(*self.histories, self.uploaded)
        return seen

    @property
    def seen_lately(self) -> list[int]:
        return [pk for history in self.histories for pk in history[:LATELY] if pk in self.visible]
