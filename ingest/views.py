from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpus import health, queues
from corpus.access import Scope, visible_to
from corpus.errors import Refusal
from corpus.guards import for_curators
from corpus.progress import paper_count, progress
from ingest import runner, submit, tasks
from ingest.forms import TopicForm, UploadForm
from ingest.models import Import

RECENT_IMPORTS = 20


@for_curators
def add_papers(request: HttpRequest) -> HttpResponse:
    way = request.POST.get("way")
    user = request.user
    topic = TopicForm(
        user, request.POST if way == "topic" else None, initial={"topic": request.GET.get("topic")}
    )
    upload = UploadForm(user, request.POST, request.FILES) if way == "upload" else UploadForm(user)
    try:
        if topic.is_valid():
            query, limit = topic.cleaned_data["topic"], topic.cleaned_data["limit"]
            return started(submit.submit_topic(query, limit, topic.chosen_corpus(query), user))
        if upload.is_valid():
            corpus = upload.chosen_corpus(submit.DEFAULT_CORPUS)
            return started(submit.submit_upload(upload.cleaned_data["files"], corpus, user))
    except Refusal as refusal:
        (topic if way == "topic" else upload).add_error("corpus", str(refusal))
    scope = visible_to(user)
    context = {
        "topic": topic,
        "upload": upload,
        "corpora": scope.corpora,
        "is_empty": not paper_count(scope),
        "imports": Import.seen_by(user).select_related("corpus").order_by("-pk")[:RECENT_IMPORTS],
    }
    return render(request, "ingest/add.html", context)


def started(job: Import) -> HttpResponse:
    queues.wake(tasks.store)
    return redirect(job)


@for_curators
def import_page(request: HttpRequest, id: int) -> HttpResponse:
    job = get_object_or_404(Import.seen_by(request.user), pk=id)
    state = progress(Scope((job.corpus,)))
    context = {"job": job, "progress": state, "is_busy": bool(state.notes) or not job.is_finished}
    return render(request, "ingest/import.html", context)


@require_POST
@for_curators
def resume_import(request: HttpRequest, id: int) -> HttpResponse:
    job = get_object_or_404(Import.seen_by(request.user), pk=id)
    runner.resume(job)
    return started(job)


@require_POST
@for_curators
def retry_downloads(request: HttpRequest) -> HttpResponse:
    health.retry_now()
    queues.wake(tasks.advance)
    return redirect("corpora")
