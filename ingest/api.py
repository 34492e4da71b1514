from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile
from ninja.errors import HttpError

from corpus import queues
from corpus.api import curator_of
from ingest import control, submit, tasks
from ingest.models import Import
from ingest.pubmed import eutils
from ingest.pubmed.orders import Order

router = Router(tags=["imports"])


class ProblemOut(Schema):
    where: str
    why: str


class ImportOut(Schema):
    id: int
    name: str
    corpus: str
    state: Import.State
    read: int
    added: int
    updated: int
    duplicates: int
    deleted: int
    rejected: int
    problems: list[ProblemOut]


class PubMedIn(Schema):
    """Give one of `query`, `ids`, `refresh` and `baseline`."""

    corpus: str = ""
    query: str = ""
    limit: int = Field(0, description="Only the newest so many. 0: all.")
    ids: list[str | int] = Field([], description="PMIDs and DOIs.")
    refresh: bool = Field(False, description="Check the corpus's papers for changes in PubMed.")
    baseline: bool = Field(False, description="Load the bulk files. For admins.")
    follow_every_days: int = Field(0, ge=0, le=365, description="0: only this once.")


def started(job: Import) -> Status:
    queues.wake(tasks.store)
    return Status(202, job.as_json())


@router.post("/imports", response={202: ImportOut})
def start_import(request: HttpRequest, corpus: Form[str], files: File[list[UploadedFile]]) -> Any:
    """Upload files into a corpus, which is created if need be."""
    user = curator_of(request).user
    return started(submit.submit_upload(files, submit.corpus_named(corpus, user), user))


@router.get("/imports", response=list[ImportOut])
def imports(request: HttpRequest, offset: int = Query(0, ge=0, le=10**9)) -> Any:
    """A hundred, the newest first."""
    jobs = Import.worth_listing(curator_of(request).actor)[offset : offset + 100]
    return [job.as_json() for job in jobs]


@router.get("/imports/{int:id}", response=ImportOut)
def import_report(request: HttpRequest, id: int) -> Any:
    """An import's counts so far. They are final once it is neither `waiting` nor `running`."""
    return control.find(curator_of(request), id).as_json()


@router.post("/imports/{int:id}/{action}", response={202: ImportOut})
def act_on_import(request: HttpRequest, id: int, action: Literal["cancel", "retry", "undo"]) -> Any:
    return started(control.act(curator_of(request), id, action))


@router.get("/pubmed/count")
def count_in_pubmed(request: HttpRequest, q: str) -> dict[str, Any]:
    """How many papers PubMed has for a query."""
    curator_of(request)
    found = eutils.count(submit.clean_query(q))
    return {"count": found.total, "warnings": found.warnings}


@router.post("/pubmed", response={202: ImportOut})
def fetch_from_pubmed(request: HttpRequest, asked: PubMedIn) -> Any:
    """Fetch papers from PubMed into a corpus, which is created if need be."""
    curator = curator_of(request)
    if asked.baseline and not curator.is_unlimited:
        raise HttpError(403, "The baseline is for admins.")
    fields: dict[str, Any] = asked.dict() | {"ids": "\n".join(map(str, asked.ids))}
    return started(Order(**fields).submit(curator))


@router.post("/follows/{int:id}/run", response={202: ImportOut})
def run_follow(request: HttpRequest, id: int) -> Any:
    """Ask PubMed now. A corpus lists its follows."""
    return started(control.run_follow(curator_of(request), id))


@router.delete("/follows/{int:id}", response={204: None})
def stop_follow(request: HttpRequest, id: int) -> Any:
    control.stop_follow(curator_of(request), id)
    return Status(204, None)
