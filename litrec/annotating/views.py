from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from biotext.errors import Unavailable
from biotext.interchange import FORMATS, Annotated
from corpus import concepts, queues
from corpus.access import visible_to
from corpus.errors import Refusal
from corpus.guards import for_admins
from corpus.models import NameCheck
from corpus.progress import progress
from ingest import tasks
from litrec.annotating import corrections, own_text
from search.findings import Findings
from search.markup import Markup, legend


def shown(results: list[Annotated]) -> dict[str, Any]:
    texts = [
        Markup(each.document.text, each.annotation.mentions, each.names, is_private=True)
        for each in results
    ]
    documents = [
        (each.document, text.html(0, len(text.text)), Findings(each, text))
        for each, text in zip(results, texts, strict=True)
    ]
    return {"documents": documents, "legend": legend(texts)}


@never_cache
@login_required
def annotate(request: HttpRequest) -> HttpResponse:
    # A browser sends each line break as two characters, though it counts and shows one.
    text = request.POST.get("text", "").replace("\r\n", "\n")
    context, status = {"text": text, "limit": own_text.LONGEST_REQUEST, "formats": FORMATS}, 200
    try:
        if request.method == "POST":
            results = own_text.annotate_request(text)
            if chosen := FORMATS.get(request.POST.get("format", "")):
                saved_as = f'attachment; filename="annotations.{chosen.extension}"'
                headers = {"Content-Type": chosen.media_type, "Content-Disposition": saved_as}
                return HttpResponse(chosen.write(results), headers=headers)
            context |= shown(results)
    except Refusal as refusal:
        context["refusal"], status = refusal, 400
    except Unavailable:
        context["refusal"], status = own_text.NOT_READY, 503
    return render(request, "annotating/text.html", context, status=status)


def after_change(request: HttpRequest) -> HttpResponse:
    """Back to the concept's page, if that is where the form was."""
    queues.wake(tasks.advance)
    origin = request.POST.get("from", "")
    return redirect("concept", origin) if concepts.entry_of(origin) else redirect("names")


@for_admins
def names(request: HttpRequest) -> HttpResponse:
    given, refusal = request.POST, None
    try:
        if request.method == "POST":
            name, concept = given.get("name", ""), given.get("concept", "")
            corrections.add(request.user, name, concept, "block" in given)
            messages.success(request, "Saved. Papers with this name are being annotated again.")
            return after_change(request)
    except Refusal as fault:
        refusal = fault
    context = {
        "rows": corrections.listed(),
        "refusal": refusal,
        "checking": NameCheck.objects.values_list("name", flat=True).distinct(),
        "notes": progress(visible_to(request.user)).annotated.notes,
    }
    return render(request, "annotating/names.html", context, status=400 if refusal else 200)


@require_POST
@for_admins
def remove_name(request: HttpRequest, id: int) -> HttpResponse:
    corrections.remove(id)
    messages.success(request, "Removed. Papers with this name are being annotated again.")
    return after_change(request)
