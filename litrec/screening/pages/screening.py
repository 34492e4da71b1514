"""One record at a time: served in order, from the conflict queue, or chosen from the list."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST

from corpus.errors import Refusal
from corpus.typed import number_in
from litrec.screening import decisions, enrichment, remarks, serving, tasks, texts
from litrec.screening.advice import advice_for
from litrec.screening.decisions import Choice
from litrec.screening.marking import Marked
from litrec.screening.models import UNRESOLVED, Member, Record, Source, Stage, State, Way
from litrec.screening.pages.frame import for_the_team, page, stage_in
from litrec.screening.sight import Sight
from search.markup import LABELS, Legend

SERVE, RESOLVE, ONE = "serve", "resolve", "one"


def desk(
    request: HttpRequest, member: Member, mode: str, stage: int, record_id: int = 0
) -> HttpResponse:
    """The page comes empty, since serving a record is a change, which a GET must not make."""
    context = {
        "mode": mode,
        "stage": stage,
        "record_id": record_id,
        "legend": Legend(LABELS, True, False),
    }
    context["tab"] = {RESOLVE: "conflicts", ONE: "records"}.get(mode, f"screen-{stage}")
    try:
        decisions.require_open(member.review, stage)
        if mode == RESOLVE and member.review.is_blind(stage):
            raise Refusal("Conflicts are shown once the blind is lifted.")
    except Refusal as refusal:
        return page(request, member, "closed", context | {"why": refusal})
    return page(request, member, "desk", context)


@for_the_team
def screen(request: HttpRequest, member: Member) -> HttpResponse:
    return desk(request, member, SERVE, stage_in(request.GET))


@for_the_team
def conflicts(request: HttpRequest, member: Member) -> HttpResponse:
    """Of the first stage that has any, unless one is asked for."""
    review = member.review
    having = (
        s.value for s in Stage if not review.is_blind(s) and serving.unresolved(review, s).exists()
    )
    return desk(request, member, RESOLVE, number_in(request.GET, "stage", 9) or next(having, 1))


@for_the_team
def one(request: HttpRequest, member: Member, record: int) -> HttpResponse:
    return desk(
        request, member, ONE, stage_in(request.GET), decisions.main_record(member.review, record).pk
    )


def carried_out(member: Member, stage: int, given: QueryDict) -> Record | None:
    """Returns the record to show again, if any."""
    action, record_id, key = given.get("action"), number_in(given, "record"), given.get("key", "")
    if record_id:
        remarks.write(member, record_id, stage, given.get("note"), given.get("tags"))
    if action == "decide":
        choice = Choice(
            stage,
            given.get("verdict", ""),
            given.get("reason", ""),
            bool(given.get("final")),
            number_in(given, "seen"),
        )
        decisions.decide(member, key, record_id, choice)
        tasks.rank_if_due(member.review, choice.verdict == State.INCLUDE)
    elif action == "undo":
        first, *others = decisions.undo(member, given.get("undoes", ""))
        record = decisions.main_record(member.review, first.record_id)
        if (
            first.way == Way.SERVED
            and serving.left_for(member, first.stage).filter(pk=record.pk).exists()
        ):
            serving.offer(member, first.stage, record.pk)
        is_in_stage = member.review.in_stage(stage).filter(pk=record.pk).exists()
        return record if is_in_stage and not others else None
    return None


def following(member: Member, stage: int, mode: str, record_id: int) -> Record | None:
    if mode == ONE:
        return decisions.main_record(member.review, record_id)
    if mode == SERVE:
        return serving.next_for(member, stage)
    waiting = serving.unresolved(member.review, stage).order_by("pk")
    return waiting.filter(pk__gt=record_id).first() or waiting.first()


def card_of(member: Member, stage: int, record: Record) -> dict[str, Any]:
    row = Sight(member).row(record)
    if not (view := row.views.get(stage)):
        raise Refusal("This record is not included by its title and abstract.")
    own = [
        r
        for r in row.remarks
        if (r.member_id, r.stage, r.record_id) == (member.pk, stage, record.pk)
    ]
    return {
        "row": row,
        "view": view,
        "text": Marked(member.review, row.citation, enrichment.entities_of(record.pk)),
        "own_remark": next(iter(own), None),
        "other_remarks": [each for each in row.remarks if each not in own],
        "seen": max((each.pk for each in view.log), default=0),
        "is_final": view.state in UNRESOLVED or any(each.is_final for each in view.votes),
    }


@require_POST
@for_the_team
def act(request: HttpRequest, member: Member) -> HttpResponse:
    given, review = request.POST, member.review
    stage, mode = stage_in(given), given.get("mode", SERVE)
    again = carried_out(member, stage, given)
    if given.get("action") == "remark" or "resent" in given:
        return HttpResponse(status=204)
    decisions.require_open(review, stage)
    record = again or following(member, stage, mode, number_in(given, "record"))
    context: dict[str, Any] = {"review": review, "member": member, "mode": mode, "stage": stage}
    if record:
        context |= card_of(member, stage, record)
    else:
        context["is_being_filled"] = review.sources.filter(status=Source.Status.WAITING).exists()
        context["is_held"] = mode == SERVE and serving.left_for(member, stage).exists()
    if (latest := decisions.latest(member, stage)) and (latest.is_final or mode != RESOLVE):
        context |= {
            "latest": latest,
            "latest_title": texts.citations_of([latest.record_id])[latest.record_id].title,
        }
    if mode == RESOLVE:
        context["left"] = serving.unresolved(review, stage).count()
    context["done"] = member.votes.filter(stage=stage, is_final=False).count()
    return render(request, "screening/card.html", context)


@for_the_team
def progress(request: HttpRequest, member: Member) -> HttpResponse:
    """Fetched apart from the records, which then need not wait for it."""
    decisions.require_open(member.review, stage := stage_in(request.GET))
    advice = advice_for(member) if stage == Stage.ABSTRACT else None
    context = {"advice": advice, "left": serving.left_for(member, stage).count()}
    return render(request, "screening/progress.html", context)
