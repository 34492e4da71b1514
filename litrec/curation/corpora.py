"""The pages of one corpus."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from corpus import history, papers, queues
from corpus.access import Scope, is_curator, visible_to
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.guards import for_curators, for_readers
from corpus.models import Corpus
from corpus.progress import paper_count, progress
from corpus.typed import page_of
from ingest import submit, tasks
from ingest.models import Import
from litrec.curation.forms import CorpusForm
from litrec.curation.overview import overview
from litrec.curation.selection import from_search
from search import index
from search.chart import bars_of
from search.forms import chosen_results


@for_readers
def corpus_page(request: HttpRequest, scope: Scope, id: int) -> HttpResponse:
    curator = Curator(request.user) if is_curator(request.user) else None
    corpus = (curator.scope if curator else scope).by_id(id)
    report = overview(corpus, index.current(), curator)
    context = {
        "corpus": corpus,
        "report": report,
        "narrowing": f"?{urlencode({'corpus': corpus.name})}",
        "bars": bars_of(report["years"]),
        "progress": progress(Scope((corpus,))),
    }
    return render(request, "curation/corpus.html", context)


@for_curators
def settings(request: HttpRequest, id: int = 0) -> HttpResponse:
    curator = Curator(request.user)
    corpus = curator.corpus(id) if id else Corpus()
    form = CorpusForm(request.POST or None, request.user, corpus)
    if form.is_valid():
        try:
            return redirect(curator.save(Corpus(pk=corpus.pk), **form.corpus_fields()))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {"corpus": corpus, "form": form, "size": id and paper_count(Scope((corpus,)))}
    return render(request, "curation/settings.html", context)


@require_POST
@for_curators
def archive(request: HttpRequest, id: int) -> HttpResponse:
    curator = Curator(request.user)
    return redirect(curator.save(curator.corpus(id), is_archived="back" not in request.POST))


@require_POST
@for_curators
def delete(request: HttpRequest, id: int) -> HttpResponse:
    curator = Curator(request.user)
    corpus = curator.corpus(id)
    if request.POST.get("name", "").strip().casefold() != corpus.name.casefold():
        messages.error(request, "Nothing was deleted: type the corpus's name to confirm.")
        return redirect("corpus-settings", id)
    curator.delete(corpus)
    queues.wake(tasks.store)
    messages.success(request, f"The corpus “{corpus}” is deleted.")
    return redirect("corpora")


@for_curators
def imports(request: HttpRequest, id: int) -> HttpResponse:
    corpus = Curator(request.user).corpus(id)
    page = page_of(request, Import.worth_listing(request.user).filter(corpus=corpus))
    return render(request, "curation/imports.html", {"corpus": corpus, "page": page})


@for_curators
def events(request: HttpRequest, id: int = 0) -> HttpResponse:
    corpus = Curator(request.user).corpus(id) if id else None
    rows = history.seen_by(request.user)
    page = page_of(request, rows.filter(corpus=corpus) if corpus else rows)
    return render(request, "curation/history.html", {"corpus": corpus, "page": page})


@for_curators
def removed(request: HttpRequest, id: int) -> HttpResponse:
    corpus = Curator(request.user).corpus(id)
    page = page_of(request, corpus.removals.filter(paper__is_deleted=False).order_by("-pk"))
    rows = papers.load_unchecked([each.paper_id for each in page])
    return render(request, "curation/removed.html", {"corpus": corpus, "page": page, "rows": rows})


@require_POST
@for_curators
def change_members(request: HttpRequest) -> HttpResponse:
    """Add to a corpus, or remove from it, one paper or the results of a search."""
    curator, given = Curator(request.user), request.POST
    if "restore" in given:
        removals = curator.corpus(given.get("target", "")).removals
        ids, origin = list(removals.values_list("paper_id", flat=True)), "back"
    elif "paper" in given:
        ids, origin = (
            [int(each) for each in given.getlist("paper") if each.isdecimal() and len(each) < 16],
            "",
        )
    else:
        ids = chosen_results(given, visible_to(request.user), request.user)
        origin = from_search(given.get("q", ""))
    if "remove" in given:
        corpus = curator.corpus(given["remove"] or given.get("target", ""))
        count = curator.remove(corpus, ids, origin)["removed"]
        messages.success(
            request, f"Removed from “{corpus}”: {count:,}. You can put papers back here."
        )
        return redirect("removed", corpus.pk)
    corpus = submit.corpus_named(given.get("target", ""), request.user)
    counts = curator.add(corpus, ids, origin)
    said = f"Added: {counts['added']:,}. There already: {counts['already_there']:,}."
    if counts["private"]:
        said += f" Left out, since they are another corpus's private papers: {counts['private']:,}."
    messages.success(request, said)
    return redirect(corpus)
