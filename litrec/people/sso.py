"""Sign-on through an OpenID Connect provider: the code flow with PKCE, by Authlib."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from joserfc.errors import JoseError

from biotext.files import unreachable
from corpus.errors import Refusal
from litrec.models import Link, User, hashed
from litrec.people import identities, links

logger = logging.getLogger(__name__)

INTENT = "sign-on"


def provider() -> Any:
    issuer = settings.OIDC_ISSUER.removesuffix("/.well-known/openid-configuration").rstrip("/")
    client = OAuth().register(
        "institution",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET or None,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )
    if (named := str(client.load_server_metadata().get("issuer"))).rstrip("/") != issuer:
        raise ValueError(f"the provider calls itself {named}, which is not LITREC_OIDC_ISSUER")
    return client


def step(view: Callable[[HttpRequest, Any], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Hands the view the provider, and turns each way of failing into a message."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            return view(request, provider())
        except Refusal as refusal:
            message = str(refusal)
        except requests.RequestException as error:
            message = f"The sign-on of {settings.OIDC_NAME} {unreachable(error)}."
        except (AuthlibBaseError, JoseError, KeyError, ValueError) as error:
            # Its text can come from the address bar, and so is not shown.
            logger.warning("A sign-on failed: %r", error)
            message = (
                "The sign-on was cancelled or failed. Try again; the site's log has the cause."
            )
        messages.error(request, message)
        return redirect("account" if request.user.is_authenticated else "sign-in")

    return guarded


def connect_key(request: HttpRequest) -> str:
    """Stands in for a CSRF token: the content security policy lets no form lead off the site."""
    return salted_hmac("connect", request.session.session_key or "", algorithm="sha256").hexdigest()


@step
def start(request: HttpRequest, client: Any) -> HttpResponse:
    is_connecting = constant_time_compare(request.GET.get("connect", ""), connect_key(request))
    target = request.GET.get("next", "")
    request.session[INTENT] = {
        "connect": request.user.pk if is_connecting else None,
        "invitation": hashed(request.GET.get("invitation", "")),
        "next": target
        if target[:1] == "/" and url_has_allowed_host_and_scheme(target, None)
        else "/",
    }
    return client.authorize_redirect(request, request.build_absolute_uri(reverse("sso-return")))


def identity_from(request: HttpRequest, client: Any) -> identities.Identity:
    required = {
        "iss": {"essential": True, "values": [client.server_metadata["issuer"]]},
        "aud": {"essential": True, "values": [settings.OIDC_CLIENT_ID]},
    }
    token = client.authorize_access_token(request, claims_options=required)
    claims = dict(token["userinfo"])
    if "email" not in claims and "userinfo_endpoint" in client.server_metadata:
        more = client.userinfo(token=token)
        claims = dict(more) | claims if more.get("sub") == claims["sub"] else claims
    return identities.Identity.from_claims(claims)


@step
def finish(request: HttpRequest, client: Any) -> HttpResponse:
    identity = identity_from(request, client)
    intent = request.session.pop(INTENT)
    if intent["connect"] and intent["connect"] == request.user.pk:
        identities.connect(cast(User, request.user), identity)
        messages.success(request, f"You can now sign in through {settings.OIDC_NAME}.")
        return redirect("account")
    invitation = links.find(Link.Kind.INVITATION, intent["invitation"])
    login(request, identities.account_for(identity, invitation))
    return redirect(intent["next"])
