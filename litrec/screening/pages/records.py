"""The list of a review's records, with its filters, bulk decisions and export."""

import secrets
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect

from corpus import queues
from corpus.errors import Refusal
from corpus.typed import number_in, page_of
from litrec.screening import decisions, exports, tasks
from litrec.screening.advice import counted
from litrec.screening.decisions import Choice
from litrec.screening.marking import Marked
from litrec.screening.models import Member, Source, Stage, State, Way
from litrec.screening.pages.frame import for_the_team, page, stage_in
from litrec.screening.selection import TO_RESOLVE, Selection, tagged
from litrec.screening.sight import Sight

A_PAGE = 50


def selection_in(given: QueryDict) -> Selection:
    words = {name: given.get(name, "") for name in ("q", "state", "mine", "tag")}
    return Selection(stage=stage_in(given), source=number_in(given, "source"), **words)


def in_bulk(request: HttpRequest, member: Member, selection: Selection) -> None:
    given = request.POST
    if "undo" in given:
        undone = decisions.undo(member, given.get("undo", ""))
        messages.success(request, f"{counted(len(undone), 'decision is', 'decisions are')} undone.")
        return
    records = selection.for_bulk(Sight(member))
    if "all" not in given:
        ticked = [number_in({"id": each}, "id") for each in given.getlist("record")]
        records = member.review.records.filter(pk__in=ticked)
    elif records.count() != number_in(given, "all") and not decisions.is_repeated(
        member, given.get("key", "")
    ):
        raise Refusal("The list has changed since you saw it, so nothing was decided. Look again.")
    choice = Choice(selection.stage, given.get("verdict", ""), given.get("reason", ""))
    decisions.decide_in_bulk(member, given.get("key", ""), records, choice)


@for_the_team
def listed(request: HttpRequest, member: Member) -> HttpResponse:
    review, selection, context = member.review, selection_in(request.GET), dict[str, Any]()
    if request.method == "POST":
        try:
            in_bulk(request, member, selection)
            queues.wake(tasks.rank)
            return redirect(request.get_full_path())
        except Refusal as refusal:
            context["refusal"] = refusal
    sight, stage = Sight(member), selection.stage
    shown = page_of(request, selection.ids(sight), A_PAGE)
    states = [each for each in State if each != State.MISSING or stage == Stage.FULL_TEXT]
    latest = decisions.latest(member, stage)
    context |= {
        "page": shown,
        "rows": [
            (
                row,
                row.views[stage],
                sight.ranks.get(row.record.pk),
                Marked(review, row.citation, None),
            )
            for row in sight.rows(list(shown))
            if stage in row.views
        ],
        "selection": selection,
        "stages": Stage.choices,
        "states": []
        if review.is_blind(stage)
        else [(TO_RESOLVE, "Conflict or maybe"), *((s.value, s.label) for s in states)],
        "own_states": [(s.value, s.label) for s in states if s not in (State.CONFLICT, State.HALF)],
        "sources": review.sources.defer("content").filter(status=Source.Status.DONE),
        "tags": list(tagged(sight)),
        "bulk_size": selection.for_bulk(sight).count(),
        "key": secrets.token_hex(16),
        "formats": exports.OFFERED,
    }
    if latest and latest.way == Way.BULK:
        context |= {
            "latest": latest,
            "latest_size": member.decisions.filter(key=latest.key).count(),
        }
    return page(request, member, "records", context)


@for_the_team
def export(request: HttpRequest, member: Member) -> HttpResponseBase:
    return exports.exported(member, selection_in(request.GET), request.GET.get("format", "csv"))
