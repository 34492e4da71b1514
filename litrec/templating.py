"""What every template can use."""

from typing import Any
from urllib.parse import quote

from django import template
from django.http import HttpRequest

from corpus import progress
from corpus.access import is_admin

register = template.Library()
register.filter("duration", progress.in_words)


@register.filter
def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}"


def site_state(request: HttpRequest) -> dict[str, Any]:
    admin = hasattr(request, "user") and is_admin(request.user)
    return {"is_admin": admin, "missing": lambda: progress.problems(with_causes=admin)}
