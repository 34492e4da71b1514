"""The buttons beside a paper."""

from functools import cached_property
from typing import Any, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from corpus import papers
from corpus.errors import Refusal
from corpus.guards import for_members
from corpus.typed import number_in
from litrec.feeds import interests, lists, reactions, retractions, subscribers
from litrec.feeds.feed import prolong_visit
from litrec.feeds.models import Entry, Interest, Rating, ReadingList
from litrec.feeds.pages.reading import section_of, shown_in
from litrec.feeds.reactions import Action, Done
from litrec.feeds.reader import Reader

UNDO = {"like": "unrate", "dislike": "unrate", "save": "unsave", "hide": "unhide"}


class Marked:
    """Where one person has liked and saved papers, read once for a whole page."""

    def __init__(self, user: Any) -> None:
        self.user = user

    @cached_property
    def interests(self) -> dict[int, Interest]:
        return self.user.interests.only("name", "user", "is_alert").in_bulk()

    @cached_property
    def lists(self) -> dict[int, ReadingList]:
        return {each.pk: each for each in ReadingList.seen_by(self.user).order_by("name")}

    @cached_property
    def liked(self) -> dict[int, Interest]:
        likes = Rating.objects.filter(interest__in=self.interests, is_liked=True).order_by("pk")
        return {pk: self.interests[where] for pk, where in likes.values_list("paper", "interest")}

    @cached_property
    def saved(self) -> dict[int, ReadingList]:
        entries = Entry.objects.filter(reading_list__in=self.lists, added_by=self.user)
        listed = entries.order_by("pk").values_list("paper", "reading_list")
        return {pk: self.lists[where] for pk, where in listed}

    def of(self, paper_id: int) -> dict[str, Any]:
        return {
            "marked": self,
            "id": paper_id,
            "liked": self.liked.get(paper_id),
            "saved": self.saved.get(paper_id),
        }


def carried_out(request: HttpRequest, reader: Reader, paper_id: int) -> Done:
    """`interest` or `list` says where; 0 is a new interest. With `from`, the paper is moved."""
    user, given, paper = reader.user, request.GET, papers.get(reader.scope, paper_id)
    if (action := cast(Action, request.POST.get("action", "open"))) not in reactions.ACTIONS:
        raise Refusal("That cannot be done with a paper.")
    where, origin, list_id = (number_in(given, name) for name in ("interest", "from", "list"))
    interest = interests.owned(user, where) if where else None
    if action == "like" and "interest" not in given:
        interest = reactions.fitting_interest(reader, paper)
    done = reactions.react(
        reader, paper, action, interest, lists.readable(user, list_id) if list_id else None
    )
    if origin and done.interest and action == "like" and origin != done.interest.pk:
        reactions.unrate(paper, interests.owned(user, origin))
    elif origin and done.reading_list and action == "save" and origin != done.reading_list.pk:
        lists.remove(user, lists.readable(user, origin), paper.id, with_notes=False)
    return done


@require_POST
@for_members
def react(request: HttpRequest, id: int) -> HttpResponse:
    user: Any = request.user
    reader = Reader.now(user)
    done = carried_out(request, reader, id)
    if done.action == "open":
        return HttpResponse(status=204)
    if "HX-Request" not in request.headers:
        messages.success(request, "Done.")
        return redirect(done.paper.url)
    context: dict[str, Any] = {"done": done, "undo": UNDO.get(done.action)}
    if "show" not in request.GET:
        context |= Marked(user).of(done.paper.id)
        return render(request, "feeds/buttons.html", context)
    if not (done.interest and done.interest.pk):
        return HttpResponse(headers={"HX-Redirect": "/"})
    prolong_visit(done.interest)
    context["section"] = section_of(Reader.now(user), done.interest, shown_in(request.GET))
    return render(request, "feeds/section.html", context)


@require_POST
@for_members
def dismiss_retraction(request: HttpRequest, id: int) -> HttpResponse:
    paper = papers.get(Reader.now(request.user).scope, id)
    subscribers.add_papers(request.user, [paper.id], retractions.READ)
    return HttpResponse() if "HX-Request" in request.headers else redirect("home")
