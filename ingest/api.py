from typing import Any

from django.http import HttpRequest
from ninja import File, Form, Router, Schema, Status, UploadedFile
from ninja.errors import HttpError

from corpus import queues
from corpus.access import is_curator
from corpus.errors import NotFound
from ingest import submit, tasks
from ingest.models import Import

router = Router(tags=["imports"])


class ProblemOut(Schema):
    where: str
    why: str


class ImportOut(Schema):
    id: int
    state: Import.State
    read: int
    added: int
    updated: int
    duplicates: int
    deleted: int
    rejected: int
    problems: list[ProblemOut]


def require_curator(request: HttpRequest) -> None:
    if not is_curator(request.user):
        raise HttpError(
            403 if request.user.is_authenticated else 401, "This is for curators and admins."
        )


def described(job: Import) -> dict[str, Any]:
    return {"id": job.pk, "state": job.state, **job.report()}


@router.post("/imports", response={202: ImportOut})
def start_import(request: HttpRequest, corpus: Form[str], files: File[list[UploadedFile]]) -> Any:
    """Upload files into a corpus, which is created if need be."""
    require_curator(request)
    job = submit.submit_upload(files, submit.corpus_named(corpus, request.user), request.user)
    queues.wake(tasks.store)
    return Status(202, described(job))


@router.get("/imports/{int:id}", response=ImportOut)
def import_report(request: HttpRequest, id: int) -> Any:
    """An import's counts so far. They are final once `state` is `done` or `failed`."""
    require_curator(request)
    if job := Import.seen_by(request.user).filter(pk=id).first():
        return described(job)
    raise NotFound(f"There is no import {id}.")
