"""A review's sources and duplicates."""

from datetime import date
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils import timezone

from corpus import queues
from corpus.access import visible_to
from corpus.errors import Refusal
from corpus.typed import number_in, page_of
from litrec.screening import duplicates, reviews, sources, tasks, texts
from litrec.screening.models import Member, Source, Stage
from litrec.screening.pages.frame import for_the_team, page
from search.forms import filter_fields, read_search

PAIRS_A_PAGE = 25


def day_in(given: QueryDict) -> date | None:
    try:
        day = date.fromisoformat(typed) if (typed := given.get("searched")) else None
    except ValueError:
        raise Refusal("Write the day of the search as YYYY-MM-DD.") from None
    if day and (day - timezone.now().date()).days > 1:
        raise Refusal("The day of the search is in the future.")
    return day


def change(request: HttpRequest, member: Member) -> None:
    given, review = request.POST, member.review
    kind = given.get("kind")
    if kind == Source.Kind.FILE:
        files, name, query = (
            request.FILES.getlist("files"),
            given.get("name", ""),
            given.get("strategy", ""),
        )
        sources.from_files(review, files, name, query, day_in(given), "takes_labels" in given)
    elif kind == Source.Kind.PUBMED:
        sources.from_pubmed(review, given.get("query", ""), "is_living" in given)
    elif kind == Source.Kind.LIBRARY:
        sources.from_library(member, read_search(given, visible_to(member.user), member.user)[0])
    elif kind == Source.Kind.KNOWN:
        sources.from_known(member, given.get("ids", ""))
    elif "describe" in given:
        source = sources.one(review, number_in(given, "describe"))
        sources.describe(source, given.get("name", ""), given.get("strategy", ""), day_in(given))
    elif "again" in given:
        sources.look_again(sources.one(review, number_in(given, "again")))
    elif "living" in given:
        source = sources.one(review, number_in(given, "living"))
        sources.set_living(source, not source.next_due)
    elif "remove" in given:
        source = sources.one(review, number_in(given, "remove"))
        if source.status == Source.Status.DONE:
            reviews.require_lead(member)
        sources.remove(source)
    queues.wake(tasks.take_sources)


@for_the_team
def listed(request: HttpRequest, member: Member) -> HttpResponse:
    review, context = member.review, dict[str, Any]()
    if request.method == "POST":
        try:
            change(request, member)
            return redirect("review-sources", review.pk)
        except Refusal as refusal:
            context["refusal"] = refusal
    given = request.POST or request.GET
    repeated = Count("records", filter=Q(records__duplicate_of__isnull=False))
    own = list(review.sources.defer("content").annotate(duplicates=repeated).order_by("pk"))
    context |= filter_fields(given, visible_to(member.user)) | {
        "given": given,
        "kept": [(n, v) for n in ("drop", "words", "line") for v in given.getlist(n) if v],
        "sources": own,
        "is_waiting": any(each.status == Source.Status.WAITING for each in own),
        "unique": review.in_stage(Stage.ABSTRACT).count(),
        "doubts": review.records.filter(duplicate_of=None).exclude(resembles=None).count(),
        "most_bytes": sources.MOST_BYTES,
    }
    return page(
        request, member, "source_table" if "HX-Request" in request.headers else "sources", context
    )


@for_the_team
def pairs(request: HttpRequest, member: Member) -> HttpResponse:
    review, given = member.review, request.POST
    if request.method == "POST":
        if "same" in given:
            duplicates.merge(review, number_in(given, "record"), number_in(given, "other"))
        else:
            duplicates.keep_apart(review, number_in(given, "record"))
        queues.wake(tasks.rank)
        return redirect(request.get_full_path())
    doubts = (
        review.records.filter(duplicate_of=None)
        .exclude(resembles=None)
        .values_list("pk", "resembles")
    )
    removed = review.records.exclude(duplicate_of=None).values_list("pk", "duplicate_of")
    shows_removed = "removed" in request.GET or not doubts.exists()
    shown = page_of(request, (removed if shows_removed else doubts).order_by("pk"), PAIRS_A_PAGE)
    ids = [pk for pair in shown for pk in pair]
    said, origins = (
        texts.as_given(ids),
        dict(review.records.filter(pk__in=ids).values_list("pk", "source__name")),
    )
    context = {
        "page": shown,
        "pairs": [[(pk, said[pk], origins[pk]) for pk in pair[::-1]] for pair in shown],
        "shows_removed": shows_removed,
        "doubts": doubts.count(),
        "removed": removed.count(),
    }
    return page(request, member, "duplicates", context)
