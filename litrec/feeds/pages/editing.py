"""Describing an interest, and following its topic in PubMed."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import Group
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from corpus import citation, papers
from corpus.errors import Refusal
from corpus.guards import for_admins, for_members
from corpus.twins import twins_of
from corpus.typed import number_in, page_of
from litrec.feeds import following, interests, own_papers, subscribers
from litrec.feeds.models import FollowRule, Interest
from litrec.feeds.reader import Reader
from litrec.people import links
from litrec.people.forms import Checkboxes
from search.forms import corpora_named, filter_fields, read_search

RATED_A_PAGE = 50


def as_form(reader: Reader, interest: Interest) -> QueryDict:
    fields = interests.as_json(reader, interest)
    fields |= fields.pop("search_options") | {"q": fields.pop("search"), "complete": 1}
    fields |= {name: "\n".join(fields[name]) for name in ("concepts", "authors")}
    given = QueryDict(mutable=True)
    for name, value in fields.items():
        given.setlist(
            name, [str(each) for each in (value if isinstance(value, list) else [value]) if each]
        )
    return given


def wishes_in(given: QueryDict, reader: Reader) -> interests.Wishes:
    asked, _ = read_search(given, reader.scope, reader.user)
    # What was chosen about one query does not hold for another.
    is_same = " ".join(given.get("options_for", asked.text).split()) == " ".join(asked.text.split())
    options = {"drop": list(asked.dropped), "words": asked.as_words, "line": asked.line}
    return interests.Wishes(
        asked.filters,
        bool(corpora_named(given)),
        given.get("name", ""),
        given.get("sentence", ""),
        re.split(r"[\n;]", given.get("concepts", "")),
        re.split(r"[\n;]", given.get("authors", "")),
        asked.text,
        {name: value for name, value in options.items() if value and is_same},
        is_alert=bool(given.get("is_alert")),
        # Only the whole form has a box for it.
        in_digest=bool(given.get("in_digest") or "complete" not in given),
        keeps_closed=bool(given.get("keeps_closed")),
    )


def rated_page(request: HttpRequest, reader: Reader, interest: Interest) -> dict[str, Any]:
    liked, disliked = reader.rated(interest)
    own = interest.own_papers.order_by("-pk").values_list("pk", flat=True)
    listed = [
        *(("liked", pk) for pk in liked),
        *(("own", pk) for pk in own),
        *(("disliked", pk) for pk in disliked),
    ]
    page = page_of(request, listed, RATED_A_PAGE)
    loaded = {
        p.id: p for p in papers.load(reader.scope, [pk for kind, pk in page if kind != "own"])
    }
    contents = interest.own_papers.in_bulk([pk for kind, pk in page if kind == "own"])
    rows = [
        {
            "kind": kind,
            "id": pk,
            "citation": citation.decode(contents[pk].content)
            if kind == "own"
            else loaded[pk].citation,
        }
        for kind, pk in page
        if pk in (contents if kind == "own" else loaded)
    ]
    return {"rated": rows, "page": page}


@for_members
def edit(request: HttpRequest, id: int | None = None) -> HttpResponse:
    reader, context = Reader.now(request.user), dict[str, Any]()
    interest = None if id is None else interests.owned(request.user, id)
    given = as_form(reader, interest) if interest else request.GET.copy()
    if "sentence" in request.GET:
        given["sentence"] = request.GET["sentence"]
    if request.method == "POST":
        given = request.POST
        try:
            wishes = wishes_in(given, reader)
            files = request.FILES.getlist("files")
            likes = own_papers.read_likes(reader.scope, given.get("ids", ""), files)
            saved, remarks = interests.save(reader, wishes, likes, interest)
        except Refusal as refusal:
            context |= {"refusal": refusal, "had_files": bool(request.FILES)}
            interest = interest and interests.owned(request.user, interest.pk)
        else:
            subscribers.change(request.user, site_url=links.site_url(request))
            for remark in remarks:
                messages.warning(request, remark)
            return redirect(saved)
    context |= {"interest": interest, "given": given, **filter_fields(given, reader.scope)}
    context["kept"] = [(n, v) for n in ("drop", "words", "line") for v in given.getlist(n) if v]
    context["most_bytes"], context["most_papers"] = own_papers.MOST_BYTES, own_papers.MOST_PAPERS
    context |= rated_page(request, reader, interest) if interest else {}
    return render(request, "feeds/edit.html", context, status=400 if "refusal" in context else 200)


@require_POST
@for_members
def change(request: HttpRequest, id: int) -> HttpResponse:
    interest, given = interests.owned(request.user, id), request.POST
    if "delete" in given:
        interests.delete(interest)
        messages.success(request, f"“{interest}” is deleted.")
        return redirect("home")
    if "own" in given or "paper" in given:
        interest.own_papers.filter(pk=number_in(given, "own")).delete()
        paper_id = number_in(given, "paper")
        interest.ratings.filter(paper__in=twins_of([paper_id])[paper_id]).delete()
        return redirect(
            f"{reverse('edit-interest', args=[id])}?page={number_in(given, 'page')}#rated"
        )
    if "atom" in given:
        interests.set_atom(interest, given["atom"] == "on")
    elif "unfollow" in given:
        following.stop(interest)
    elif "query" in given:
        try:
            total = following.start(interest, given["query"])
            first = min(total, following.FIRST_FETCH)
            messages.success(
                request,
                f"PubMed has {total:,} paper{pluralize(total)}. "
                f"The newest {first:,} are on their way, "
                "and new ones will follow daily.",
            )
        except Refusal as refusal:
            messages.error(
                request, f"{str(refusal).removesuffix('.')}. Your query: {given['query'][:300]}"
            )
    return redirect(interest)


class FollowRuleForm(forms.ModelForm):
    groups = Checkboxes(Group.objects.order_by("name"), required=False, label="The members of")

    class Meta:
        model = FollowRule
        fields = ["everyone", "groups"]


@for_admins
def follow_rule(request: HttpRequest) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    form = FollowRuleForm(data, instance=FollowRule.objects.first() or FollowRule(pk=1))
    if form.is_valid():
        form.save()
        messages.success(request, "This is saved.")
        return redirect("follow-rule")
    context = {"form": form, "corpus": following.CORPUS, "most": following.MOST_FOLLOWS}
    return render(request, "feeds/follow_rule.html", context)
