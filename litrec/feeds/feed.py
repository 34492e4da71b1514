"""One interest's papers: those new since the last visit, and the best older ones."""

from datetime import timedelta
from functools import cached_property, partial

from django.utils import timezone
from pyroaring import BitMap

from corpus import papers
from corpus.access import Scope
from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec.feeds import own_papers, searches, sentences, taste
from litrec.feeds.models import Interest, packed, unpacked
from litrec.feeds.reader import Reader
from litrec.feeds.reasons import Recommended, explained
from litrec.feeds.recommender import Pick, Recommender
from litrec.feeds.taste import Taste, Wanted
from search.asked import Asked
from search.filters import Filters
from search.similar.profiles import Profile, profiles_of

# A visit is over after so long without a page.
VISIT_GAP = timedelta(minutes=30)
# Enough to put a search's own results above papers that are only like them.
RESULT_BONUS = 0.25


def filters_of(interest: Interest, scope: Scope) -> Filters:
    """Where the chosen corpora have all been closed or deleted, that leaves nothing."""
    if interest.corpus_ids:
        scope = Scope(tuple(each for each in scope.corpora if each.pk in interest.corpus_ids))
    chosen = tuple(map(tuple, interest.choices))
    return Filters(scope, interest.year_from, interest.year_to, chosen)


def before_this_visit(interest: Interest) -> bytes:
    is_over = timezone.now() - interest.visited > VISIT_GAP
    return bytes(interest.known_now if is_over else interest.known)


def note_visit(reader: Reader, interest_id: int) -> None:
    arrived = reader.arrived
    with sole_writer("interests"):
        row = Interest.objects.filter(pk=interest_id)
        for interest in row:
            now = packed(unpacked(interest.known_now) | arrived)
            row.update(known=before_this_visit(interest), known_now=now, visited=timezone.now())


def prolong_visit(interest: Interest) -> None:
    going_on = Interest.objects.filter(pk=interest.pk, visited__gt=timezone.now() - VISIT_GAP)
    going_on.update(visited=timezone.now())


class Feed:
    def __init__(self, reader: Reader, interest: Interest) -> None:
        self.reader, self.interest, self.index = reader, interest, reader.index
        self.filters = filters_of(interest, reader.scope)
        self.profiles = profiles_of(self.index)
        # Why a part of the interest cannot be used just now.
        self.problems: list[str] = []

    def found(self, asked: Asked, with_first: bool = False) -> searches.Found:
        try:
            return searches.run(self.index, asked, with_first)
        except Refusal as refusal:
            self.problems.append(f"“{asked.text[:80]}” cannot be searched for just now. {refusal}")
            return searches.Found(BitMap(), BitMap(), [], "", [])

    @cached_property
    def results(self) -> searches.Found:
        interest = self.interest
        asked = searches.for_search(interest.search, interest.search_options, self.filters)
        return self.found(asked, with_first=not interest.is_alert)

    def concept(self, name: str) -> searches.Found:
        return self.found(searches.for_concept(name, Filters(self.reader.scope)))

    def rated(self) -> tuple[list[Profile], list[Profile]]:
        liked, disliked = self.reader.rated(self.interest)
        own = list(self.interest.own_papers.order_by("-pk").values_list("pk", "space"))
        # Those that have their vectors do, until the others have theirs.
        own = [each for each in own if each[1] == self.index.manifest.space] or own
        chosen = taste.spread([*liked, *own])
        examples = self.profiles.of_ids([each for each in chosen if isinstance(each, int)])
        examples += [
            self.profiles.remembered(
                (*each, self.index.manifest.space), partial(own_papers.profile, self.index, each[0])
            )
            for each in chosen
            if isinstance(each, tuple)
        ]
        return examples, self.profiles.of_ids(disliked[: taste.MOST_DISLIKED])

    def taste(self) -> Taste:
        interest, everything = self.interest, Filters(self.reader.scope)
        said = sentences.topics_in(interest.sentence)
        topics, sample_ids, wanted = [each.text for each in said], [], []
        for name in interest.concepts:
            found = self.concept(name)
            topics.append(found.topic or name)
            wanted.append(Wanted("concept", f"Mentions {topics[-1]}", found.papers))
        for name in interest.authors:
            found = self.found(searches.for_author(name, everything), with_first=True)
            sample_ids += found.first
            wanted.append(
                Wanted("author", f"By {name}", found.papers, lift=1.0, lead=f"Like {name}’s")
            )
        if interest.search:
            sample_ids += self.results.first
            wanted.append(
                Wanted(
                    "search",
                    "A result of your search",
                    self.results.papers,
                    bonus=RESULT_BONUS,
                    lead="Like your search’s result",
                )
            )
            if not self.results.first and self.results.topic:
                topics.append(self.results.topic)
        statements = [taste.statement(self.reader.shelves.space, each) for each in topics]
        liked, disliked = self.rated()
        samples = [each for each in self.profiles.of_ids(sample_ids) if each not in disliked]
        unwanted = taste.mentioning(self.index, said)
        return Taste(liked, disliked, statements, samples, wanted, unwanted).with_citations(
            self.index
        )

    @cached_property
    def recommender(self) -> Recommender:
        return Recommender(self.reader.shelves.space, self.taste(), self.filters)

    def picks(self, pool: BitMap, limit: int, besides: BitMap) -> list[Pick]:
        if not pool:
            return []
        return self.recommender.best(
            pool, limit, self.reader.seen | besides, self.reader.seen_lately
        )

    def among(self, pool: BitMap, limit: int, besides: BitMap) -> list[Recommended]:
        if not self.interest.is_alert:
            picks = self.picks(pool, limit, besides)
            return explained(self.recommender, picks) if picks else []
        ids = self.index.table.newest((self.results.papers & pool) - self.reader.seen, limit)
        return [Recommended(paper, 1.0) for paper in papers.load(self.filters.scope, ids)]

    def new(self, limit: int) -> list[Recommended]:
        known = unpacked(before_this_visit(self.interest))
        return self.among(self.reader.visible - known, limit, besides=known)

    def older(self, limit: int) -> list[Recommended]:
        known = unpacked(before_this_visit(self.interest))
        return self.among(self.reader.visible & known, limit, besides=BitMap())
