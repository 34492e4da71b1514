"""The pages of similar papers, and of a paper's citations."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from corpus import papers
from corpus.access import Scope
from corpus.errors import Refusal
from corpus.guards import for_readers
from corpus.papers import FullPaper
from corpus.progress import progress
from search import index
from search.forms import PAGE_SIZE, filter_fields, page_numbers, read_form
from search.listing import listing
from search.similar import citing
from search.similar.finder import LONGEST_TEXT, MOST_TOGETHER, Similar, named, typed_in

SHOWN = 40


def papers_in(given: QueryDict, scope: Scope) -> list[FullPaper]:
    typed = typed_in(" ".join(given.getlist("ids")))
    return list({p.id: p for p in named(scope, typed[: MOST_TOGETHER + 1]).values()}.values())


# It changes nothing. A pasted text comes by POST only so that it is in no address.
@csrf_exempt
@for_readers
def similar(request: HttpRequest, scope: Scope) -> HttpResponse:
    given = request.POST if request.method == "POST" else request.GET
    context: dict[str, Any] = filter_fields(given, scope) | {
        "given": given,
        "longest": LONGEST_TEXT,
    }
    try:
        filters, _ = read_form(given, scope)
        examples, text = papers_in(given, scope), request.POST.get("text", "")
        if examples or text.strip():
            hits = Similar(index.current(), filters).to(examples, SHOWN, text)
            context |= listing([hit.paper for hit in hits])
            for row, hit in zip(context["rows"], hits, strict=True):
                row["shared_terms"] = hit.shared_terms
            context |= {"examples": examples, "is_asked": True, "notes": progress(scope).notes}
    except Refusal as refusal:
        return render(request, "search/similar.html", context | {"refusal": refusal}, status=400)
    return render(request, "search/similar.html", context)


@for_readers
def citations(request: HttpRequest, scope: Scope, id: int, way: str) -> HttpResponse:
    shown, page = papers.get(scope, id), read_form(request.GET, scope)[1]["page"] or 1
    offset = (page - 1) * PAGE_SIZE
    total, listed = citing.linked(index.current(), scope, shown, way, PAGE_SIZE, offset)
    context = {"paper": shown, "is_cited": way == citing.CITED_BY, "total": total}
    return render(
        request, "search/citations.html", context | listing(listed) | page_numbers(page, total)
    )
