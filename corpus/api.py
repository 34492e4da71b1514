from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Query, Router

from corpus import papers
from corpus.access import visible_to
from corpus.export import FormatName
from corpus.schemas import PaperOut
from corpus.views import export_response

router = Router(tags=["papers"])


def as_response(value: Any) -> HttpResponse:
    """The very JSON that the commands print. A route's schema only documents it."""
    return HttpResponse(msgspec.json.encode(value), content_type="application/json")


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
    return export_response(visible_to(request.user).only(corpus), format)
