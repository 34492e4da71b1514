"""Every route, tried by everyone. A new route must be listed here."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from corpus.models import Corpus, Doubt, Record
from ingest import submit
from ingest.models import Import
from litrec.annotating import corrections
from litrec.models import Token, User
from litrec.operations.backup import all_tables, is_kept
from litrec.people import links
from litrec.screening import decisions, intake, reviews, sources
from search import history
from search.restating import as_entry
from tests.corpus.test_duplicates import ONE
from tests.samples import article, jsonl, xml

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
    "builder/": ("GET /builder/", SIGNED_IN),
    "help/": ("GET /help/", SIGNED_IN),
    "searches/": ("GET /searches/", SIGNED_IN),
    "searches/change/": ("POST /searches/change/", SIGNED_IN),
    "api/v1/searches": ("GET /api/v1/searches", SIGNED_IN),
    **{
        route: (f"GET /{route}?q=aspirin&smiles=C", SIGNED_IN)
        for route in """compounds/ compounds/export/ compounds/drawing.svg compound/ api/v1/compound
        api/v1/compounds api/v1/compounds/conditions api/v1/compounds/groups""".split()
    },
    "similar/": ("GET /similar/", SIGNED_IN),
    "papers/<int:id>/cites/": ("GET /papers/{paper}/cites/", INSIDERS),
    "papers/<int:id>/cited-by/": ("GET /papers/{paper}/cited-by/", INSIDERS),
    "papers/<int:id>/react/": ("POST /papers/{paper}/react/", INSIDERS),
    "papers/<int:id>/dismiss/": ("POST /papers/{paper}/dismiss/", INSIDERS),
    "interests/new/": ("GET /interests/new/", SIGNED_IN),
    "interests/news/": ("GET /interests/news/", SIGNED_IN),
    "interests/<int:id>/": ("GET /interests/{interest}/", OWNER),
    **{
        f"interests/<int:id>/{page}/": (f"{method} /interests/{{interest}}/{page}/", OWNER)
        for method, pages in {"GET": "edit delivered", "POST": "change visited seen"}.items()
        for page in pages.split()
    },
    "lists/": ("GET /lists/", SIGNED_IN),
    "lists/hidden/": ("GET /lists/hidden/", SIGNED_IN),
    "lists/<int:id>/": ("GET /lists/{list}/", OWNER),
    "lists/<int:id>/export/": ("GET /lists/{list}/export/", OWNER),
    "digest/": ("GET /digest/", SIGNED_IN),
    "unsubscribe/<slug:secret>/": ("GET /unsubscribe/guess/", NOBODY),
    "atom/<slug:secret>.xml": ("GET /atom/guess.xml", NOBODY),
    "people/following/": ("GET /people/following/", ADMIN),
    "account/confirm/": ("POST /account/confirm/", SIGNED_IN),
    "account/confirm/<str:secret>/": ("GET /account/confirm/guess/", NOBODY),
    "account/download/": ("GET /account/download/", SIGNED_IN),
    "account/delete/": ("POST /account/delete/", SIGNED_IN),
    "api/v1/recommend": ("GET /api/v1/recommend?like=1", INSIDERS),
    "api/v1/interests": ("GET /api/v1/interests", SIGNED_IN),
    "api/v1/interests/<int:id>": ("GET /api/v1/interests/{interest}", OWNER),
    "api/v1/interests/<int:id>/feed": ("GET /api/v1/interests/{interest}/feed", OWNER),
    "api/v1/papers/<int:id>/reactions": ("POST /api/v1/papers/{paper}/reactions", INSIDERS),
    "api/v1/papers/<int:id>/citations": ("GET /api/v1/papers/{paper}/citations", INSIDERS),
    "api/v1/lists": ("GET /api/v1/lists", SIGNED_IN),
    "api/v1/lists/<int:id>": ("GET /api/v1/lists/{list}", OWNER),
    "api/v1/lists/<int:id>/papers/<int:paper>": ("PUT /api/v1/lists/{list}/papers/{paper}", OWNER),
    "reviews/": ("GET /reviews/", SIGNED_IN),
    "reviews/new/": ("GET /reviews/new/", SIGNED_IN),
    "reviews/<int:id>/": ("GET /reviews/{review}/", OWNER),
    **{
        f"reviews/<int:id>/{page}/": (f"GET /reviews/{{review}}/{page}/", OWNER)
        for page in """sources duplicates screen conflicts progress records export report
        settings""".split()
    },
    "reviews/<int:id>/act/": ("POST /reviews/{review}/act/", OWNER),
    "reviews/<int:id>/records/<int:record>/": ("GET /reviews/{review}/records/{screened}/", OWNER),
    "reviews/<int:id>/prisma.<slug:kind>": ("GET /reviews/{review}/prisma.svg", OWNER),
    "api/v1/reviews": ("GET /api/v1/reviews", SIGNED_IN),
    "api/v1/reviews/<int:id>": ("GET /api/v1/reviews/{review}", OWNER),
    **{
        f"api/v1/reviews/<int:id>/{call}": (f"{method} /api/v1/reviews/{{review}}/{call}", OWNER)
        for method, calls in {
            "GET": "records export report",
            "POST": "sources files next decisions",
        }.items()
        for call in calls.split()
    },
    "api/v1/reviews/<int:id>/decisions/<key>": (
        "DELETE /api/v1/reviews/{review}/decisions/" + "k" * 8,
        OWNER,
    ),
    "corpora/": ("GET /corpora/", SIGNED_IN),
    "export/": ("GET /export/", SIGNED_IN),
    "add/": ("GET /add/", CURATORS),
    "imports/<int:id>/": ("GET /imports/{job}/", INSIDERS),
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
    "admin/": ("GET /admin/", ANYONE),
    "papers/<int:id>/export/": ("GET /papers/{paper}/export/", INSIDERS),
    "results/export/": ("GET /results/export/?q=grazing", SIGNED_IN),
    "add/baseline/": ("POST /add/baseline/", ADMIN),
    "imports/<int:id>/cancel/": ("POST /imports/{running}/cancel/", INSIDERS),
    "imports/<int:id>/retry/": ("POST /imports/{failed}/retry/", INSIDERS),
    "imports/<int:id>/undo/": ("POST /imports/{job}/undo/", INSIDERS),
    "follows/<int:id>/run/": ("POST /follows/{follow}/run/", INSIDERS),
    "follows/<int:id>/stop/": ("POST /follows/{follow}/stop/", INSIDERS),
    "corpora/new/": ("GET /corpora/new/", CURATORS),
    "corpora/history/": ("GET /corpora/history/", CURATORS),
    "corpora/members/": ("POST /corpora/members/", CURATORS),
    "corpora/<int:id>/": ("GET /corpora/{corpus}/", INSIDERS),
    **{
        f"corpora/<int:id>/{page}/": (f"{method} /corpora/{{corpus}}/{page}/", INSIDERS)
        for method, pages in {
            "GET": "settings imports history removed duplicates merged",
            "POST": "archive delete check",
        }.items()
        for page in pages.split()
    },
    "papers/<int:id>/curate/": ("GET /papers/{paper}/curate/", INSIDERS),
    "papers/<int:id>/records/<int:record>/separate/": (
        "POST /papers/{merged}/records/{record}/separate/",
        INSIDERS,
    ),
    "concepts/": ("GET /concepts/?q=a", SIGNED_IN),
    "concepts/<str:id>/": ("GET /concepts/{concept}/", SIGNED_IN),
    "annotate/": ("GET /annotate/", SIGNED_IN),
    "names/": ("GET /names/", ADMIN),
    "names/<int:id>/remove/": ("POST /names/{name}/remove/", ADMIN),
    "api/v1/concepts": ("GET /api/v1/concepts", SIGNED_IN),
    "api/v1/concepts/<id>": ("GET /api/v1/concepts/{concept}", SIGNED_IN),
    "api/v1/concepts/<id>/papers": ("GET /api/v1/concepts/{concept}/papers", SIGNED_IN),
    "api/v1/papers/<int:id>/annotations": ("GET /api/v1/papers/{paper}/annotations", INSIDERS),
    "api/v1/annotate": ("POST /api/v1/annotate", SIGNED_IN),
    "api/v1/names": ("GET /api/v1/names", ADMIN),
    "api/v1/names/<int:id>": ("DELETE /api/v1/names/{name}", ADMIN),
    "api/v1/search/export": ("GET /api/v1/search/export?q=grazing", SIGNED_IN),
    "api/v1/imports/<int:id>/<action>": ("POST /api/v1/imports/{job}/undo", INSIDERS),
    "api/v1/pubmed": ("POST /api/v1/pubmed", CURATORS),
    "api/v1/pubmed/count": ("GET /api/v1/pubmed/count?q=tau", CURATORS),
    "api/v1/follows/<int:id>/run": ("POST /api/v1/follows/{follow}/run", INSIDERS),
    "api/v1/follows/<int:id>": ("DELETE /api/v1/follows/{follow}", INSIDERS),
    "api/v1/corpora": ("GET /api/v1/corpora", SIGNED_IN),
    "api/v1/corpora/<int:id>": ("GET /api/v1/corpora/{corpus}", INSIDERS),
    "api/v1/corpora/<int:id>/<action>": ("POST /api/v1/corpora/{corpus}/add", INSIDERS),
    "api/v1/papers/<int:id>/records": ("GET /api/v1/papers/{paper}/records", INSIDERS),
    "api/v1/papers/<int:id>/records/<int:record>/separate": (
        "POST /api/v1/papers/{merged}/records/{record}/separate",
        INSIDERS,
    ),
    "api/v1/papers/<int:id>/corrections": ("POST /api/v1/papers/{paper}/corrections", INSIDERS),
    "api/v1/duplicates": ("GET /api/v1/duplicates", CURATORS),
    "api/v1/duplicates/merge": ("POST /api/v1/duplicates/merge", INSIDERS),
    "api/v1/duplicates/keep-apart": ("POST /api/v1/duplicates/keep-apart", INSIDERS),
    "api/v1/history": ("GET /api/v1/history", CURATORS),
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
def site(library, pubmed):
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
    closed = xml(article(1, f"Grazing {SECRET}", f"Aspirin for {SECRET}."))
    job = library.add(closed, corpus.name, "encoded", f"{SECRET}.xml")
    library.add(xml(article(2, "Grazing bison")), "open", "encoded")
    tokens = {
        who: Token.issue(person, f"{SECRET} key" * (person == owner))
        for who, person in people.items()
    }
    rows = {"owner": owner, "group": group, "corpus": corpus, "empty": empty, "job": job}
    rows |= {"token": owner.tokens.get(), "link": links.invite([group], f"{SECRET}2@example.org")}
    twin = ONE | {"title": f"{SECRET} {ONE['title']}"}
    library.add(jsonl(twin, twin | {"_id": "twin"}, twin | {"pages": "e1"}), corpus.name)
    doubt, record = Doubt.objects.get(), Record.objects.get(source_id="twin")
    rows |= {"record": record, "merged": doubt.first, "doubtful": doubt.second}
    rows["follow"] = submit.keep_current(corpus, owner, 1, SECRET)
    entry = as_entry(library.results(SECRET), [])
    history.remember(owner, entry)
    rows["name"] = corrections.add(people["admin"], "reindeer", "", is_block=True)
    rows["interest"] = owner.interests.create(name=SECRET, sentence=SECRET)
    rows["list"] = owner.reading_lists.create(name=SECRET)
    lead = reviews.start(owner, reviews.Protocol(SECRET))
    sources.from_files(lead.review, [SimpleUploadedFile(SECRET, closed.encode())])
    intake.take_waiting()
    rows |= {"review": lead.review, "screened": lead.review.records.get()}
    decisions.decide(lead, "k" * 8, rows["screened"].pk, decisions.Choice(1, "include"))
    for state in ("running", "failed"):
        rows[state] = Import.objects.create(
            corpus=empty, name=SECRET, state=state, is_planned=False
        )
    ids = {name: row.pk for name, row in rows.items()} | {"paper": library.paper(1).id}
    ids["concept"] = "MESH:D001241"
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
    if method != "POST" or (url.startswith("/api/") and not url.endswith(("/imports", "/files"))):
        return client.generic(method, url, json.dumps(fields), "application/json")
    form = {"corpus": "", "target": "new", "files": SimpleUploadedFile("a", b"a"), **fields}
    return client.post(url, form | ({"corpus": "new"} if url.startswith("/api/") else {}))


def is_refused(response):
    is_sent_away = response.get("Location", "").startswith("/sign-in/")
    return response.status_code in (401, 403, 404, 405) or is_sent_away


def stored():
    return [list(table.objects.order_by("pk").values()) for table in filter(is_kept, all_tables())]


def requests_to(site):
    for request, allowed in ROUTES.values():
        yield *request.format(**site.ids).split(), allowed


def test_every_route_is_known_and_admits_only_whom_it_should(site):
    assert set(routes_in(get_resolver().url_patterns)) == set(ROUTES)
    body = {"first": site.ids["merged"], "second": site.ids["doubtful"], "ids": ["2"]}
    body |= {"text": "Aspirin", "name": "pill"}
    for method, url, allowed in requests_to(site):
        for who in ANYONE:
            with visit(site, who, url) as client:
                before = None if who in allowed else stored()
                for each in [method] if who in allowed else ["GET", "POST", "PATCH", "DELETE"]:
                    own = {"username": str(site.people.get(who))} if "delete" in url else {}
                    own |= {"action": "open"} if "react" in url else {}
                    own |= {"id": ["1"]} if "similar" in url else {}
                    if "reviews" in url:
                        own |= {"record": site.ids["screened"], "verdict": "maybe", "known": ["2"]}
                    response = send(client, each, url, **body, **own)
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
            # A pasted abstract comes by POST, and changes nothing. Nor does a guessed secret.
            is_exempt = url.startswith(("/similar/", "/unsubscribe/"))
            assert send(client, "POST", url).status_code in (401, 403, 405) or is_exempt, url
            send(client, "GET", url).getvalue()
            assert stored() == before, url


@pytest.mark.parametrize("odd", ["\0", "9" * 30])
def test_odd_input_causes_no_server_error(site, odd):
    names = "q corpus id next name email username password heir members groups audience addresses"
    names += " target paper doubt other first second query description group format page"
    names += " text concept from with relation filter drop sort line more number entry terms"
    names += " sentence concepts authors ids show interest list note colleagues every own action"
    names += " stage record key mode verdict reason tags tag state mine source undoes undo kind"
    fields = dict.fromkeys(names.split(), odd)
    for request, _ in ROUTES.values():
        pattern = request.split()[1]
        for ids in (site.ids, dict.fromkeys(site.ids, odd)):
            url = pattern.format(**ids).partition("?")[0]
            with visit(site, "admin", url) as client:
                for query in (
                    fields,
                    {"q": odd},
                    {"id": odd},
                    {"filter": f"gene:{odd}", "drop": odd},
                ):
                    assert client.get(url, query).status_code < 500, url
                assert send(client, "POST", url, **fields).status_code < 500, url
