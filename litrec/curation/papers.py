"""The pages for correcting a paper and for deciding on duplicates."""

from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpus import papers
from corpus.access import Scope
from corpus.citation import Citation
from corpus.curator import CORRECTABLE, Curator
from corpus.errors import Refusal
from corpus.guards import for_curators
from corpus.models import Record
from corpus.typed import page_of
from litrec.curation.forms import CorrectionForm

PAIRS_A_PAGE = 10
COMPARED = "title authors journal year volume issue pages doi pmid abstract".split()


@for_curators
def curate(request: HttpRequest, id: int) -> HttpResponse:
    curator = Curator(request.user)
    paper = papers.get(curator.scope, id)
    initial = CorrectionForm.initial_of(paper.citation)
    form = CorrectionForm(request.POST if "correct" in request.POST else None, initial=initial)
    for each in form.fields.values():
        each.show_hidden_initial = True
    try:
        if (field := request.POST.get("revert")) in CORRECTABLE:
            curator.correct(id, {}, [str(field)])
            return redirect("curate", id)
        if "other" in request.POST:
            other = papers.resolve(curator.scope, request.POST["other"])
            return redirect("curate", curator.merge(id, other).id)
        if form.is_valid():
            # Only what was edited here, so that a revision since the page was opened stands.
            edited = {
                name: value for name, value in form.values().items() if name in form.changed_data
            }
            curator.correct(id, edited)
            messages.success(request, "The paper is corrected.")
            return redirect("curate", id)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    records = papers.records_of(paper.id)
    context = {
        "paper": paper,
        "form": form,
        "records": [each for each in records if not each["corrects"]],
        "corrected": [each["corrects"] for each in records if each["corrects"]],
        "holders": [each for each in curator.scope.corpora if each.pk in paper.corpus_ids],
        "corpora": curator.scope.corpora,
    }
    return render(request, "curation/paper.html", context)


@require_POST
@for_curators
def separate(request: HttpRequest, id: int, record: int) -> HttpResponse:
    new_id = Curator(request.user).separate(id, record)
    messages.success(request, "This is now a paper of its own, and no import will merge it again.")
    return redirect("curate", new_id)


def side_by_side(one: Citation, other: Citation) -> list[tuple[str, str, str, bool]]:
    def shown(citation: Citation, name: str) -> str:
        value = getattr(citation, name)
        return "; ".join(value) if isinstance(value, list) else str(value or "")

    rows = [
        (
            name.upper() if name in ("doi", "pmid") else name.title(),
            shown(one, name),
            shown(other, name),
        )
        for name in COMPARED
    ]
    return [(name, a, b, a.casefold() != b.casefold()) for name, a, b in rows if a or b]


@for_curators
def duplicates(request: HttpRequest, id: int) -> HttpResponse:
    curator = Curator(request.user)
    scope = Scope((corpus := curator.corpus(id),))
    if request.method == "POST":
        chosen = request.POST.get("doubt", "")
        doubt = get_object_or_404(curator.doubts(), pk=int(chosen) if chosen.isdecimal() else 0)
        decide: Any = curator.merge if "merge" in request.POST else curator.keep_apart
        decide(doubt.first_id, doubt.second_id)
        return redirect(request.get_full_path())
    page, pairs = page_of(request, curator.doubts(scope), PAIRS_A_PAGE), []
    for doubt in page:
        if len(both := papers.load(curator.scope, [doubt.first_id, doubt.second_id])) == 2:
            pairs.append((doubt, both, side_by_side(both[0].citation, both[1].citation)))
    return render(
        request, "curation/duplicates.html", {"corpus": corpus, "page": page, "pairs": pairs}
    )


@for_curators
def merged(request: HttpRequest, id: int) -> HttpResponse:
    scope = Scope((corpus := Curator(request.user).corpus(id),))
    joined = Record.objects.filter(paper=OuterRef("pk")).exclude(joined_by="")
    page = page_of(request, scope.papers.filter(Exists(joined)).order_by("-pk"), 20)
    rows = [(paper.pk, papers.records_of(paper.pk)) for paper in page]
    return render(request, "curation/merged.html", {"corpus": corpus, "page": page, "rows": rows})
