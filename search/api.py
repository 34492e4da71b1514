from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema

from corpus.access import Scope, visible_to
from corpus.api import as_response
from corpus.export import FormatName
from corpus.progress import progress
from corpus.schemas import PaperOut
from corpus.views import export_response
from search import index, ranking
from search.filters import Filters
from search.similar import similar_to_each
from search.suggestions import suggest

router = Router(tags=["search"])


class Narrowing(Schema):
    corpus: list[str] = Field([], description="Names of corpora. Default: all that you may see.")
    year_from: int | None = None
    year_to: int | None = None

    def filters(self, scope: Scope) -> Filters:
        return Filters(scope.only(self.corpus), self.year_from, self.year_to)


class SearchIn(Narrowing):
    q: str = Field("", description="Words, a PMID or a DOI. Empty: the newest papers.")
    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0)


class SimilarIn(Narrowing):
    id: list[str] = Field(max_length=50, description="PMIDs, DOIs or source ids.")
    limit: int = Field(10, ge=1, le=200)


class HitOut(PaperOut):
    score: float


class SimilarOut(HitOut):
    shared_terms: list[str]


class ResultsOut(Schema):
    total: int
    results: list[HitOut]
    notes: list[str] = Field(description="Why the answer may be short.")


class SuggestionOut(Schema):
    term: str
    papers: int


@router.get("/search", response=ResultsOut)
def search(request: HttpRequest, asked: Query[SearchIn]) -> Any:
    """Papers ranked by BM25 and vectors together."""
    filters = asked.filters(visible_to(request.user))
    results = ranking.search(index.current(), asked.q, filters, asked.limit, asked.offset)
    return as_response(results.as_json())


class ExportIn(Narrowing):
    q: str = ""
    format: FormatName = "jsonl"
    limit: int | None = Field(None, ge=1, description="Default: every result.")


@router.get("/search/export")
def export_results(request: HttpRequest, asked: Query[ExportIn]) -> HttpResponseBase:
    """A result list as a file."""
    filters = asked.filters(visible_to(request.user))
    ids = ranking.result_ids(index.current(), asked.q, filters, asked.limit)
    return export_response(filters.scope, asked.format, ids)


@router.get("/similar", response=dict[str, list[SimilarOut]])
def similar(request: HttpRequest, asked: Query[SimilarIn]) -> Any:
    """For each id as typed, the papers most like it."""
    scope = visible_to(request.user)
    filters = asked.filters(scope)
    found = similar_to_each(index.current(), scope, asked.id, filters, asked.limit)
    response = as_response({typed: [h.as_json() for h in hits] for typed, hits in found.items()})
    if notes := progress(filters.scope).notes:
        response["Litrec-Notes"] = " ".join(notes)
    return response


@router.get("/suggestions", response=list[SuggestionOut])
def suggestions(request: HttpRequest, q: str, narrowing: Query[Narrowing]) -> Any:
    """Key terms that start with `q`."""
    terms = suggest(index.current(), q, narrowing.filters(visible_to(request.user)))
    return [{"term": term, "papers": count} for term, count in terms]
