"""Every way to a paper, tried by everyone."""

import json

import pytest
from django.contrib.auth.models import Group

from corpus.models import Corpus
from litrec.models import Token
from tests.samples import article, xml

MARKERS = {"public": "Aardvark", "signed_in": "Bison", "group": "Caribou"}
MAY_SEE = {
    "stranger": {"public"},
    "researcher": {"public", "signed_in"},
    "member": {"public", "signed_in", "group"},
    "admin": {"public", "signed_in", "group"},
}


@pytest.fixture
def people(library, django_user_model):
    group = Group.objects.create(name="lab")
    for pmid, (visibility, marker) in enumerate(MARKERS.items(), 1):
        Corpus.objects.create(name=f"{marker} set", visibility=visibility, group=group)
        library.add(xml(article(pmid, f"Grazing {marker} herds")), f"{marker} set", "encoded")
    # The public paper is in the closed corpus too, whose name must not show on its page.
    library.add(xml(article(1, "Grazing Aardvark herds")), "Caribou set")
    users = {
        name: django_user_model.objects.create(username=name, is_superuser=name == "admin")
        for name in ("researcher", "member", "admin")
    }
    users["member"].groups.add(group)
    return users


def body(response):
    return response.getvalue().decode()


@pytest.mark.parametrize("by_token", [False, True])
@pytest.mark.parametrize("who", MAY_SEE)
def test_each_sees_exactly_their_corpora(library, people, client, who, by_token):
    urls = [
        "/api/v1/search?q=grazing",
        "/api/v1/search?q=wildlife pasture",
        "/api/v1/search",
        "/api/v1/suggestions?q=graz",
        "/api/v1/export",
        "/api/v1/status",
    ]
    headers = {}
    if by_token and who in people:
        headers = {"Authorization": f"Bearer {Token.issue(people[who], 'test')}"}
    else:
        urls += ["/?q=", "/?q=grazing", "/suggestions/?q=graz", "/corpora/", "/export/"]
        urls.append(library.paper(1).url)
        if who in people:
            client.force_login(people[who])

    def get(url):
        return client.get(url, headers=headers)

    for url in urls:
        text = body(get(url))
        assert {kind for kind, marker in MARKERS.items() if marker in text} == MAY_SEE[who], url
    count = len(MAY_SEE[who])
    assert get("/api/v1/search?q=grazing").json()["total"] == count
    assert get("/api/v1/status").json()["papers"] == count
    assert len(get("/api/v1/similar?id=1").json()["1"]) == count - 1
    for pmid, (kind, marker) in enumerate(MARKERS.items(), 1):
        paper = library.paper(pmid)
        expected = 200 if kind in MAY_SEE[who] else 404
        for url in (f"papers/{paper.id}", f"similar?id={pmid}", f"export?corpus={marker} set"):
            assert get(f"/api/v1/{url}").status_code == expected
        found = get(f"/api/v1/search?q={pmid}").json()["results"]
        assert (paper.id in [each["id"] for each in found]) == (expected == 200)
        if not headers:
            assert (get(paper.url).status_code == 200) == (expected == 200)


def test_closing_a_corpus_takes_effect_at_once(people, client):
    assert client.get("/").status_code == 200
    Corpus.objects.update(visibility="signed_in")
    for url in ("/?q=grazing", "/papers/1/", "/corpora/", "/export/", "/suggestions/?q=gr"):
        assert client.get(url).url.startswith("/sign-in/")
    assert client.get("/api/v1/search?q=grazing").status_code == 401


def test_a_new_corpus_is_not_public(filled, client):
    assert client.get("/").url.startswith("/sign-in/")


def test_only_admins_add_papers(people, client):
    urls = ["/add/", "/imports/1/", "/imports/1/retry/", "/downloads/retry/"]
    for url in urls:
        assert client.post(url).url.startswith("/sign-in/")
    client.force_login(people["member"])
    for url in urls:
        assert client.post(url).status_code == 403
    assert client.get("/api/v1/imports/1").status_code == 403
    assert "models" not in json.loads(body(client.get("/api/v1/status")))
