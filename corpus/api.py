from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Query, Router
from ninja.errors import AuthenticationError, HttpError

from corpus import papers
from corpus.access import is_curator, visible_to
from corpus.curator import Curator
from corpus.export import FormatName
from corpus.schemas import PaperOut
from corpus.views import export_response, exportable

router = Router(tags=["papers"])


def as_response(value: Any) -> HttpResponse:
    """The very JSON that the commands print. A route's schema only documents it."""
    return HttpResponse(msgspec.json.encode(value), content_type="application/json")


def member(request: HttpRequest) -> Any:
    if not request.user.is_authenticated:
        raise AuthenticationError
    return request.user


def curator_of(request: HttpRequest) -> Curator:
    if not is_curator(request.user):
        code = 403 if request.user.is_authenticated else 401
        raise HttpError(code, "This is for curators and admins.")
    return Curator(request.user)


@router.get("/papers/{int:id}", response=PaperOut)
def paper(request: HttpRequest, id: int) -> Any:
    """One paper, by the `id` that results carry."""
    return as_response(papers.get(visible_to(request.user), id).as_json())


@router.get("/export")
def export(
    request: HttpRequest,
    corpus: Query[list[str]] = [],  # noqa: B006
    format: FormatName = "jsonl",
) -> HttpResponseBase:
    """The papers of the named corpora, or of all that you may see."""
    return export_response(exportable(request.user, corpus), format)
