"""Decorators that say who a page is for."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render

from corpus.access import is_admin, is_curator, visible_to
from corpus.errors import NotFound, Refusal

View = Callable[..., HttpResponseBase]


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponseBase:
    return render(request, "refused.html", {"refusal": refusal}, status=400)


def for_readers(view: View) -> View:
    """Hands the view its scope. A stranger who asks for more than is public may sign in."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        scope = visible_to(request.user)
        try:
            if not scope.corpora and not request.user.is_authenticated:
                raise NotFound
            return view(request, scope, **arguments)
        except NotFound as missing:
            if request.user.is_authenticated:
                raise Http404(str(missing)) from missing
            return redirect_to_login(request.get_full_path())
        except Refusal as refusal:
            return refused(request, refusal)

    return guarded


def only_for(is_allowed: Callable[[Any], bool], who: str) -> Callable[[View], View]:
    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if not is_allowed(request.user):
                raise PermissionDenied(f"This page is for {who}")
            try:
                return view(request, **arguments)
            except NotFound as missing:
                raise Http404(str(missing)) from missing
            except Refusal as refusal:
                return refused(request, refusal)

        return guarded

    return guard


for_members = only_for(lambda user: True, "people with an account")
for_admins = only_for(is_admin, "admins")
for_curators = only_for(is_curator, "curators and admins")
