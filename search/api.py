from typing import Any, Literal

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Field, Query, Router, Schema

from corpus import papers
from corpus.access import Scope, visible_to
from corpus.api import as_response
from corpus.export import FormatName
from corpus.progress import progress
from corpus.schemas import PaperOut
from corpus.views import export_response
from search import answer, history, index, restating, results
from search.asked import Asked, Sort, choices_in
from search.facets import MOST_VALUES, TITLES
from search.filters import Filters
from search.similar import citing
from search.similar.finder import MOST_TOGETHER, Similar, named, similar_to_each
from search.suggestions import suggest

router = Router(tags=["search"])


class Narrowing(Schema):
    corpus: list[str] = Field([], description="Names of corpora. Default: all that you may see.")
    year_from: int | None = None
    year_to: int | None = None
    filter: list[str] = Field([], description=f"FACET:VALUE. The facets: {', '.join(TITLES)}.")

    def filters(self, scope: Scope) -> Filters:
        chosen = choices_in(self.filter)
        return Filters(scope.only(self.corpus), self.year_from, self.year_to, chosen)


class QueryIn(Narrowing):
    q: str = Field(
        "", description="Words, identifiers, a Boolean query or a strategy. Empty: every paper."
    )
    sort: Sort = "relevance"
    drop: list[str] = Field([], description="Ids of expansions to do without, or `meaning`.")
    words: bool = Field(False, description="Take the query as plain words, whatever it holds.")
    line: int | None = Field(None, description="The line of a strategy to list. Default: the last.")

    def asked(self, user: Any) -> Asked:
        filters = self.filters(visible_to(user))
        return Asked(self.q, filters, self.sort, tuple(self.drop), self.words, user, self.line)


class SearchIn(QueryIn):
    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0)
    facets: int = Field(0, ge=0, le=MOST_VALUES, description="How many values of each to count.")


class SimilarIn(Narrowing):
    id: list[str] = Field(max_length=50, description="PMIDs, DOIs or source ids.")
    limit: int = Field(10, ge=1, le=200)


class TogetherIn(Narrowing):
    id: list[str] = Field([], max_length=MOST_TOGETHER, description="PMIDs, DOIs or source ids.")
    text: str = Field("", description="An abstract, say. It is not stored.")
    limit: int = Field(10, ge=1, le=200)


class CitationsOut(Schema):
    total: int
    results: list[PaperOut]


class HitOut(PaperOut):
    score: float


class SimilarOut(HitOut):
    shared_terms: list[str]


class LineOut(Schema):
    number: int | None
    text: str
    read_as: str | None
    count: int | None
    remarks: list[dict[str, Any]] = Field(description="Each `{kind, message, start, end}`.")


class ResultsOut(Schema):
    total: int
    scope: str = Field(description="Among which papers that was counted.")
    results: list[HitOut]
    notes: list[str] = Field(description="Likely slips, and why the answer may be short.")
    kind: str = Field(description="all, identifiers, words or boolean.")
    sort: Sort
    by_meaning: int = Field(description="How many are results by their vector alone.")
    lines: list[LineOut]
    expansions: list[dict[str, Any]]
    answers: list[dict[str, Any]] = Field(description="For a relation with an open side.")
    suggestion: str | None
    pubmed_url: str | None
    facets: dict[str, list[dict[str, Any]]] = {}
    number: int | None = Field(None, description="In your history, after a POST.")


class SuggestionOut(Schema):
    term: str
    papers: int
    q: str
    typed: str
    id: str | None
    type: str | None
    alias: str | None


def run(request: HttpRequest, given: SearchIn) -> results.Results:
    return results.search(index.current(), given.asked(request.user), given.limit, given.offset)


@router.get("/search", response=ResultsOut)
def search(request: HttpRequest, given: Query[SearchIn]) -> Any:
    """Plain words are ranked by BM25 and vectors. A Boolean query gives an exact set."""
    return as_response(answer.as_json(run(request, given), given.facets))


@router.post("/searches", response=ResultsOut)
def search_and_remember(request: HttpRequest, given: SearchIn) -> Any:
    """The same search, added to your history. It takes queries too long for an address."""
    found = run(request, given)
    number = history.remember(request.user, restating.as_entry(found, given.corpus)).number
    return as_response(answer.as_json(found, given.facets) | {"number": number})


@router.get("/searches", response=list[dict[str, Any]])
def searches(request: HttpRequest) -> Any:
    """Your search history, the newest first."""
    return list(map(history.as_json, history.of(request.user)))


@router.delete("/searches", response={204: None})
def forget_searches(request: HttpRequest) -> HttpResponse:
    history.of(request.user).delete()
    return HttpResponse(status=204)


class ExportIn(QueryIn):
    format: FormatName = "jsonl"
    limit: int | None = Field(None, ge=1, description="Default: every result.")


@router.get("/search/export")
def export_results(request: HttpRequest, given: Query[ExportIn]) -> HttpResponseBase:
    """A result list as a file."""
    found = results.Results(index.current(), given.asked(request.user))
    scope = found.asked.filters.scope
    return export_response(scope, given.format, found.ids(given.limit), found.warnings[:10])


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


@router.post("/similar", response=dict[str, list[SimilarOut]])
def similar_to_all(request: HttpRequest, asked: TogetherIn) -> Any:
    """The papers most like these papers and this text together, as `results`."""
    scope = visible_to(request.user)
    given = list(named(scope, asked.id).values())
    hits = Similar(index.current(), asked.filters(scope)).to(given, asked.limit, asked.text)
    return as_response({"results": [hit.as_json() for hit in hits]})


@router.get("/papers/{int:id}/citations", response=CitationsOut)
def citations(
    request: HttpRequest,
    id: int,
    way: Literal["cites", "cited-by"] = "cites",
    limit: int = Query(100, ge=1, le=1000),
    offset: int = Query(0, ge=0),
) -> Any:
    """The papers of the library that it cites, or that cite it, the newest first."""
    scope = visible_to(request.user)
    total, listed = citing.linked(index.current(), scope, papers.get(scope, id), way, limit, offset)
    return as_response({"total": total, "results": [each.as_json() for each in listed]})


@router.get("/suggestions", response=list[SuggestionOut])
def suggestions(request: HttpRequest, q: str, narrowing: Query[Narrowing]) -> Any:
    """Concepts, and then key terms, whose names start with `q`."""
    terms = suggest(index.current(), q, narrowing.filters(visible_to(request.user)))
    return [each._asdict() for each in terms]
