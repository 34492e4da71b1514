from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Query, Router

from corpus import papers
from corpus.access import visible_to
from corpus.schemas import PaperOut
from corpus.views import export_response

router = Router(tags=["papers"])


@router.get("/papers/{int:id}", response=PaperOut)
def paper(request: HttpRequest, id: int) -> Any:
    """One paper, by the `id` that results carry."""
    return papers.get(visible_to(request.user), id).as_json()


@router.get("/export")
def export(
    request: HttpRequest,
    corpus: list[str] = Query([]),  # type: ignore[type-arg]  # noqa: B008
    format: Literal["jsonl"] = "jsonl",
) -> HttpResponseBase:
    """The papers of the named corpora, or of all that you may see, one JSON object a line."""
    return export_response(visible_to(request.user).only(corpus))
