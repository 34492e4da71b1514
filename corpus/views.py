from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from corpus.access import Scope
from corpus.export import export_jsonl
from corpus.guards import for_readers
from corpus.progress import paper_count, progress


@for_readers
def corpora(request: HttpRequest, scope: Scope) -> HttpResponse:
    rows = [(corpus, paper_count(Scope((corpus,)))) for corpus in scope.corpora]
    return render(request, "corpus/corpora.html", {"rows": rows, "progress": progress(scope)})


@for_readers
def export(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    return export_response(scope.only(request.GET.getlist("corpus")))


def export_response(scope: Scope) -> StreamingHttpResponse:
    name = slugify(scope.corpora[0].name) if len(scope.corpora) == 1 else ""
    response = StreamingHttpResponse(export_jsonl(scope), content_type="application/jsonl")
    response["Content-Disposition"] = (
        content_disposition_header(True, f"{name or 'papers'}.jsonl") or ""
    )
    if notes := progress(scope).notes:
        response["Litrec-Notes"] = " ".join(notes)
    return response
