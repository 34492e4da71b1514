from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from corpus import health, queues
from corpus.access import Scope, visible_to
from corpus.curator import Curator
from corpus.errors import Refusal
from corpus.guards import for_admins, for_curators
from corpus.progress import paper_count, progress
from ingest import control, submit, tasks
from ingest.forms import CorpusChoice, ListForm, TopicForm, UploadForm
from ingest.models import Import
from ingest.pubmed import eutils

RECENT_IMPORTS = 20
FORMS = {"topic": TopicForm, "list": ListForm, "upload": UploadForm}
STARTERS = {
    "Tau PET": '(tau[tiab] AND "positron emission tomography"[tiab]) AND Alzheimer*[tiab]',
    "Base and prime editing": '"base editing"[tiab] OR "prime editing"[tiab]',
    "Semaglutide trials": 'semaglutide[tiab] AND "randomized controlled trial"[pt]',
    "Suzuki coupling": '"Suzuki-Miyaura"[tiab] AND (palladium[tiab] OR nickel[tiab])',
}


def submitted(form: CorpusChoice, user: Any) -> Import:
    chosen = form.cleaned_data
    if isinstance(form, TopicForm):
        corpus = form.chosen_corpus(chosen["topic"])
        return submit.submit_topic(
            chosen["topic"], chosen["limit"] or 0, corpus, user, chosen["follow"]
        )
    corpus = form.chosen_corpus(submit.DEFAULT_CORPUS)
    if isinstance(form, ListForm):
        job = submit.submit_list(*chosen["ids"], corpus=corpus, user=user)  # type: ignore[misc]
    else:
        job = submit.submit_upload(chosen["files"], corpus, user)
    if chosen["follow"]:
        submit.keep_current(corpus, user, chosen["follow"])
    return job


@for_curators
def add_papers(request: HttpRequest) -> HttpResponse:
    user, way = request.user, request.POST.get("way", "")
    initial = {name: request.GET.get(name) for name in ("topic", "corpus")}
    context: dict[str, Any] = {
        name: kind(user, request.POST, request.FILES)
        if name == way
        else kind(user, initial=initial)
        for name, kind in FORMS.items()
    }
    if (form := context.get(way)) and form.is_valid():
        query = form.cleaned_data.get("topic")
        try:
            if not query or query == request.POST.get("counted"):
                return started(submitted(form, user))
            context |= {"found": eutils.count(query), "counted": query}
        except eutils.PubMedError as error:
            form.add_error("topic", f"{error}.")
        except Refusal as refusal:
            form.add_error("corpus", str(refusal))
    scope = visible_to(user)
    context |= {
        "starters": STARTERS,
        "corpora": scope.corpora,
        "is_empty": not paper_count(scope),
        "imports": Import.worth_listing(user)[:RECENT_IMPORTS],
    }
    return render(request, "ingest/add.html", context)


def started(job: Import) -> HttpResponse:
    queues.wake(tasks.store)
    return redirect(job)


@require_POST
@for_admins
def load_baseline(request: HttpRequest) -> HttpResponse:
    corpus = submit.corpus_named(submit.BULK_CORPUS, request.user)
    return started(submit.from_pubmed(corpus, request.user, 1, is_bulk=True))


@for_curators
def import_page(request: HttpRequest, id: int) -> HttpResponse:
    curator = Curator(request.user)
    job = control.find(curator, id)
    scope = Scope((job.corpus,))
    state = progress(scope)
    context = {
        "job": job,
        "progress": state,
        "is_busy": bool(state.notes) or not job.is_finished,
        "doubts": curator.doubts(scope).count() if job.is_finished else 0,
    }
    return render(request, "ingest/import.html", context)


@require_POST
@for_curators
def act_on_import(request: HttpRequest, id: int, action: str) -> HttpResponse:
    return started(control.act(Curator(request.user), id, action))


@require_POST
@for_curators
def check_corpus(request: HttpRequest, id: int) -> HttpResponse:
    every_days = 7 if "follow" in request.POST else 0
    return started(submit.from_pubmed(Curator(request.user).corpus(id), request.user, every_days))


@require_POST
@for_curators
def run_follow(request: HttpRequest, id: int) -> HttpResponse:
    return started(control.run_follow(Curator(request.user), id))


@require_POST
@for_curators
def stop_follow(request: HttpRequest, id: int) -> HttpResponse:
    return redirect(control.stop_follow(Curator(request.user), id).corpus)


@require_POST
@for_curators
def retry_downloads(request: HttpRequest) -> HttpResponse:
    health.retry_now()
    queues.wake(tasks.advance)
    return redirect("corpora")
