"""What every template can use."""

from typing import Any
from urllib.parse import quote

from django import template
from django.conf import settings
from django.http import HttpRequest

from corpus import progress
from corpus.access import is_admin, is_curator
from corpus.citation import Citation
from corpus.export import FORMATS
from corpus.papers import FullPaper
from ingest import follows
from litrec.feeds.pages.reacting import Marked
from litrec.people import mail
from search.markup import LABELS

CORPUS_TABS = {
    "corpus": "Overview",
    "corpus-imports": "Imports",
    "duplicates": "Possible duplicates",
    "merged": "Merged",
    "removed": "Removed",
    "corpus-history": "History",
    "corpus-settings": "Settings",
}

register = template.Library()
register.filter("duration", progress.in_words)


@register.filter
def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}"


@register.filter
def citation_tags(citation: Citation) -> list[tuple[str, Any]]:
    """Highwire's, which Zotero and Google Scholar read."""
    first_page, _, last_page = citation.pages.partition("-")
    tags = [
        *(("author", name) for name in citation.authors),
        *(
            (name, getattr(citation, name))
            for name in "title volume issue issn doi pmid abstract".split()
        ),
        ("publication_date", citation.date.replace("-", "/") or citation.year),
        ("journal_title", citation.journal),
        ("journal_abbrev", citation.journal_abbreviation),
        ("firstpage", first_page),
        ("lastpage", last_page),
        ("keywords", "; ".join(citation.keywords)),
    ]
    return [(name, value) for name, value in tags if value]


@register.filter
def type_label(kind: str) -> str:
    return LABELS.get(kind, kind)


@register.filter
def with_article(role: str) -> str:
    return f"{'an' if role[0] in 'aeiou' else 'a'} {role}"


@register.inclusion_tag("feeds/buttons.html", takes_context=True)
def buttons(context: Any, paper: FullPaper) -> dict[str, Any]:
    return context["marked"].of(paper.id)


def site_state(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    admin = user is not None and is_admin(user)
    return {
        "is_admin": admin,
        "is_curator": user is not None and is_curator(user),
        "failing_follows": lambda: follows.failing(user),
        "marked": Marked(user),
        "can_mail": mail.is_set_up(),
        "export_formats": FORMATS,
        "corpus_tabs": CORPUS_TABS.items,
        "sso_name": settings.OIDC_ISSUER and settings.OIDC_NAME,
        "missing": lambda: progress.problems(with_causes=admin),
    }
