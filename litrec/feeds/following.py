"""Following an interest's topic in PubMed, for whoever the admin allows."""

from collections import Counter
from typing import Any

from biotext.words import word_stems
from corpus import queues
from corpus.access import is_curator, visible_to
from corpus.curator import holder_of
from corpus.errors import Refusal
from corpus.locks import sole_writer
from ingest import submit, tasks
from ingest.models import Follow
from ingest.pubmed import eutils
from litrec.feeds import searches, sentences
from litrec.feeds.feed import Feed
from litrec.feeds.models import FollowRule, Interest
from litrec.models import User
from litrec.people import throttle

CORPUS = "Followed topics"
FIRST_FETCH = 500
# In a quarter of an hour.
MOST_TRIES = 20
# For those who are no curators.
MOST_FOLLOWS, MOST_IN_PUBMED = 10, 200_000


def may_follow(user: Any) -> bool:
    rules = FollowRule.objects.filter(everyone=True) | FollowRule.objects.filter(groups__user=user)
    return is_curator(user) or rules.exists()


def suggested_query(feed: Feed) -> str:
    interest = feed.interest
    parts = [f"{searches.bare(name)}[au]" for name in interest.authors]
    parts += [" ".join(interest.search.split())] if interest.search else []
    if not interest.is_alert:
        wishes = feed.recommender.taste
        parts += [each.text.strip() for each in wishes.statements]
        words = Counter(
            word.lower() for each in wishes.liked for word in sentences.telling_words(each.title)
        )
        idf = feed.profiles.idf
        ranked = sorted(words, key=lambda word: -words[word] * sum(map(idf, word_stems(word))))
        parts += [" ".join(ranked[:3])] if ranked and not parts else []
    parts = list(dict.fromkeys(parts))
    return " OR ".join(f"({each})" for each in parts) if parts[1:] else "".join(parts)


def start(interest: Interest, typed: str) -> int:
    """Returns how many papers PubMed has. No record of the follow names who asked for it."""
    user, query = interest.user, submit.clean_query(typed)
    if not may_follow(user):
        raise Refusal("Only those whom an admin has allowed may follow PubMed.")
    others = user.interests.exclude(follow=None).exclude(pk=interest.pk)
    if not is_curator(user) and others.count() >= MOST_FOLLOWS:
        raise Refusal(f"You follow {MOST_FOLLOWS} topics already. Stop one first.")
    if (existing := holder_of(CORPUS)) and existing not in visible_to(user).corpora:
        raise Refusal("The corpus for followed topics is closed or archived. Ask an admin.")
    throttle.count({f"follow {user.pk}": MOST_TRIES})
    if not (total := eutils.count(query).total):
        raise Refusal("PubMed finds nothing for that query. Try fewer words.")
    if total > MOST_IN_PUBMED and not is_curator(user):
        raise Refusal(
            f"PubMed has {total:,} papers on that. Narrow it to {MOST_IN_PUBMED:,} or fewer."
        )
    corpus = submit.corpus_named(CORPUS)
    with sole_writer("follows"):
        stop(interest)
        interest.follow = corpus.follows.filter(query=query).first()
        if not interest.follow:
            interest.follow = submit.submit_topic(query, FIRST_FETCH, corpus, None, 1).follow
            corpus.follows.filter(query=query).update(is_for_interests=True)
        if interest.corpus_ids:
            interest.corpus_ids = sorted({*interest.corpus_ids, corpus.pk})
        interest.save(update_fields=["follow", "corpus_ids"])
    queues.wake(tasks.store)
    return total


def stop(interest: Interest) -> None:
    """The papers stay. The follow goes on while another interest has it."""
    with sole_writer("follows"):
        Interest.objects.filter(pk=interest.pk).update(follow=None)
        Follow.objects.filter(
            pk=interest.follow_id or 0, is_for_interests=True, interests=None
        ).delete()
    interest.follow = None


def stop_those_not_allowed() -> None:
    """After a change of the rule, of a group or of a role, and when an account is deactivated."""
    for user in User.objects.filter(interests__follow__isnull=False).distinct():
        if not (user.is_active and may_follow(user)):
            for interest in user.interests.exclude(follow=None):
                stop(interest)
