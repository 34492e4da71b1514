from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError

from biotext.errors import Unavailable
from biotext.interchange import FORMATS, FormatName
from corpus import queues
from corpus.access import is_admin
from ingest import tasks
from litrec.annotating import corrections, own_text

router = Router(tags=["annotating"])


class TextIn(Schema):
    text: str = Field(
        description=f"Plain text or PubTator, of up to {own_text.LONGEST_REQUEST:,} characters."
    )
    format: FormatName = "bioc"


class NameIn(Schema):
    name: str
    concept: str = Field("", description="An id. A block without one stops every match.")
    action: Literal["synonym", "block"] = "synonym"


def require_admin(request: HttpRequest) -> None:
    if not is_admin(request.user):
        raise HttpError(403 if request.user.is_authenticated else 401, "This is for admins.")


@router.post("/annotate")
def annotate(request: HttpRequest, asked: TextIn) -> HttpResponse:
    """The entities and relations in any text. Nothing is stored."""
    try:
        results = own_text.annotate_request(asked.text)
    except Unavailable as missing:
        raise HttpError(503, own_text.NOT_READY) from missing
    chosen = FORMATS[asked.format]
    headers = {"Content-Type": chosen.media_type, "Cache-Control": "no-store"}
    return HttpResponse(chosen.write(results), headers=headers)


@router.get("/names", response=list[dict[str, Any]])
def names(request: HttpRequest) -> Any:
    """The site's synonyms and blocks, the newest first."""
    require_admin(request)
    return corrections.listed()


@router.post("/names", response={201: dict[str, Any]})
def add_name(request: HttpRequest, asked: NameIn) -> Any:
    """Papers that hold the name are annotated again in the background."""
    require_admin(request)
    added = corrections.add(request.user, asked.name, asked.concept, asked.action == "block")
    queues.wake(tasks.advance)
    return Status(201, corrections.as_json(added))


@router.delete("/names/{int:id}", response={204: None})
def remove_name(request: HttpRequest, id: int) -> Any:
    require_admin(request)
    corrections.remove(id)
    queues.wake(tasks.advance)
    return Status(204, None)
