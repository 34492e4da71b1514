"""What a person does with one paper: like, dislike, save, hide or open it, and undo that."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from django.db.models import QuerySet

from corpus.errors import Refusal
from corpus.locks import sole_writer
from corpus.papers import FullPaper
from corpus.twins import twins_of
from litrec.feeds import interests, lists, retractions, subscribers
from litrec.feeds.feed import Feed
from litrec.feeds.models import Interest, Rating, ReadingList, Seen
from litrec.feeds.own_papers import Likes
from litrec.feeds.reader import Reader
from litrec.feeds.recommender import LEAST_AFFINITY
from search.filters import Filters
from search.similar.comparison import Comparison

Action = Literal["like", "dislike", "unrate", "save", "unsave", "hide", "unhide", "open"]
ACTIONS = get_args(Action)
MOST_WEIGHED = 20


class Done(NamedTuple):
    action: Action
    paper: FullPaper
    interest: Interest | None = None
    reading_list: ReadingList | None = None


def fitting_interest(reader: Reader, paper: FullPaper) -> Interest | None:
    """The one that the paper is closest to, if any is close."""
    own, affinities = (
        list(reader.user.interests.filter(is_alert=False).reverse()[:MOST_WEIGHED]),
        [],
    )
    for interest in own:
        recommender = Feed(reader, interest).recommender
        given = [recommender.profiles.of(paper)]
        compared = Comparison(recommender.space, [*given, *recommender.examples])
        affinities.append(recommender.affinities(compared, given)[0].max(initial=0))
    return own[np.argmax(affinities)] if max(affinities, default=0) >= LEAST_AFFINITY else None


def ratings_of(interest: Interest, paper: FullPaper) -> QuerySet[Rating]:
    return interest.ratings.filter(paper__in=twins_of([paper.id])[paper.id])


def rate(reader: Reader, paper: FullPaper, interest: Interest | None, is_liked: bool) -> Interest:
    """Without an interest, a like starts one."""
    if interest is None and is_liked:
        return interests.save(reader, interests.Wishes(Filters(reader.scope)), Likes([paper.id]))[0]
    if interest is None or interest.is_alert:
        raise Refusal("Name the interest that this is for. An alert takes no likes or dislikes.")
    with sole_writer("interests"):
        ratings_of(interest, paper).delete()
        interest.ratings.create(paper_id=paper.id, is_liked=is_liked)
    return interest


def unrate(paper: FullPaper, interest: Interest | None) -> None:
    """An interest that was nothing but this like goes with it."""
    if interest is None:
        raise Refusal("Name the interest that this is for.")
    ratings_of(interest, paper).delete()
    if interest.is_blank and not (interest.atom_secret or interest.follow_id):
        interests.delete(interest)


def mark_seen(reader: Reader, paper_ids: list[int]) -> None:
    rows = [Seen(user=reader.user, paper_id=pk) for pk in paper_ids if pk in reader.visible]
    Seen.objects.bulk_create(rows, ignore_conflicts=True)


def react(
    reader: Reader,
    paper: FullPaper,
    action: Action,
    interest: Interest | None = None,
    reading_list: ReadingList | None = None,
) -> Done:
    """Doing the same twice changes nothing more."""
    user = reader.user
    if action in ("like", "dislike"):
        interest = rate(reader, paper, interest, action == "like")
    elif action == "unrate":
        unrate(paper, interest)
    elif action == "save":
        reading_list = reading_list or lists.default_for(user)
        lists.add(user, reading_list, [paper.id])
    elif action == "unsave":
        if reading_list is None:
            raise Refusal("Name the list that this is for.")
        lists.remove(user, reading_list, paper.id, with_notes=False)
    elif action == "hide":
        Seen.objects.update_or_create(user=user, paper_id=paper.id, defaults={"is_hidden": True})
    elif action == "unhide":
        user.seen.filter(paper__in=twins_of([paper.id])[paper.id]).delete()
    else:
        mark_seen(reader, [paper.id])
    if action in ("like", "save") and paper.citation.retracted:
        subscribers.add_papers(user, [paper.id], retractions.READ, retractions.MAILED)
    return Done(action, paper, interest, reading_list)
