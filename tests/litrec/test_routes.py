"""Every route, tried by everyone. A new route must be listed here."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from corpus.models import Corpus
from litrec.models import Token, User
from litrec.operations.backup import all_tables, is_kept
from litrec.people import links
from tests.samples import article, xml

# The owner is a curator in the group of a closed corpus. All that is theirs bears this word.
SECRET = "caribou"
ADMIN = {"admin"}
OWNER = {"owner"}
INSIDERS = OWNER | ADMIN
CURATORS = INSIDERS | {"other curator"}
SIGNED_IN = CURATORS | {"other researcher"}
ANYONE = SIGNED_IN | {"stranger"}
NOBODY = set()

# For each route: a request to it, and who gets through.
ROUTES = {
    "": ("GET /?q=grazing", SIGNED_IN),
    "papers/<int:id>/": ("GET /papers/{paper}/", INSIDERS),
    "suggestions/": ("GET /suggestions/?q=graz", SIGNED_IN),
    "corpora/": ("GET /corpora/", SIGNED_IN),
    "export/": ("GET /export/", SIGNED_IN),
    "add/": ("GET /add/", CURATORS),
    "imports/<int:id>/": ("GET /imports/{job}/", INSIDERS),
    "imports/<int:id>/resume/": ("POST /imports/{job}/resume/", INSIDERS),
    "downloads/retry/": ("POST /downloads/retry/", CURATORS),
    "setup/<slug:secret>/": ("GET /setup/guess/", NOBODY),
    "join/<slug:secret>/": ("GET /join/guess/", NOBODY),
    "password/<slug:secret>/": ("GET /password/guess/", NOBODY),
    "sign-in/": ("GET /sign-in/", ANYONE),
    "sign-out/": ("POST /sign-out/", ANYONE),
    "password/": ("GET /password/", ANYONE),
    "sso/": ("GET /sso/", NOBODY),
    "sso/return/": ("GET /sso/return/", NOBODY),
    "account/": ("GET /account/", SIGNED_IN),
    "account/tokens/<int:id>/revoke/": ("POST /account/tokens/{token}/revoke/", OWNER),
    "people/": ("GET /people/?q=o", ADMIN),
    "people/invite/": ("GET /people/invite/", ADMIN),
    "people/<int:id>/": ("GET /people/{owner}/", ADMIN),
    "people/<int:id>/password/": ("POST /people/{owner}/password/", ADMIN),
    "people/<int:id>/sign-out/": ("POST /people/{owner}/sign-out/", ADMIN),
    "people/<int:id>/deactivate/": ("POST /people/{owner}/deactivate/", ADMIN),
    "people/<int:id>/reactivate/": ("POST /people/{owner}/reactivate/", ADMIN),
    "invitations/<int:id>/withdraw/": ("POST /invitations/{link}/withdraw/", ADMIN),
    "invitations/<int:id>/show/": ("POST /invitations/{link}/show/", ADMIN),
    "people/<int:id>/disconnect/": ("POST /people/{owner}/disconnect/", ADMIN),
    "groups/": ("GET /groups/", ADMIN),
    "groups/<int:id>/": ("GET /groups/{group}/", ADMIN),
    "groups/<int:id>/delete/": ("POST /groups/{group}/delete/", ADMIN),
    "status/": ("GET /status/", ADMIN),
    "^health/?$": ("GET /health", ANYONE),
    "^metrics/?$": ("GET /metrics", ADMIN),
    "admin/": ("GET /admin/", CURATORS),
    "admin/login/": ("GET /admin/login/", NOBODY),
    "admin/logout/": ("POST /admin/logout/", CURATORS),
    "admin/jsi18n/": ("GET /admin/jsi18n/", CURATORS),
    "admin/^(?P<app_label>corpus)/$": ("GET /admin/corpus/", CURATORS),
    "admin/(?P<url>.*)$": ("GET /admin/litrec/user/", NOBODY),
    "admin/corpus/corpus/": ("GET /admin/corpus/corpus/?q=set", CURATORS),
    "admin/corpus/corpus/add/": ("GET /admin/corpus/corpus/add/", CURATORS),
    "admin/corpus/corpus/<path:object_id>/": ("GET /admin/corpus/corpus/{corpus}/", CURATORS),
    **{
        f"admin/corpus/corpus/<path:object_id>/{page}/": (
            f"GET /admin/corpus/corpus/{{empty}}/{page}/",
            INSIDERS,
        )
        for page in ("history", "delete", "change")
    },
    "api/v1/": ("GET /api/v1/", ANYONE),
    "api/v1/docs": ("GET /api/v1/docs", ANYONE),
    "api/v1/openapi.json": ("GET /api/v1/openapi.json", ANYONE),
    "api/v1/status": ("GET /api/v1/status", SIGNED_IN),
    "api/v1/search": ("GET /api/v1/search?q=grazing", SIGNED_IN),
    "api/v1/similar": ("GET /api/v1/similar?id=1", INSIDERS),
    "api/v1/suggestions": ("GET /api/v1/suggestions?q=graz", SIGNED_IN),
    "api/v1/papers/<int:id>": ("GET /api/v1/papers/{paper}", INSIDERS),
    "api/v1/export": ("GET /api/v1/export", SIGNED_IN),
    "api/v1/imports": ("POST /api/v1/imports", CURATORS),
    "api/v1/imports/<int:id>": ("GET /api/v1/imports/{job}", INSIDERS),
}


def routes_in(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from routes_in(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


@pytest.fixture
def site(library):
    people = {
        "admin": User.objects.create(username="admin", is_superuser=True),
        "owner": User.objects.create(
            username="owner", is_curator=True, email=f"{SECRET}@example.org"
        ),
        "other curator": User.objects.create(username="curator", is_curator=True),
        "other researcher": User.objects.create(username="researcher"),
    }
    owner, group = people["owner"], Group.objects.create(name=f"{SECRET} lab")
    owner.groups.add(group)
    corpus, empty = (
        Corpus.objects.create(
            name=f"{SECRET} set {n}", visibility="group", group=group, curator=owner
        )
        for n in range(2)
    )
    job = library.add(xml(article(1, f"Grazing {SECRET}")), corpus.name, "encoded", f"{SECRET}.xml")
    library.add(xml(article(2, "Grazing bison")), "open", "encoded")
    tokens = {
        who: Token.issue(person, f"{SECRET} key" * (person == owner))
        for who, person in people.items()
    }
    rows = {"owner": owner, "group": group, "corpus": corpus, "empty": empty, "job": job}
    rows |= {"token": owner.tokens.get(), "link": links.invite([group], f"{SECRET}2@example.org")}
    ids = {name: row.pk for name, row in rows.items()} | {"paper": library.paper(1).id}
    return SimpleNamespace(people=people, tokens=tokens, ids=ids)


@contextmanager
def visit(site, who, url, **options):
    """A client for one visit, whose effects are undone afterwards."""
    with transaction.atomic():
        by_token = url.startswith("/api/") and who in site.tokens
        headers = {"Authorization": f"Bearer {site.tokens[who]}"} if by_token else {}
        client = Client(headers=headers, **options)
        if who in site.people and not by_token:
            client.force_login(site.people[who])
        yield client
        transaction.set_rollback(True)


def send(client, method, url, **fields):
    if method == "GET":
        return client.get(url)
    form = {"corpus": "new", "files": SimpleUploadedFile("a", b"a"), "post": "yes", **fields}
    return client.post(url, form)


def is_refused(response):
    target = response.get("Location", "")
    is_sent_away = target.startswith(("/sign-in/", "/admin/login/")) or target == "/admin/"
    return response.status_code in (401, 403, 404, 405) or is_sent_away


def stored():
    return [list(table.objects.order_by("pk").values()) for table in filter(is_kept, all_tables())]


def requests_to(site):
    for request, allowed in ROUTES.values():
        yield *request.format(**site.ids).split(), allowed


def test_every_route_is_known_and_admits_only_whom_it_should(site):
    assert set(routes_in(get_resolver().url_patterns)) == set(ROUTES)
    for method, url, allowed in requests_to(site):
        for who in ANYONE:
            with visit(site, who, url) as client:
                before = None if who in allowed else stored()
                for each in [method] if who in allowed else ["GET", "POST"]:
                    response = send(client, each, url)
                    case = f"{each} {url} as {who}: {response.status_code}"
                    assert response.status_code < 400 or who not in allowed, case
                    assert is_refused(response) == (who not in allowed), case
                    assert who in INSIDERS or SECRET.encode() not in response.getvalue().lower(), (
                        case
                    )
                    assert "default-src 'self'" in response["Content-Security-Policy"], case
                assert before is None or stored() == before, case


def test_no_other_site_can_change_anything_in_an_admins_name(site):
    for _, url, _ in requests_to(site):
        with visit(site, "stranger", url, enforce_csrf_checks=True) as client:
            client.force_login(site.people["admin"])
            before = stored()
            assert send(client, "POST", url).status_code in (401, 403, 405), url
            send(client, "GET", url).getvalue()
            assert stored() == before, url


@pytest.mark.parametrize("odd", ["\0", "9" * 30])
def test_odd_input_causes_no_server_error(site, odd):
    names = "q corpus id next name email username password heir members groups audience addresses"
    fields = dict.fromkeys(names.split(), odd)
    for request, _ in ROUTES.values():
        pattern = request.split()[1]
        for ids in (site.ids, dict.fromkeys(site.ids, odd)):
            url = pattern.format(**ids).partition("?")[0]
            with visit(site, "admin", url) as client:
                for query in (fields, {"q": odd}, {"id": odd}):
                    assert client.get(url, query).status_code < 500, url
                assert send(client, "POST", url, **fields).status_code < 500, url
