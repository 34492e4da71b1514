"""Reading a search from a page's address."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from corpus.access import Scope
from corpus.errors import Refusal
from search import index
from search.asked import SORTS, Asked, Sort, choices_in
from search.filters import Filters
from search.results import Results

PAGE_SIZE = 20
# Those that decide a result list.
PARAMETERS = ("q", "corpus", "year_from", "year_to", "filter", "sort", "drop", "words", "line")

OFFERED_FILTERS = {
    **{
        f"type:{kind}": kind
        for kind in ("Randomized Controlled Trial", "Meta-Analysis", "Systematic Review", "Review")
    },
    "abstract:yes": "With an abstract",
    "language:English": "In English",
}


class SearchForm(forms.Form):
    year_from = forms.IntegerField(
        required=False, error_messages={"invalid": "A year is a number."}
    )
    year_to = forms.IntegerField(required=False, error_messages={"invalid": "A year is a number."})
    page = forms.IntegerField(
        required=False, min_value=1, error_messages={"min_value": "The first page is 1."}
    )
    first = forms.IntegerField(required=False, min_value=1)
    line = forms.IntegerField(required=False)
    sort = forms.ChoiceField(required=False, choices=[(each, each) for each in SORTS])


def read_form(given: QueryDict, scope: Scope) -> tuple[Filters, dict[str, Any]]:
    form = SearchForm(given)
    if not form.is_valid():
        raise Refusal(next(iter(form.errors.values()))[0])
    chosen = form.cleaned_data
    scope, choices = scope.only(given.getlist("corpus")), choices_in(given.getlist("filter"))
    return Filters(scope, chosen["year_from"], chosen["year_to"], choices), chosen


def read_search(given: QueryDict, scope: Scope, user: Any) -> tuple[Asked, dict[str, Any]]:
    filters, chosen = read_form(given, scope)
    dropped = tuple(each.replace("\0", "")[:40] for each in given.getlist("drop")[:200] if each)
    sort: Sort = chosen["sort"] or "relevance"
    text, as_words = given.get("q", ""), bool(given.get("words"))
    return Asked(text, filters, sort, dropped, as_words, user, chosen["line"]), chosen


def corpora_named(given: QueryDict) -> list[str]:
    return [name for name in given.getlist("corpus") if name.strip()]


def filter_fields(given: QueryDict, scope: Scope) -> dict[str, Any]:
    """For `parts/narrowing.html`."""
    named, chosen = corpora_named(given), [each for each in given.getlist("filter") if each]
    offered = OFFERED_FILTERS | {each: each for each in chosen if each not in OFFERED_FILTERS}
    return {
        "years": [given.get("year_from", ""), given.get("year_to", "")],
        "corpora": [(each, each.name in named) for each in scope.corpora],
        "choices": [(value, label, value in chosen) for value, label in offered.items()],
    }


def narrowing(given: QueryDict) -> str:
    """The end of a link that keeps to the chosen corpora."""
    chosen = corpora_named(given)
    return f"?{urlencode({'corpus': chosen}, doseq=True)}" if chosen else ""


def chosen_results(given: QueryDict, scope: Scope, user: Any) -> list[int]:
    asked, chosen = read_search(given, scope, user)
    return Results(index.current(), asked).ids(chosen["first"])


def page_numbers(page: int, total: int) -> dict[str, int]:
    return {
        "page": page,
        "pages": -(-total // PAGE_SIZE),
        "first_number": (page - 1) * PAGE_SIZE + 1,
    }
