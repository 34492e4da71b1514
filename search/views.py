from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from corpus import concepts, papers
from corpus.access import Scope, is_curator
from corpus.errors import Refusal
from corpus.guards import for_readers
from corpus.models import Paper
from corpus.papers import FullPaper
from corpus.progress import paper_count, progress
from corpus.views import export_response
from search import explanation, facets, history, index, restating, sidebar
from search.asked import SORTS, Asked, scope_in_words
from search.compounds.schemes import schemes_in, structures_in
from search.concepts import finder
from search.filters import Filters
from search.findings import Findings
from search.forms import (
    PAGE_SIZE,
    PARAMETERS,
    chosen_results,
    corpora_named,
    narrowing,
    page_numbers,
    read_search,
)
from search.highlight import Highlighted, Marks
from search.language.strategy import Unrunnable
from search.markup import Links, legend
from search.results import Results
from search.results import search as run
from search.similar import citing
from search.similar.finder import Similar
from search.understanding import understand

SIMILAR_PAPERS = 8
LINKED_PAPERS = 5
CONCEPTS_OFFERED = 5
LONGEST_IN_LINKS = 2000
MOST_WARNINGS = 5


@for_readers
def export_results(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    ids = chosen_results(request.GET, scope, request.user)
    return export_response(scope, request.GET.get("format", "ris"), ids)


def row_for(
    paper: FullPaper, results: Results, marks: Marks, names: dict[str, str]
) -> dict[str, Any]:
    """Where a sentence is asked for, that is the passage, and a relation's open side is marked."""
    sentence, held = results.understood.sentence_in(paper) or (None, ())
    text = Highlighted(paper, marks, names, held)
    return {
        "paper": paper,
        "text": text,
        "passage": text.html(*sentence, Links.BY_POINTER)
        if sentence
        else text.passage(results.index),
        "is_by_meaning": paper.id in results.by_meaning,
    }


def rows_of(results: Results) -> dict[str, Any]:
    names, marks = concepts.names_in(hit.paper for hit in results.hits), results.understood.marks
    rows = [row_for(hit.paper, results, marks, names) for hit in results.hits]
    is_carried = 0 < len(results.text) <= LONGEST_IN_LINKS
    carried = f"?{urlencode({'q': results.text})}" * is_carried
    return {"rows": rows, "legend": legend(row["text"] for row in rows), "carried": carried}


def concepts_offered(results: Results) -> list[dict[str, Any]]:
    """Expansions lead to their concepts' pages already."""
    plain, strategy = results.understood.plain, results.understood.strategy
    named = strategy.context.named if strategy else []
    if plain and not plain.expansions:
        named = finder.named_by(plain)
    some = list(dict.fromkeys(named))[:CONCEPTS_OFFERED]
    counted = finder.with_counts(results.index, some, results.asked.everything)
    return [each for each in counted if each["papers"] or not results.total]


def result_list(request: HttpRequest, results: Results, page: int) -> dict[str, Any]:
    given = request.GET
    context = {
        "results": results,
        "scope": results.scope,
        "narrowing": narrowing(given),
        "sorts": [(each, explanation.address(given, sort=each)) for each in SORTS],
        "asked": [(n, v) for n, values in given.lists() for v in values if v and n in PARAMETERS],
        "answers": [
            (each, explanation.address(given, q=each["q"])) for each in facets.answers(results)
        ],
        **rows_of(results),
        **page_numbers(page, results.total),
        **explanation.of_results(results, given),
        **sidebar.of(results, given),
    }
    if page == 1:
        context["concepts"] = concepts_offered(results)
        if results.text and request.user.is_authenticated:
            context["entry"] = history.sealed(restating.as_entry(results, corpora_named(given)))
    return context


def without_history(request: HttpRequest, results: Results) -> HttpResponse | None:
    """An address with `#1` in it would mean something else to whoever it is sent to."""
    strategy = results.understood.strategy
    if not (strategy and strategy.uses_history and strategy.last.in_full):
        return None
    for warning in results.warnings[:MOST_WARNINGS]:
        messages.warning(request, warning)
    return redirect(request.path + explanation.address(request.GET, q=strategy.last.in_full))


@for_readers
def search(request: HttpRequest, scope: Scope) -> HttpResponse:
    library_size = paper_count(scope)
    if not library_size and is_curator(request.user):
        return redirect("add")
    given, chosen = request.GET, corpora_named(request.GET)
    narrowed = scope.only(chosen)
    context: dict[str, Any] = {
        "corpora": [(each, bool(chosen) and each in narrowed.corpora) for each in scope.corpora],
        "library_size": library_size,
        "kept": [(n, v) for n in ("sort", "drop", "words", "line") for v in given.getlist(n) if v],
        "is_filtered": any(
            given.get(name) for name in ("year_from", "year_to", "filter", "corpus")
        ),
        "unfiltered_url": explanation.address(
            given, year_from=[], year_to=[], filter=[], corpus=[]
        ),
    }
    try:
        asked, form = read_search(given, scope, request.user)
        page = form["page"] or 1
        results = run(index.current(), asked, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    except Unrunnable as refusal:
        context |= explanation.of_strategy(refusal.strategy, given)
        context |= {"is_broken": True, "refusal_in_short": refusal}
        context |= {"scope": scope_in_words(narrowed, paper_count(narrowed))}
        return render(request, "search/results.html", context, status=400)
    except Refusal as refusal:
        return render(request, "search/results.html", context | {"refusal": refusal}, status=400)
    if written_out := without_history(request, results):
        return written_out
    return render(request, "search/results.html", context | result_list(request, results, page))


def marks_for(request: HttpRequest, scope: Scope) -> Marks:
    """Those of the search that led to a paper."""
    asked = Asked(request.GET.get("q", ""), Filters(scope), by=request.user)
    try:
        return understand(index.current(), asked).marks
    except Refusal:
        return Marks()


@for_readers
def paper(request: HttpRequest, scope: Scope, id: int) -> HttpResponse:
    shown = papers.get(scope, id)
    if shown.id != id:
        return redirect(shown.url)
    annotated, current = concepts.annotated(shown), index.current()
    text = Highlighted(shown, marks_for(request, scope), annotated.names)
    context = {
        "paper": shown,
        "citation": shown.citation,
        "text": text,
        "legend": legend([text]),
        "findings": Findings(annotated, text),
        "schemes": schemes_in(shown.citation.text, shown.annotation),
        "compounds": structures_in(shown.citation.text, shown.annotation),
        "corpora": [corpus for corpus in scope.corpora if corpus.pk in shown.corpus_ids],
        "similar": Similar(current, Filters(scope)).to([shown], SIMILAR_PAPERS),
        "cites": citing.linked(current, scope, shown, citing.CITES, LINKED_PAPERS),
        "cited_by": citing.linked(current, scope, shown, citing.CITED_BY, LINKED_PAPERS),
        "checked": Paper.objects.get(pk=id).checked,
        "notes": progress(scope).notes,
    }
    return render(request, "search/paper.html", context)


@for_readers
def export_paper(request: HttpRequest, scope: Scope, id: int) -> StreamingHttpResponse:
    return export_response(scope, request.GET.get("format", "ris"), [papers.get(scope, id).id])
