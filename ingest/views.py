from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpus.access import Scope, visible_to
from corpus.errors import Refusal
from corpus.guards import for_admins
from corpus.progress import paper_count, progress
from ingest import pipeline, runner, submit, tasks
from ingest.forms import TopicForm, UploadForm
from ingest.models import Import

RECENT_IMPORTS = 20


@for_admins
def add_papers(request: HttpRequest) -> HttpResponse:
    way = request.POST.get("way")
    topic = TopicForm(
        request.POST if way == "topic" else None, initial={"topic": request.GET.get("topic")}
    )
    upload = UploadForm(request.POST, request.FILES) if way == "upload" else UploadForm()
    try:
        if topic.is_valid():
            query, limit = topic.cleaned_data["topic"], topic.cleaned_data["limit"]
            return started(
                submit.submit_topic(query, limit, topic.chosen_corpus(query), request.user)
            )
        if upload.is_valid():
            corpus = upload.chosen_corpus(submit.DEFAULT_CORPUS)
            return started(submit.submit_upload(upload.cleaned_data["files"], corpus, request.user))
    except Refusal as refusal:
        (topic if way == "topic" else upload).add_error("corpus", str(refusal))
    scope = visible_to(request.user)
    context = {
        "topic": topic,
        "upload": upload,
        "corpora": scope.corpora,
        "is_empty": not paper_count(scope),
        "imports": Import.objects.select_related("corpus").order_by("-pk")[:RECENT_IMPORTS],
    }
    return render(request, "ingest/add.html", context)


def started(job: Import) -> HttpResponse:
    tasks.store.delay(job.pk)
    return redirect(job)


@for_admins
def import_page(request: HttpRequest, id: int) -> HttpResponse:
    job = get_object_or_404(Import, pk=id)
    state = progress(Scope((job.corpus,)))
    context = {"job": job, "progress": state, "is_busy": bool(state.notes) or not job.is_finished}
    return render(request, "ingest/import.html", context)


@require_POST
@for_admins
def resume_import(request: HttpRequest, id: int) -> HttpResponse:
    job = get_object_or_404(Import, pk=id)
    runner.resume(job)
    return started(job)


@require_POST
@for_admins
def retry_downloads(request: HttpRequest) -> HttpResponse:
    pipeline.retry_now()
    tasks.prepare_models.delay()
    return redirect("corpora")
