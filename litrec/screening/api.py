import secrets
from dataclasses import asdict
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Field, File, Form, Query, Router, Schema, UploadedFile

from corpus import queues
from corpus.api import as_response, member
from corpus.errors import Refusal
from litrec.screening import decisions, exports, methods, remarks, reviews, serving, sources, tasks
from litrec.screening.advice import advice_for
from litrec.screening.agreement import agreements
from litrec.screening.flow import flow_of
from litrec.screening.models import Member, Stage, usual_reasons
from litrec.screening.selection import Selection
from litrec.screening.sight import Sight
from search.api import QueryIn

router = Router(tags=["reviews"])

Json = dict[str, Any]
LARGEST_ID = 10**15


class ReviewIn(Schema):
    title: str = ""
    question: str = ""
    inclusion: str = ""
    exclusion: str = ""
    include_words: list[str] = []
    exclude_words: list[str] = []
    reasons: list[str] = usual_reasons()
    reviewers_needed: int = Field(1, description="2 for blind double screening.")
    recall: int = 95
    confidence: int = 95
    colleagues: list[str] = Field([], description="Usernames or addresses, to add to the team.")


class ChangeIn(ReviewIn):
    blind_from: int | None = Field(None, description="The first blind stage; 3 for none.")


class SourceIn(Schema):
    pubmed: str = Field("", description="A query for PubMed itself.")
    is_living: bool = False
    library: QueryIn | None = None
    known: list[str] = Field([], description="PMIDs or DOIs of papers known to belong.")


class DecisionIn(Schema):
    record: int = Field(ge=1, le=LARGEST_ID)
    verdict: Literal["include", "exclude", "maybe", "missing"]
    stage: int = 1
    reason: str = ""
    is_final: bool = Field(False, description="It resolves a conflict or a maybe.")
    key: str = Field("", description="Make one up. Sending the same again then changes nothing.")
    note: str | None = None
    tags: list[str] | None = None


class SelectionIn(Schema):
    stage: int = 1
    q: str = ""
    state: str = Field(
        "", description="include, exclude, maybe, missing, conflict, half, open or unresolved."
    )
    mine: str = Field("", description="Your own decision, or open.")
    source: int = Field(0, ge=0, le=LARGEST_ID)
    tag: str = ""


def member_in(request: HttpRequest, review_id: int) -> Member:
    return reviews.member_of(member(request), review_id)


def described(own: Member) -> HttpResponse:
    review = own.review
    names = (
        "id kind name query scope added searched status found labels problems update_of next_due"
    )
    advice = advice_for(own)
    return as_response(
        reviews.as_json(review)
        | {
            "records": review.in_stage(Stage.ABSTRACT).count(),
            "sources": list(review.sources.values(*names.split())),
            "stopping": {"may_stop": advice.may_stop, "sentence": advice.sentence, "p": advice.p},
        }
    )


@router.get("/reviews", response=list[Json])
def own_reviews(request: HttpRequest) -> Any:
    return [reviews.as_json(each.review) for each in reviews.memberships(member(request))]


@router.post("/reviews", response=Json)
def new_review(request: HttpRequest, given: ReviewIn) -> Any:
    protocol = reviews.Protocol(**given.dict(exclude={"colleagues"}))
    return described(reviews.start(member(request), protocol, ", ".join(given.colleagues)))


@router.get("/reviews/{int:id}", response=Json)
def one_review(request: HttpRequest, id: int) -> Any:
    """With its sources, and whether it is safe to stop."""
    return described(member_in(request, id))


@router.patch("/reviews/{int:id}", response=Json)
def change_review(request: HttpRequest, id: int, given: ChangeIn) -> Any:
    lead = member_in(request, id)
    with decisions.changing(review := lead.review):
        changed = given.dict(exclude={"colleagues", "blind_from"}, exclude_unset=True)
        reviews.revise(lead, reviews.Protocol(**asdict(reviews.Protocol.of(review)) | changed))
        reviews.invite(lead, ", ".join(given.colleagues))
        if given.blind_from is not None:
            reviews.set_blind(lead, given.blind_from)
    review.refresh_from_db()
    return described(lead)


@router.delete("/reviews/{int:id}", response={204: None})
def delete_review(request: HttpRequest, id: int) -> HttpResponse:
    reviews.delete(member_in(request, id))
    return HttpResponse(status=204)


@router.post("/reviews/{int:id}/sources", response=Json)
def add_source(request: HttpRequest, id: int, given: SourceIn) -> Any:
    """A worker takes it in. Until then, its status is `waiting`."""
    own = member_in(request, id)
    if sum(map(bool, (given.pubmed, given.library, given.known))) != 1:
        raise Refusal("Give one of pubmed, library and known.")
    if given.library:
        sources.from_library(own, given.library.asked(own.user))
    elif given.known:
        sources.from_known(own, " ".join(given.known))
    else:
        sources.from_pubmed(own.review, given.pubmed, given.is_living)
    queues.wake(tasks.take_sources)
    return described(own)


@router.post("/reviews/{int:id}/files", response=Json)
def add_files(
    request: HttpRequest,
    id: int,
    files: File[list[UploadedFile]] = [],  # noqa: B006
    name: Form[str] = "",
    takes_labels: Form[bool] = True,
) -> Any:
    """`name` is that of the database searched."""
    own = member_in(request, id)
    sources.from_files(own.review, files, name, takes_labels=takes_labels)
    queues.wake(tasks.take_sources)
    return described(own)


@router.post("/reviews/{int:id}/next", response=Json | None)
def next_record(request: HttpRequest, id: int, stage: int = 1) -> Any:
    """Only decisions on records served here count towards stopping. null when none is left."""
    own = member_in(request, id)
    record = serving.next_for(own, stage)
    return as_response(record and Sight(own).row(record).as_json())


@router.post("/reviews/{int:id}/decisions", response=Json)
def decide(request: HttpRequest, id: int, given: DecisionIn) -> Any:
    own, key = member_in(request, id), given.key or secrets.token_hex(16)
    choice = decisions.Choice(given.stage, given.verdict, given.reason, given.is_final)
    with decisions.changing(own.review):
        record = decisions.decide(own, key, given.record, choice)
        tags = None if given.tags is None else ",".join(given.tags)
        remarks.write(own, record.pk, given.stage, given.note, tags)
    tasks.rank_if_due(own.review, given.verdict == "include")
    return as_response(Sight(own).row(record).as_json() | {"key": key})


@router.delete("/reviews/{int:id}/decisions/{key}", response={204: None})
def undo(request: HttpRequest, id: int, key: str) -> HttpResponse:
    decisions.undo(member_in(request, id), key)
    return HttpResponse(status=204)


@router.get("/reviews/{int:id}/records", response=Json)
def records(
    request: HttpRequest,
    id: int,
    chosen: Query[SelectionIn],
    limit: int = Query(100, ge=1, le=1000),
    offset: int = Query(0, ge=0, le=10**9),
) -> Any:
    sight = Sight(member_in(request, id))
    ids = Selection(**chosen.dict()).ids(sight)
    rows = sight.rows(ids[offset : offset + limit])
    results = [row.as_json() | {"rank": sight.ranks.get(row.record.pk)} for row in rows]
    return as_response({"total": len(ids), "results": results})


@router.get("/reviews/{int:id}/export")
def export(
    request: HttpRequest, id: int, chosen: Query[SelectionIn], format: Literal["csv", "ris"] = "csv"
) -> HttpResponseBase:
    return exports.exported(member_in(request, id), Selection(**chosen.dict()), format)


@router.get("/reviews/{int:id}/report", response=Json)
def report(request: HttpRequest, id: int) -> Any:
    """The flow diagram's numbers, the methods paragraph, and Cohen's kappa."""
    own = member_in(request, id)
    flow = flow_of(review := own.review)
    kappas = [
        each._asdict() | {"stage": stage, "first": str(each.first), "second": str(each.second)}
        for stage in Stage.values
        for each in agreements(review, stage)
    ]
    return as_response({"flow": flow, "methods": methods.paragraph(own, flow), "agreement": kappas})
