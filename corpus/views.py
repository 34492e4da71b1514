from collections.abc import Iterable, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from corpus import export as exports
from corpus.access import Scope, is_curator, visible_to
from corpus.guards import for_readers
from corpus.progress import paper_count, progress


@for_readers
def corpora(request: HttpRequest, scope: Scope) -> HttpResponse:
    rows = [(corpus, paper_count(Scope((corpus,)))) for corpus in scope.corpora]
    managed = visible_to(request.user, archived=True).corpora if is_curator(request.user) else ()
    archived = [corpus for corpus in managed if corpus.is_archived]
    context = {"rows": rows, "archived": archived, "progress": progress(scope)}
    return render(request, "corpus/corpora.html", context)


@for_readers
def export(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    chosen = exportable(request.user, request.GET.getlist("corpus"))
    return export_response(chosen, request.GET.get("format", "jsonl"))


def exportable(viewer: Any, names: list[str]) -> Scope:
    return visible_to(viewer, archived=any(names) and is_curator(viewer)).only(names)


def download(
    parts: Iterable[str], name: str, content_type: str, notes: Sequence[str] = ()
) -> StreamingHttpResponse:
    response = StreamingHttpResponse(parts, content_type=f"{content_type}; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    if notes:
        response["Litrec-Notes"] = " ".join(" ".join(notes).split())
    return response


def export_response(
    scope: Scope,
    format_name: str,
    paper_ids: Iterable[int] | None = None,
    warnings: Iterable[str] = (),
) -> StreamingHttpResponse:
    kind = exports.format_named(format_name)
    name = slugify(scope.corpora[0].name) if len(scope.corpora) == 1 else ""
    name = name or "papers" if paper_ids is None else "results"
    parts = exports.export(scope, format_name, paper_ids)
    notes = [*warnings, *progress(scope).notes]
    return download(parts, f"{name}.{kind.extension}", kind.content_type, notes)
