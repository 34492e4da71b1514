"""Recommendations from papers and a sentence, with nothing saved."""

from collections.abc import Iterable
from typing import Any

from pyroaring import BitMap

from corpus.access import Scope
from corpus.errors import Refusal
from corpus.progress import progress
from litrec.feeds import sentences, taste
from litrec.feeds.reasons import Recommended, explained
from litrec.feeds.recommender import Recommender
from search.filters import Filters
from search.index import Snapshot
from search.similar.comparison import Space
from search.similar.finder import named
from search.similar.profiles import profiles_of

MOST_RESULTS = 500
NOTHING = "No paper of the library is close enough to recommend."


def recommend(
    index: Snapshot,
    everything: Scope,
    like: Iterable[str],
    dislike: Iterable[str],
    sentence: str,
    filters: Filters,
    limit: int,
) -> list[Recommended]:
    liked, disliked = (
        {paper.id: paper for paper in named(everything, typed).values()}
        for typed in (like, dislike)
    )
    if not (liked or sentence.strip()):
        raise Refusal("Give at least one paper that you like, or a sentence.")
    if both := liked.keys() & disliked.keys():
        raise Refusal(f"“{liked[both.pop()].citation.title[:80]}” is both liked and disliked.")
    if limit > MOST_RESULTS:
        raise Refusal(f"The limit can be at most {MOST_RESULTS}.")
    space, profiles, topics = Space(index), profiles_of(index), sentences.topics_in(sentence)
    wishes = taste.Taste(
        [profiles.of(liked[pk]) for pk in taste.spread(list(liked))],
        [profiles.of(disliked[pk]) for pk in list(disliked)[: taste.MOST_DISLIKED]],
        [taste.statement(space, each.text) for each in topics],
        unwanted=taste.mentioning(index, topics),
    )
    recommender = Recommender(space, wishes.with_citations(index), filters)
    picks = recommender.best(recommender.allowed, limit, BitMap([*liked, *disliked]))
    return explained(recommender, picks)


def as_json(found: list[Recommended], filters: Filters) -> dict[str, Any]:
    notes = progress(filters.scope).notes + ([] if found else [NOTHING])
    return {"results": [each.as_json() for each in found], "notes": notes}
