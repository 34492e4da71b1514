"""The pages of reading lists, and of hidden papers."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache

from corpus import papers
from corpus.access import visible_to
from corpus.errors import Refusal
from corpus.guards import for_members
from corpus.typed import number_in, page_of
from litrec.feeds import lists, reactions, retractions
from litrec.feeds.models import ReadingList
from litrec.feeds.reader import Reader, paper_ids
from search.listing import listing
from search.similar.finder import typed_in

A_PAGE = 50
SIMILAR_TO = 20


@for_members
def overview(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    if request.method == "POST":
        try:
            return redirect(lists.named(ReadingList(user=user), request.POST.get("name", "")))
        except Refusal as refusal:
            messages.error(request, str(refusal))
    seen = ReadingList.seen_by(user).annotate(size=Count("entries")).select_related("user")
    context = {
        "lists": seen.prefetch_related("colleagues", "groups").order_by("name"),
        "retracted": retractions.notices(Reader.now(user)),
        "hidden": user.seen.filter(is_hidden=True).count(),
    }
    return render(request, "feeds/lists.html", context)


def add_typed(request: HttpRequest, shown: ReadingList) -> None:
    scope, typed = visible_to(request.user), typed_in(request.POST["ids"])
    if len(typed) > lists.MOST_ENTRIES:
        raise Refusal(lists.TOO_MANY)
    lacking = dict.fromkeys(each for each in typed if not papers.identified_by(scope, each))
    found = [
        papers.resolve(scope, each)
        for each in typed
        if each not in lacking or len(lacking) == len(typed)
    ]
    lists.add(request.user, shown, found)
    if lacking:
        names = Truncator(", ".join(lacking)).chars(500)
        messages.warning(request, f"Left out, since the library lacks them: {names}")


def change(request: HttpRequest, shown: ReadingList) -> HttpResponse:
    user: Any = request.user
    given, paper_id = request.POST, number_in(request.POST, "paper")
    here = f"{shown.get_absolute_url()}?page={number_in(given, 'page') or 1}"
    if "remove" in given:
        lists.remove(user, shown, paper_id, with_notes=True)
    elif "note" in given:
        lists.write_note(user, shown, paper_id, given["note"])
        if "HX-Request" in request.headers:
            return HttpResponse("Saved.")
        here += f"#paper-{paper_id}"
    elif "ids" in given:
        add_typed(request, shown)
    elif "unavailable" in given:
        lists.remove_unavailable(visible_to(user), lists.owned(user, shown.pk))
    elif "leave" in given:
        shown.colleagues.remove(user)
        return redirect("lists")
    elif "delete" in given:
        lists.owned(user, shown.pk).delete()
        messages.success(request, f"“{shown}” is deleted.")
        return redirect("lists")
    elif "name" in given:
        people, groups = given.get("colleagues", ""), given.getlist("groups")
        lists.save(lists.owned(user, shown.pk), given["name"], people, groups)
        messages.success(request, "This is saved.")
    return redirect(here)


@never_cache
@for_members
def one(request: HttpRequest, id: int) -> HttpResponse:
    user: Any = request.user
    shown, scope, context = lists.readable(user, id), visible_to(user), dict[str, Any]()
    if request.method == "POST":
        try:
            return change(request, shown)
        except Refusal as refusal:
            if "HX-Request" in request.headers:
                raise
            context["refusal"] = refusal
    rows, unavailable = lists.rows_of(scope, shown)
    page = page_of(request, rows, A_PAGE)
    by_id = {row.paper_id: row for row in page}
    context |= listing(papers.load(scope, by_id))
    for row in context["rows"]:
        entry = by_id[row["paper"].id]
        row |= {"entry": entry.entries[-1], "note": entry.note_by(user)}
        row["others"] = [note for note in entry.notes if note.user != user]
    context |= {
        "list": shown,
        "page": page,
        "is_own": shown.user == user,
        "unavailable": len(unavailable),
        "colleagues": list(shown.colleagues.order_by("username")),
        "shared_groups": list(shown.groups.all()),
        "groups": lists.groups_offered(shown),
        "latest": " ".join(f"litrec:{row.paper_id}" for row in rows[:SIMILAR_TO]),
    }
    return render(request, "feeds/list.html", context, status=400 if "refusal" in context else 200)


@for_members
def export(request: HttpRequest, id: int) -> HttpResponseBase:
    user, name = request.user, request.GET.get("format", "ris")
    return lists.exported(user, visible_to(user), lists.readable(user, id), name)


@for_members
def hidden(request: HttpRequest) -> HttpResponse:
    reader = Reader.now(request.user)
    if request.method == "POST":
        paper = papers.get(reader.scope, number_in(request.POST, "paper"))
        reactions.react(reader, paper, "unhide")
        return redirect(request.get_full_path())
    ids = reader.current(paper_ids(reader.user.seen.filter(is_hidden=True)))
    page = page_of(request, ids, A_PAGE)
    return render(
        request, "feeds/hidden.html", {"page": page, "papers": papers.load(reader.scope, page)}
    )
