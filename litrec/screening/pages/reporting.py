"""A review's progress, and its report."""

from itertools import accumulate
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from corpus.errors import NotFound
from litrec.middleware import POLICY
from litrec.screening import diagram, exports, methods, reviews, serving
from litrec.screening.advice import Advice, Urn, advice_for
from litrec.screening.agreement import agreements
from litrec.screening.flow import flow_of, tally
from litrec.screening.models import Member, Review, Stage, State, Vote
from litrec.screening.pages.frame import for_the_team, page

CURVE_WIDTH, CURVE_HEIGHT = 560, 170


def curve_of(advice: Advice) -> dict[str, Any] | None:
    """The includes found against the records screened, as the corners of a staircase."""
    if not (drawn := len(advice.labels)):
        return None
    found = list(accumulate(advice.labels))
    steps = [
        (at + 1, found[at] - rise)
        for at, label in enumerate(advice.labels)
        if label
        for rise in (1, 0)
    ]
    corners = [(0, 0), *steps, (drawn, found[-1])]
    across, up = CURVE_WIDTH / advice.total, CURVE_HEIGHT / max(found[-1], 1)
    points = " ".join(f"{x * across:.1f},{CURVE_HEIGHT - y * up:.1f}" for x, y in corners)
    since = advice.labels[::-1].index(True) if found[-1] else drawn
    return {"points": points, "found": found[-1], "drawn": drawn, "since": since}


def stage_of(member: Member, stage: Stage) -> dict[str, Any]:
    review: Review = member.review
    team = list(reviews.team_of(review))
    votes = Vote.objects.filter(member__in=team, stage=stage, is_final=False)
    done = dict(votes.values_list("member").annotate(Count("record", distinct=True)).order_by())
    states = {} if review.is_blind(stage) else tally(review.in_stage(stage), f"state_{stage}")
    return {
        "stage": stage,
        "is_blind": review.is_blind(stage),
        "total": review.in_stage(stage).count(),
        "states": [(each, states[each]) for each in State if each in states],
        "done": [(each, done.get(each.pk, 0)) for each in team],
        "left": serving.left_for(member, stage).count(),
        "unresolved": serving.unresolved(review, stage).count(),
        "agreements": agreements(review, stage),
    }


@for_the_team
def summary(request: HttpRequest, member: Member) -> HttpResponse:
    review = member.review
    advice, reached = advice_for(member), list(Stage)[: 1 if review.is_blind(Stage.ABSTRACT) else 2]
    context: dict[str, Any] = {
        "advice": advice,
        "curve": curve_of(advice),
        "stages": [stage_of(member, each) for each in reached],
    }
    if advice.labels and not review.goal.is_met(advice.p or 0):
        urn = Urn(review)
        context["distance"] = urn.distance(urn.of_the_team()[0])
    context["failed"] = review.sources.filter(status="failed").exists()
    return page(request, member, "summary", context)


@for_the_team
def report(request: HttpRequest, member: Member) -> HttpResponse:
    review, context = member.review, dict[str, Any](formats=exports.OFFERED)
    if not review.is_blind(Stage.ABSTRACT):
        flow = flow_of(review)
        context["boxes"] = ". ".join(
            line for row in diagram.boxes_of(flow) for box in row for line in box
        )
        context["methods"] = methods.paragraph(member, flow)
        context["is_full_text_blind"] = review.is_blind(Stage.FULL_TEXT)
    return page(request, member, "report", context)


@for_the_team
def flow_diagram(request: HttpRequest, member: Member, kind: str) -> HttpResponse:
    if kind not in diagram.FORMATS:
        raise NotFound("The diagram comes as svg or png.")
    response = HttpResponse(diagram.drawn(flow_of(member.review), kind), diagram.FORMATS[kind])
    response["Content-Disposition"] = content_disposition_header(False, f"prisma.{kind}") or ""
    response["Content-Security-Policy"] = f"{POLICY}; style-src 'unsafe-inline'"
    return response
