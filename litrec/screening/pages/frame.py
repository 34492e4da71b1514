"""What the pages of one review share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from corpus.guards import View, for_members
from corpus.typed import number_in
from litrec.screening import reviews
from litrec.screening.models import Member, Stage


def for_the_team(view: Callable[..., HttpResponseBase]) -> View:
    """Hands the view the membership. To anyone else, an admin too, the review does not exist."""

    @never_cache
    @for_members
    @wraps(view)
    def guarded(request: HttpRequest, id: int, **arguments: Any) -> HttpResponseBase:
        return view(request, reviews.member_of(request.user, id), **arguments)

    return guarded


def stage_in(given: QueryDict) -> int:
    return number_in(given, "stage", 9) or Stage.ABSTRACT.value


def page(request: HttpRequest, member: Member, name: str, context: dict[str, Any]) -> HttpResponse:
    shared = {"review": member.review, "member": member, "may_lead": reviews.may_lead(member)}
    shared["is_blind"] = member.review.is_blind(Stage.ABSTRACT)
    status = 400 if context.get("refusal") else 200
    return render(
        request, f"screening/{name}.html", {"tab": name} | shared | context, status=status
    )
