"""What every template can use."""

from typing import Any
from urllib.parse import quote

from django import template
from django.conf import settings
from django.http import HttpRequest

from corpus import progress
from corpus.access import is_admin, is_curator

register = template.Library()
register.filter("duration", progress.in_words)


@register.filter
def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}"


@register.filter
def with_article(role: str) -> str:
    return f"{'an' if role[0] in 'aeiou' else 'a'} {role}"


def site_state(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    admin = user is not None and is_admin(user)
    return {
        "is_admin": admin,
        "is_curator": user is not None and is_curator(user),
        "sso_name": settings.OIDC_ISSUER and settings.OIDC_NAME,
        "missing": lambda: progress.problems(with_causes=admin),
    }
