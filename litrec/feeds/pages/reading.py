"""The home page and each interest's feed."""

import re
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from corpus.access import Scope, visible_to
from corpus.guards import for_members
from corpus.progress import paper_count, progress
from corpus.typed import number_in
from ingest import follows
from litrec.feeds import (
    arrivals,
    following,
    interests,
    reactions,
    retractions,
    searches,
    sentences,
    subscribers,
)
from litrec.feeds.feed import VISIT_GAP, Feed, note_visit
from litrec.feeds.models import Interest
from litrec.feeds.reader import Reader
from litrec.feeds.reasons import Recommended
from litrec.people import links
from search import facets, query, spelling
from search import views as search
from search.filters import Filters
from search.forms import PAGE_SIZE, page_numbers, read_form
from search.listing import listing
from search.query_views import search_url

# New and older papers for each interest on the home page, and on its own.
BRIEF, FULL, MOST_SHOWN = 4, 10, 50
AT_ONCE, MOST_COUNTED = 3, 30
MOST_SOURCES = 8


def rows_of(found: list[Recommended]) -> list[dict[str, Any]]:
    rows = listing([hit.paper for hit in found])["rows"]
    return [row | {"reasons": hit.reasons} for row, hit in zip(rows, found, strict=True)]


def sources_of(feed: Feed) -> list[dict[str, Any]]:
    latest = sorted(feed.filters.scope.corpora, key=lambda each: each.updated, reverse=True)
    kept_current = follows.active().filter(~Q(query="") | Q(is_bulk=True))
    followed = set(kept_current.values_list("corpus", flat=True))
    return [
        {"corpus": each, "papers": paper_count(Scope((each,))), "is_followed": each.pk in followed}
        for each in latest[:MOST_SOURCES]
    ]


def section_of(reader: Reader, interest: Interest, shown: int) -> dict[str, Any]:
    """One more paper is asked for than is shown, to know whether there are more."""
    feed = Feed(reader, interest)
    new = feed.new(shown + 1)
    older = [] if interest.is_alert else feed.older(shown + 1)
    section = {
        "interest": interest,
        "feed": feed,
        "where": f"interest={interest.pk}&show={shown}",
        "is_brief": shown == BRIEF,
        "new": rows_of(new[:shown]),
        "older": rows_of(older[:shown]),
        "more": min(2 * shown, MOST_SHOWN)
        if shown < min(MOST_SHOWN, max(len(new), len(older)))
        else 0,
        "ids": ",".join(str(hit.paper.id) for hit in new[:shown] + older[:shown]),
        "search_url": search_address(feed),
        "is_first_visit": timezone.now() - interest.created < VISIT_GAP,
    }
    is_short = not feed.results.papers if interest.is_alert else len(new + older) < BRIEF
    if is_short:
        section |= {"sources": sources_of(feed), "is_short": True}
        section |= misspelt(feed)
        section["may_follow"] = following.may_follow(reader.user)
    return section


def misspelt(feed: Feed) -> dict[str, Any]:
    everything, typed = Filters(feed.reader.scope), feed.interest.sentence
    topics = query.parse(" ".join(each.text for each in sentences.topics_in(typed)))
    absent = spelling.absent_words(feed.index, topics, everything)
    return {"absent": absent, "meant": spelling.respelled(feed.index, typed, absent, everything)}


def search_address(feed: Feed) -> str:
    interest = feed.interest
    corpora = [each.name for each in feed.filters.scope.corpora if interest.corpus_ids]
    asked = searches.for_search(interest.search, interest.search_options, feed.filters)
    return search_url(q=interest.search, **asked.options(corpora))


def notices_for(reader: Reader) -> dict[str, Any]:
    return {"retracted": retractions.notices(reader), "notes": progress(reader.scope).notes}


def home(request: HttpRequest) -> HttpResponseBase:
    """With any parameter, or for a stranger, this address is the search."""
    user: Any = request.user
    own = list(user.interests.all()) if user.is_authenticated else []
    if request.GET or not user.is_authenticated or not (own or paper_count(visible_to(user))):
        return search.search(request)
    reader = Reader.now(user)
    context = notices_for(reader) | {
        "sections": [section_of(reader, each, BRIEF) for each in own[:AT_ONCE]],
        "counted": [(each, 0) for each in own],
        "later": own[AT_ONCE:],
        "brief": BRIEF,
        "library_size": len(reader.visible),
        "subscriber": subscribers.peek(user),
    }
    response = render(request, "feeds/home.html", context)
    add_never_cache_headers(response)
    return response


@never_cache
@for_members
def news(request: HttpRequest) -> HttpResponse:
    """The home page's list of interests, with how much is new in each. Those with news lead."""
    reader = Reader.now(request.user)
    own = list(reader.user.interests.all())
    counts = {each: len(Feed(reader, each).new(FULL + 1)) for each in own[:MOST_COUNTED]}
    counted = sorted(((each, counts.get(each, 0)) for each in own), key=lambda pair: not pair[1])
    return render(request, "feeds/news.html", {"counted": counted, "most": FULL})


def shown_in(given: Any) -> int:
    return number_in(given, "show", MOST_SHOWN) or FULL


@never_cache
@for_members
def interest(request: HttpRequest, id: int) -> HttpResponse:
    reader, own = Reader.now(request.user), interests.owned(request.user, id)
    section = section_of(reader, own, shown_in(request.GET))
    if "HX-Request" in request.headers:
        return render(request, "feeds/section.html", {"section": section})
    feed = section["feed"]
    context = notices_for(reader) | {
        "interest": own,
        "section": section,
        "sources": sources_of(feed),
        "filters": facets.described(feed.filters),
        "liked": own.ratings.filter(is_liked=True).count() + own.own_papers.count(),
        "concepts": [feed.concept(name).topic or name for name in own.concepts],
        "unwanted": [text for each in sentences.topics_in(own.sentence) for text in each.unwanted],
        "unread": own.own_papers.exclude(space=reader.index.manifest.space).count()
        if reader.index.vectors
        else 0,
        "may_follow": following.may_follow(request.user),
        "query": own.follow.query if own.follow else following.suggested_query(feed),
        "site": links.site_url(request),
    }
    return render(request, "feeds/interest.html", context)


@require_POST
@for_members
def visited(request: HttpRequest, id: int) -> HttpResponse:
    """Sent once a feed is shown, so that no page waits for its turn to write."""
    note_visit(Reader.now(request.user), interests.owned(request.user, id).pk)
    subscribers.change(request.user, site_url=links.site_url(request))
    return HttpResponse(status=204)


@require_POST
@for_members
def pass_over(request: HttpRequest, id: int) -> HttpResponse:
    reader, own = Reader.now(request.user), interests.owned(request.user, id)
    typed = re.findall("[0-9]{1,9}", request.GET.get("ids", ""))[: 2 * MOST_SHOWN]
    ids, is_undo = list(map(int, typed)), "undo" in request.POST
    if is_undo:
        reader.user.seen.filter(paper__in=ids, is_hidden=False).delete()
    else:
        reactions.mark_seen(reader, ids)
    if "HX-Request" not in request.headers:
        return redirect(own)
    section = section_of(reader, own, shown_in(request.GET))
    return render(
        request, "feeds/section.html", {"section": section, "passed": [] if is_undo else typed}
    )


@for_members
def arrived(request: HttpRequest, id: int) -> HttpResponse:
    reader, own = Reader.now(request.user), interests.owned(request.user, id)
    page = read_form(request.GET, reader.scope)[1]["page"] or 1
    items = list(arrivals.items_of(own.arrivals.order_by("-pk")))
    listed = arrivals.shown(reader, own, items[(page - 1) * PAGE_SIZE :][:PAGE_SIZE])
    context = {"interest": own, "total": len(items), **page_numbers(page, len(items))}
    return render(request, "feeds/arrived.html", context | listing([each.paper for each in listed]))
