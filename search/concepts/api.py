from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from biotext import interchange
from corpus import concepts, papers
from corpus.access import visible_to
from corpus.api import as_response
from corpus.errors import Refusal
from corpus.progress import progress
from search import index, query
from search.api import Narrowing
from search.concepts import finder
from search.concepts.report import MOST_RELATED, RELATED_A_GROUP, Report, Selection

router = Router(tags=["concepts"])


class FindIn(Narrowing):
    q: str = Field("", description="A name, a part of one, or an id. Empty: the commonest.")


class ConceptIn(Narrowing):
    limit: int = Field(RELATED_A_GROUP, ge=1, le=MOST_RELATED, description="For each relation.")


class PapersIn(Narrowing):
    other: str = Field("", alias="with", description="Only those that have this concept too.")
    relation: str = Field("", description="Only those that state this relation of the two.")
    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0)


@router.get("/concepts", response=dict[str, Any])
def find(request: HttpRequest, asked: Query[FindIn]) -> Any:
    """Concepts by name, each with its number of papers."""
    filters = asked.filters(visible_to(request.user))
    found = finder.find(index.current(), query.parse(asked.q), filters)
    return {"results": found, "notes": progress(filters.scope).annotated.notes}


@router.get("/concepts/{id}", response=dict[str, Any])
def concept(request: HttpRequest, id: str, asked: Query[ConceptIn]) -> Any:
    """Names, hierarchy, papers per year, relations with their sentences, and co-mentions."""
    report = Report(index.current(), id, asked.filters(visible_to(request.user)))
    return as_response(report.as_json(asked.limit))


@router.get("/concepts/{id}/papers", response=dict[str, Any])
def concept_papers(request: HttpRequest, id: str, asked: Query[PapersIn]) -> Any:
    """The newest first."""
    report = Report(index.current(), id, asked.filters(visible_to(request.user)))
    chosen = Selection(id, asked.other, asked.relation)
    total, found = report.selected(chosen, asked.limit, asked.offset)
    results = [paper.as_json() for paper in found]
    return as_response({"total": total, "results": results, "notes": report.notes})


@router.get("/papers/{int:id}/annotations")
def annotations(
    request: HttpRequest, id: int, format: interchange.FormatName = "bioc"
) -> HttpResponse:
    """A paper's entities and relations."""
    paper, chosen = papers.get(visible_to(request.user), id), interchange.FORMATS[format]
    if not paper.annotation:
        raise Refusal(f"Paper {id} is not annotated yet.")
    return HttpResponse(chosen.write([concepts.annotated(paper)]), content_type=chosen.media_type)
