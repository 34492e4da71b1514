from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect, render

from corpus import concepts, papers
from corpus.access import Scope, is_curator
from corpus.errors import Refusal
from corpus.guards import for_readers
from corpus.models import Paper
from corpus.progress import paper_count, progress
from corpus.views import export_response
from search import index, query, ranking
from search.concepts import finder
from search.filters import Filters
from search.findings import Findings
from search.highlight import Highlighted
from search.markup import legend
from search.similar import Similar
from search.suggestions import suggest

PAGE_SIZE = 20
SIMILAR_PAPERS = 8
CONCEPTS_OFFERED = 5


class SearchForm(forms.Form):
    year_from = forms.IntegerField(
        required=False, error_messages={"invalid": "A year is a number."}
    )
    year_to = forms.IntegerField(required=False, error_messages={"invalid": "A year is a number."})
    page = forms.IntegerField(required=False, min_value=1)
    first = forms.IntegerField(required=False, min_value=1)


def read_form(given: QueryDict, scope: Scope) -> tuple[Filters, dict[str, Any]]:
    form = SearchForm(given)
    if not form.is_valid():
        raise Refusal(next(iter(form.errors.values()))[0])
    chosen = form.cleaned_data
    return Filters(
        scope.only(given.getlist("corpus")), chosen["year_from"], chosen["year_to"]
    ), chosen


def narrowing(given: QueryDict) -> str:
    """The end of a link that keeps to the chosen corpora."""
    chosen = [("corpus", name) for name in given.getlist("corpus") if name.strip()]
    return f"?{urlencode(chosen)}" if chosen else ""


def chosen_results(given: QueryDict, scope: Scope) -> list[int]:
    filters, chosen = read_form(given, scope)
    return ranking.result_ids(index.current(), given.get("q", ""), filters, chosen["first"])


@for_readers
def export_results(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    return export_response(
        scope, request.GET.get("format", "ris"), chosen_results(request.GET, scope)
    )


def page_numbers(page: int, total: int) -> dict[str, int]:
    return {
        "page": page,
        "pages": -(-total // PAGE_SIZE),
        "first_number": (page - 1) * PAGE_SIZE + 1,
    }


def result_list(request: HttpRequest, scope: Scope) -> dict[str, Any]:
    filters, chosen = read_form(request.GET, scope)
    page = chosen["page"] or 1
    snapshot = index.current()
    offset = (page - 1) * PAGE_SIZE
    results = ranking.search(snapshot, request.GET.get("q", ""), filters, PAGE_SIZE, offset)
    names = concepts.names_in(hit.paper for hit in results.hits)
    texts = [Highlighted(hit.paper, results.query, names) for hit in results.hits]
    named = finder.named_by(results.query)[:CONCEPTS_OFFERED] if page == 1 else []
    return {
        "results": results,
        "rows": [
            {"paper": hit.paper, "text": text, "passage": text.passage(snapshot)}
            for hit, text in zip(results.hits, texts, strict=True)
        ],
        "legend": legend(texts),
        "concepts": finder.with_counts(snapshot, named, filters),
        "narrowing": narrowing(request.GET),
        **page_numbers(page, results.total),
        "is_filtered": bool(filters.years or request.GET.getlist("corpus")),
    }


@for_readers
def search(request: HttpRequest, scope: Scope) -> HttpResponse:
    library_size = paper_count(scope)
    if not library_size and is_curator(request.user):
        return redirect("add")
    chosen = request.GET.getlist("corpus")
    narrowed = scope.only(chosen)
    context = {
        "corpora": [(each, any(chosen) and each in narrowed.corpora) for each in scope.corpora],
        "library_size": library_size,
        "searched_size": paper_count(narrowed),
    }
    try:
        return render(request, "search/results.html", context | result_list(request, narrowed))
    except Refusal as refusal:
        return render(request, "search/results.html", context | {"refusal": refusal}, status=400)


@for_readers
def paper(request: HttpRequest, scope: Scope, id: int) -> HttpResponse:
    shown = papers.get(scope, id)
    if shown.id != id:
        return redirect(shown.url)
    typed = query.parse(request.GET.get("q", "")[: query.LONGEST_QUERY])
    annotated = concepts.annotated(shown)
    text = Highlighted(shown, typed, annotated.names)
    context = {
        "paper": shown,
        "citation": shown.citation,
        "text": text,
        "legend": legend([text]),
        "findings": Findings(annotated, text),
        "corpora": [corpus for corpus in scope.corpora if corpus.pk in shown.corpus_ids],
        "similar": Similar(index.current(), Filters(scope)).to(shown, SIMILAR_PAPERS),
        "checked": Paper.objects.get(pk=id).checked,
        "notes": progress(scope).notes,
    }
    return render(request, "search/paper.html", context)


@for_readers
def suggestions(request: HttpRequest, scope: Scope) -> HttpResponse:
    filters = Filters(scope.only(request.GET.getlist("corpus")))
    terms = suggest(index.current(), request.GET.get("q", ""), filters)
    return render(request, "search/suggestions.html", {"terms": terms})


@for_readers
def export_paper(request: HttpRequest, scope: Scope, id: int) -> StreamingHttpResponse:
    return export_response(scope, request.GET.get("format", "ris"), [papers.get(scope, id).id])
