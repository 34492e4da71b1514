"""The digest's settings, unsubscribing, and the Atom feeds."""

from itertools import islice
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import feedgenerator, timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from corpus.guards import for_members
from corpus.typed import UNPRINTABLE
from litrec.feeds import arrivals, subscribers
from litrec.feeds.models import Interest, Subscriber
from litrec.feeds.reader import Reader
from litrec.people import links

ATOM_ENTRIES = 200


@for_members
def digest(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    if request.method != "POST":
        context = {"subscriber": subscribers.peek(user), "choices": Subscriber.Every.choices}
        context["is_reachable"] = user.email and user.email_confirmed
        return render(request, "feeds/digest.html", context)
    subscribers.change(user, site_url=links.site_url(request))
    if "now" in request.POST:
        subscribers.change(user, next_due=timezone.now())
        messages.success(request, "If anything is new, a digest is sent within a minute.")
    elif (every := request.POST.get("every", "")) in map(str, Subscriber.Every.values):
        subscribers.choose(user, int(every))
        messages.success(request, "This is saved.")
    return redirect("digest")


# The secret in the address stands in for a token, as RFC 8058 asks.
@csrf_exempt
@never_cache
def unsubscribe(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST does it, since mail filters open every link."""
    subscriber = get_object_or_404(Subscriber, secret=secret)
    if request.method == "POST":
        subscribers.choose(subscriber.user, Subscriber.Every.NEVER)
    is_off = request.method == "POST" or subscriber.every_days == Subscriber.Every.NEVER
    return render(request, "feeds/unsubscribe.html", {"is_off": is_off})


@never_cache
def atom(request: HttpRequest, secret: str) -> HttpResponse:
    interest = get_object_or_404(Interest, atom_secret=secret, user__is_active=True)
    reader, site = Reader.now(interest.user), links.site_url(request)
    arrivals.collect(reader, interest)
    latest = interest.arrivals.order_by("-pk")[:ATOM_ENTRIES]
    items = list(islice(arrivals.items_of(latest), ATOM_ENTRIES))

    def uri(*parts: object) -> str:
        """It outlasts a change of the site's address."""
        return uuid5(NAMESPACE_URL, repr((interest.created.timestamp(), interest.pk, *parts))).urn

    def clean(text: str) -> str:
        return UNPRINTABLE.sub(" ", text)

    title, address = clean(f"litrec: {interest}"), site + interest.get_absolute_url()
    feed = feedgenerator.Atom1Feed(
        title, address, "", author_name="litrec", feed_url=site + request.path, feed_guid=uri()
    )
    for row in arrivals.shown(reader, interest, items):
        feed.add_item(
            clean(row.title),
            site + row.paper.url,
            clean(render_to_string("feeds/atom_entry.html", {"row": row})),
            unique_id=uri(row.item.paper),
            updateddate=row.item.at,
        )
    response = HttpResponse(content_type=feed.content_type, headers={"X-Robots-Tag": "noindex"})
    feed.write(response, "utf-8")
    return response
