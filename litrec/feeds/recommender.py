"""Ranking papers for a taste. The page, the digest, the API and the command all use this."""

from collections.abc import Collection, Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from pyroaring import BitMap

from corpus.access import Scope
from corpus.twins import twins_of
from litrec.feeds.taste import Taste
from litrec.feeds.themes import in_turns, themes_in
from search.filters import Filters
from search.index import Snapshot
from search.plain import helpers
from search.similar.comparison import Comparison, Some, Space
from search.similar.nomination import Nominator
from search.similar.profiles import Profile, Weights, profiles_of

# For each index and all themes together, papers nominated for each that is asked for.
DEPTH_A_PAPER = 3
LEAST_DEPTH, LEAST_THEME_DEPTH = 50, 12
MEANING_WEIGHT = 0.4
STATEMENT_MEANING = 0.7
# A sentence counts as so many liked papers.
STATEMENT_WEIGHT = 2.0
FEEDBACK_PAPERS, FEEDBACK_WEIGHT = 10, 0.6
# A paper loses gently for its likeness to the disliked ones, and steeply once it is nearer to one
# of them than to any example, by the margin.
DISLIKE_WEIGHT, DISLIKE_MARGIN, STEEP_WEIGHT = 0.08, 0.15, 1.5
# A paper is filler unless it has this affinity to one example, and this share of the closeness
# that the library's tenth nearest has to the theme. The second bar is the one that counts in a
# library on one subject, where all papers are alike.
LEAST_AFFINITY = 0.45
SHARE_OF_NEAREST, NEAREST = 0.72, 10
# A paper that has a sentence's several words but is far from it in meaning has them in passing.
LONG_STATEMENT, LEAST_MEANT, IN_PASSING = 3, 0.5, 0.4
SAME_WORDS = 0.8


class Pick(NamedTuple):
    paper: Profile
    score: float
    # The examples that it is close to, the closest first.
    closest: list[Profile]


@dataclass
class Theme:
    places: list[int]
    size: float
    nominator: Nominator
    # That of the library's tenth nearest paper.
    closeness: Future[float]


def retracted_in(index: Snapshot, scope: Scope) -> BitMap:
    return index.words.passing(Filters(scope, chosen=(("retracted", "yes"),)))


def theme_key(scope: Scope, nominator: Nominator) -> Hashable:
    centre = nominator.centre
    return nominator.index.manifest, scope, centre is not None and centre.tobytes()


# A click changes one theme, and the others need not search the whole library again.
@cached(LRUCache(1000), theme_key, Lock())
def closeness_in(scope: Scope, nominator: Nominator) -> float:
    """Before any filter, which would lower the bar to whatever it leaves."""
    return nominator.closeness_of_nth(nominator.index.words.passing(Filters(scope)), NEAREST)


class Recommender:
    def __init__(self, space: Space, taste: Taste, filters: Filters) -> None:
        self.space, self.index, self.taste, self.filters = space, space.index, taste, filters
        self.profiles, self.examples = profiles_of(self.index), taste.examples
        self.is_statement = np.arange(len(self.examples)) < len(taste.statements)
        self.weights = np.where(self.is_statement, STATEMENT_WEIGHT, 1.0)
        ruled_out = retracted_in(self.index, filters.scope) | taste.unwanted
        self.allowed = self.index.words.passing(filters) - ruled_out

    def affinities(self, compared: Comparison, some: Some) -> tuple[Weights, Weights]:
        """To each example: how far a paper is on its subject, and how far of its kind."""
        statements = self.taste.statements
        papers = self.examples[len(statements) :]
        covered = compared.covered(statements, some).T
        meant = compared.meaning(some, statements, 0.75 * covered**2)
        stated = STATEMENT_MEANING * meant + (1 - STATEMENT_MEANING) * covered
        is_long = np.array([len(each.words.keys) >= LONG_STATEMENT for each in statements], bool)
        on_subject = np.where(is_long & (meant < LEAST_MEANT), stated.clip(max=IN_PASSING), stated)
        likeness, meant = compared.likeness_and_meaning(some, papers)
        kin = kinship(compared, some, papers, meant)
        return np.hstack([on_subject, likeness]), np.hstack([stated, kin])

    @cached_property
    def themes(self) -> list[Theme]:
        if not self.examples:
            return []
        affinity, _ = self.affinities(Comparison(self.space, self.examples), self.examples)
        # A sentence is judged by how much of it a paper covers, and not the other way round.
        count = len(self.taste.statements)
        affinity[:count, count:] = affinity[count:, :count].T
        return list(map(self.theme_of, themes_in(affinity, leading=count + 1)))

    def theme_of(self, places: list[int]) -> Theme:
        nominator = Nominator(self.space, [self.examples[place] for place in places])
        closeness = helpers.submit(closeness_in, self.filters.scope, nominator)
        return Theme(places, self.weights[places].sum(), nominator, closeness)

    def nominated(self, pool: BitMap, limit: int) -> set[int]:
        depth, whole = max(LEAST_DEPTH, DEPTH_A_PAPER * limit), sum(t.size for t in self.themes)

        def nominees(theme: Theme) -> set[int]:
            share = max(LEAST_THEME_DEPTH, round(depth * theme.size / whole))
            return theme.nominator.among(pool, share)

        found = set[int]().union(*helpers.map(nominees, self.themes))
        for wanted in self.taste.wanted:
            if named := wanted.papers & pool:
                found.update(self.index.table.newest(named, limit))
        return found

    def best(
        self, pool: BitMap, limit: int, known: BitMap, lately: Collection[int] = ()
    ) -> list[Pick]:
        """Less the `known` papers, and the near-duplicates of those seen `lately`."""
        rated = [*self.taste.liked, *self.taste.disliked]
        known = known | BitMap(each.id for each in rated)
        if not (pool := (pool & self.allowed) - known) or not self.themes:
            return []
        candidates = self.profiles.of_ids(sorted(self.nominated(pool, limit)))
        if not candidates:
            return []
        read = [*rated, *self.profiles.of_ids(lately)]
        compared = Comparison(self.space, [*candidates, *self.examples, *read])
        picks = distinct(compared, self.ranked(compared, candidates)[: 3 * limit + 10], read)
        twins = twins_of([each.paper.id for each in picks[: 2 * limit]])
        fresh = (p for p in picks[: 2 * limit] if not known.intersect(BitMap(twins[p.paper.id])))
        return list(islice(fresh, limit))

    def ranked(self, compared: Comparison, candidates: Some) -> list[Pick]:
        affinity, kin = self.affinities(compared, candidates)
        lift, bonus = np.zeros(len(candidates)), np.zeros(len(candidates))
        for wanted in self.taste.wanted:
            is_wanted = np.array([each.id in wanted.papers for each in candidates])
            lift = np.maximum(lift, wanted.lift * is_wanted)
            bonus += wanted.bonus * is_wanted
        passes = np.stack(
            [passing(t, compared, candidates, affinity, lift) for t in self.themes], 1
        )
        # The geometric mean, so that what is like all of a theme beats what is very like one.
        logs = np.log(kin + 0.01)
        fit = np.stack(
            [np.exp(np.average(logs[:, t.places], 1, self.weights[t.places])) for t in self.themes],
            1,
        )
        homes = np.where(passes.any(axis=1), (fit * passes).argmax(axis=1), -1)
        against = self.against(compared, candidates, kin)
        lists = []
        for number, theme in enumerate(self.themes):
            rows = np.flatnonzero(homes == number)
            members = [candidates[row] for row in rows.tolist()]
            scores = with_feedback(
                compared, members, fit[rows, number] + bonus[rows] - against[rows]
            )
            picks = [
                Pick(member, round(float(score), 6), self.closest(theme, affinity[row]))
                for member, score, row in zip(members, scores, rows, strict=True)
            ]
            lists.append(sorted(picks, key=lambda pick: (-pick.score, pick.paper.id)))
        return list(in_turns(lists, [theme.size for theme in self.themes]))

    def closest(self, theme: Theme, affinity: Weights) -> list[Profile]:
        order = sorted(theme.places, key=affinity.__getitem__, reverse=True)[:3]
        least = min(LEAST_AFFINITY, affinity[order[0]])
        return [self.examples[place] for place in order if affinity[place] >= least]

    def against(self, compared: Comparison, some: Some, kin: Weights) -> Weights:
        """Disliked papers are mostly on the right subject, so moving far from them misleads."""
        if not (disliked := self.taste.disliked):
            return np.zeros(len(some))
        meant = compared.likeness_and_meaning(some, disliked)[1]
        shunned = kinship(compared, some, disliked, meant)
        excess = shunned.max(axis=1) - kin.max(axis=1) - DISLIKE_MARGIN
        return DISLIKE_WEIGHT * shunned.mean(axis=1) + STEEP_WEIGHT * excess.clip(0)


def passing(
    theme: Theme, compared: Comparison, some: Some, affinity: Weights, lift: Weights
) -> NDArray[np.bool_]:
    """Which of the papers are no filler."""
    passes = affinity[:, theme.places].max(axis=1) + lift >= LEAST_AFFINITY
    if (centre := theme.nominator.centre) is None:
        return passes
    rows = compared.at(some)
    closeness = compared.space.scaled(np.einsum("ik,k->i", compared.vectors[rows], centre))
    is_close = closeness + lift >= SHARE_OF_NEAREST * theme.closeness.result()
    return passes & (is_close | (compared.trust[rows] == 0))


def kinship(compared: Comparison, some: Some, others: Some, meant: Weights) -> Weights:
    return (compared.even_words(some, others) + MEANING_WEIGHT * meant) / (1 + MEANING_WEIGHT)


def with_feedback(compared: Comparison, some: Some, scores: Weights) -> Weights:
    """What resembles the best few is likely wanted too."""
    if len(some) <= FEEDBACK_PAPERS:
        return scores
    places = np.argsort(-scores, kind="stable")[:FEEDBACK_PAPERS]
    best = [some[place] for place in places]
    kin = kinship(compared, some, best, compared.likeness_and_meaning(some, best)[1])
    # A paper's likeness to itself is no evidence.
    is_other = np.arange(len(some))[:, None] != places
    return (scores + FEEDBACK_WEIGHT * kin.mean(axis=1, where=is_other)) / (1 + FEEDBACK_WEIGHT)


def distinct(compared: Comparison, picks: list[Pick], read: Some) -> list[Pick]:
    """Of papers with nearly the same words only the first, and none that repeats a read one."""
    papers = [each.paper for each in picks]
    repeats = compared.words(papers, [*papers, *read]) >= SAME_WORDS
    standing = np.arange(len(papers) + len(read)) >= len(papers)
    for place, row in enumerate(repeats):
        standing[place] = not (row & standing).any()
    return [pick for pick, stands in zip(picks, standing, strict=False) if stands]
