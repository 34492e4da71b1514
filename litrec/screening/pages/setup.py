"""Starting a review, and its settings."""

import re
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from corpus import queues
from corpus.errors import Refusal
from corpus.guards import for_members
from corpus.typed import number_in
from litrec.screening import reviews, tasks
from litrec.screening.models import Member, Stage
from litrec.screening.pages.frame import for_the_team, page
from litrec.screening.reviews import Protocol


def as_form(protocol: Protocol) -> dict[str, Any]:
    words = {
        name: ", ".join(getattr(protocol, name)) for name in ("include_words", "exclude_words")
    }
    return asdict(protocol) | words | {"reasons": "\n".join(protocol.reasons)}


def protocol_in(given: QueryDict, before: Protocol) -> Protocol:
    """What the form leaves out stays as it was."""
    fields = asdict(before)
    for name in fields.keys() & given.keys():
        if isinstance(fields[name], list):
            fields[name] = re.split("\n" if name == "reasons" else "[\n,;]", given.get(name, ""))
        else:
            fields[name] = (
                number_in(given, name, 999) if isinstance(fields[name], int) else given[name]
            )
    return Protocol(**fields)


@for_members
def overview(request: HttpRequest) -> HttpResponse:
    own = [each.review for each in reviews.memberships(request.user).order_by("-review")]
    rows = [(each, each.in_stage(Stage.ABSTRACT).count(), reviews.team_of(each)) for each in own]
    # Coming from a result list, each link takes the search along.
    return render(
        request, "screening/reviews.html", {"rows": rows, "search": request.GET.urlencode()}
    )


@for_members
def new(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"given": as_form(Protocol()) | request.POST.dict()}
    if request.method == "POST":
        try:
            protocol = protocol_in(request.POST, Protocol())
            lead = reviews.start(request.user, protocol, request.POST.get("colleagues", ""))
            return redirect(reverse("review-sources", args=[lead.review_id], query=request.GET))
        except Refusal as refusal:
            context["refusal"] = refusal
    return render(
        request, "screening/new.html", context, status=400 if "refusal" in context else 200
    )


def change(request: HttpRequest, member: Member) -> HttpResponse:
    given, review = request.POST, member.review
    if "delete" in given:
        title = review.title
        reviews.delete(member)
        messages.success(request, f"“{title}” is deleted.")
        return redirect("reviews")
    if "blind_from" in given:
        reviews.set_blind(member, number_in(given, "blind_from"))
        return redirect(review)
    if "colleagues" in given:
        reviews.invite(member, given.get("colleagues", ""))
    elif action := next((each for each in ("lead", "member", "remove") if each in given), ""):
        reviews.change_member(member, number_in(given, action), action)
        if action == "remove" and number_in(given, action) == member.pk:
            return redirect("reviews")
    else:
        reviews.revise(member, protocol_in(given, Protocol.of(review)))
        queues.wake(tasks.rank)
    messages.success(request, "This is saved.")
    return redirect("review-settings", review.pk)


@for_the_team
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    context: dict[str, Any] = {}
    if request.method == "POST":
        try:
            return change(request, member)
        except Refusal as refusal:
            context["refusal"] = refusal
    context["given"] = as_form(Protocol.of(member.review)) | request.POST.dict()
    return page(request, member, "settings", context | {"team": reviews.team_of(member.review)})
