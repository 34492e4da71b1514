"""Against a small OpenID Connect provider on a local HTTP server."""

import base64
import hashlib
import json
import re
import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

from litrec.models import User
from litrec.people import links
from tests.litrec.people.steps import PASSWORD, is_signed_in, signed_in

KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))
ADDRESS = "member@example.org"


class Provider:
    def __init__(self, server):
        self.server, self.issuer = server, server.url.rstrip("/")
        self.key, self.userinfo = KEY, {}

    def answer(self, path, form):
        names = ["authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri"]
        metadata = {name: f"{self.issuer}/{name}" for name in names}
        bodies = {
            "/.well-known/openid-configuration": lambda: {"issuer": self.issuer, **metadata},
            "/jwks_uri": lambda: {"keys": [KEY.as_dict(private=False)]},
            "/userinfo_endpoint": lambda: self.userinfo,
            "/token_endpoint": lambda: self.token(form),
        }
        return 200, json.dumps(bodies[path]()), "application/json"

    def token(self, form):
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        assert proof.decode().rstrip("=") == self.asked["code_challenge"]
        assert base64.b64decode(self.server.headers["Authorization"][6:]) == b"litrec:shh"
        signed = jwt.encode({"alg": "RS256", "kid": "one"}, self.claims, self.key)
        return {"access_token": "a", "token_type": "Bearer", "id_token": signed}

    def sign_on(self, client, start="/sso/", state=None, **claims):
        self.asked = dict(parse_qsl(urlsplit(client.get(start).url).query))
        usual = {"iss": self.issuer, "aud": "litrec", "sub": "1", "nonce": self.asked["nonce"]}
        usual |= {"iat": int(time.time()), "exp": int(time.time()) + 60}
        usual |= {"email": ADDRESS, "email_verified": True}
        self.claims = {name: value for name, value in (usual | claims).items() if value is not None}
        answer = {"code": "c", "state": state or self.asked["state"]}
        return client.get(self.asked["redirect_uri"], answer, follow=True)


@pytest.fixture
def provider(library, web_server, settings):
    provider = Provider(web_server)
    web_server.answer = provider.answer
    settings.OIDC_ISSUER, settings.OIDC_DOMAINS = web_server.url, ["example.org"]
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "litrec", "shh"
    return provider


def test_a_member_of_the_domain_gets_one_account(provider, client):
    User.objects.create_user("Member")
    assert "Sign in through your institution" in client.get("/sign-in/").text
    assert provider.sign_on(client, "/sso/?next=/corpora/").redirect_chain == [("/corpora/", 302)]
    client.logout()
    page = provider.sign_on(client, "/sso/?next=//elsewhere.example", email="new@example.org")
    assert page.redirect_chain == [("/", 302)]
    user = page.context["user"]
    assert (user.username, user.role, user.has_usable_password()) == (
        "member2",
        "researcher",
        False,
    )
    User.objects.update(is_active=False)
    assert "deactivated" in provider.sign_on(client).text
    assert User.objects.count() == 2


@pytest.mark.parametrize(
    "flaw",
    [
        {"iss": "https://other.example"},
        {"aud": "other"},
        {"aud": "other", "azp": "litrec"},
        {"nonce": "replayed"},
        {"exp": 1},
        {"sub": None},
        {"state": "forged"},
        {"email_verified": False},
        {"email_verified": None},
        {"email": "member@notexample.org"},
        "signature",
    ],
    ids=str,
)
def test_a_flawed_answer_lets_nobody_in(provider, client, flaw):
    if flaw == "signature":
        provider.key, flaw = OTHER_KEY, {}
    assert "notice error" in provider.sign_on(client, **flaw).text
    assert not is_signed_in(client)
    assert not User.objects.exists()


@pytest.mark.parametrize("by_link", [False, True])
def test_without_a_domain_it_takes_an_invitation(provider, client, settings, by_link):
    settings.OIDC_DOMAINS = []
    assert "Ask an admin for an invitation" in provider.sign_on(client).text
    url = links.new_url(links.invite(email="" if by_link else ADDRESS, role="curator"))
    [button] = re.findall(r'href="(/sso/[^"]*)"', client.get(url).text)
    provider.sign_on(client, button if by_link else "/sso/", email_verified=not by_link)
    assert User.objects.get().role == "curator"
    assert client.get(url).status_code == 404


def test_an_address_joins_an_account_only_if_both_sides_vouch_for_it(provider, client):
    user = User.objects.create_user("early", ADDRESS, PASSWORD)
    assert "not for this sign-on" in provider.sign_on(client).text
    User.objects.update(email_confirmed=True)
    provider.sign_on(client, email_verified=False)
    assert not is_signed_in(client)
    assert provider.sign_on(client).context["user"] == user
    client.logout()
    assert "not for this sign-on" in provider.sign_on(client, sub="the next holder").text


def test_an_invitation_counts_for_someone_who_has_signed_on_before(provider, client):
    provider.sign_on(client)
    secret = links.new_url(links.invite(role="curator")).split("/")[-2]
    provider.sign_on(client, f"/sso/?invitation={secret}")
    assert User.objects.get().role == "curator"


def test_an_admin_frees_an_account_for_a_new_identity(provider, client, admin_client):
    user = provider.sign_on(client).context["user"]
    client.logout()
    admin_client.post(f"/people/{user.pk}/disconnect/")
    assert provider.sign_on(client, sub="recreated").context["user"] == user


def test_the_address_may_come_from_the_userinfo_endpoint(provider, client):
    for subject, accounts in (("other", 0), ("1", 1)):
        provider.userinfo = {"sub": subject, "email": ADDRESS, "email_verified": True}
        provider.sign_on(client, email=None, email_verified=None)
        assert User.objects.count() == accounts


def test_only_ones_own_account_page_connects_a_sign_on(provider, researcher, curator, settings):
    settings.OIDC_DOMAINS = []
    own, other = signed_in(researcher), signed_in(curator)
    links_of = {
        c: re.search(r"/sso/\?connect=\w+", c.get("/account/").text)[0] for c in (own, other)
    }
    provider.sign_on(own, links_of[other])
    assert not User.objects.exclude(sso_subject="").exists()
    provider.sign_on(own, links_of[own])
    assert "belongs to another account" in provider.sign_on(other, links_of[other]).text
    assert User.objects.get(sso_subject="1") == researcher


def test_a_provider_that_is_down_or_another(provider, client, settings):
    provider.issuer = "https://other.example"
    assert "cancelled or failed" in client.get("/sso/", follow=True).text
    settings.OIDC_ISSUER = "http://127.0.0.1:1"
    assert "could not be reached" in client.get("/sso/", follow=True).text
