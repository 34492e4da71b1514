"""Which account belongs to the person that the sign-on provider vouches for."""

import itertools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.conf import settings

from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec.models import Link, User
from litrec.people import links


class Identity(NamedTuple):
    issuer: str
    subject: str
    # Empty unless the provider has verified it.
    email: str
    username: str
    first_name: str
    last_name: str

    @classmethod
    def from_claims(cls, claims: Mapping[str, Any]) -> Identity:
        def text(name: str, longest: int) -> str:
            return "".join(filter(str.isprintable, str(claims.get(name) or "")))[:longest]

        is_verified = claims.get("email_verified") in (True, "true")
        name = (text("preferred_username", 100) or text("email", 100)).partition("@")[0]
        return cls(
            claims["iss"],
            str(claims["sub"]),
            text("email", 254) if is_verified else "",
            re.sub(r"[^\w.+-]", "", name) or "researcher",
            text("given_name", 150),
            text("family_name", 150),
        )

    @property
    def owner(self) -> User | None:
        return User.objects.filter(sso_issuer=self.issuer, sso_subject=self.subject).first()


def connect(user: User, identity: Identity) -> User:
    with sole_writer("people"):
        if identity.owner not in (None, user):
            raise Refusal("That sign-on belongs to another account here.")
        user.sso_issuer, user.sso_subject = identity.issuer, identity.subject
        user.save(update_fields=["sso_issuer", "sso_subject"])
    return user


def account_for(identity: Identity, invitation: Link | None) -> User:
    with sole_writer("people"):
        if not (user := identity.owner or by_address(identity)):
            return newcomer(identity, invitation)
        if not user.is_active:
            raise Refusal("Your account is deactivated. Ask an admin of this site.")
        if invitation:
            links.accept(user, invitation)
    return user


def by_address(identity: Identity) -> User | None:
    user = User.objects.filter(email__iexact=identity.email).exclude(email="").first()
    if not user:
        return None
    # Anyone may have typed an unconfirmed address, and an institution may give one out again.
    if not user.email_confirmed or user.sso_issuer == identity.issuer:
        raise Refusal(
            f"An account with the address {identity.email} exists, but not for this sign-on. "
            "If it is yours, sign in with its password and connect it on your account page. "
            "Otherwise ask an admin."
        )
    return connect(user, identity)


def newcomer(identity: Identity, invitation: Link | None) -> User:
    if identity.email and not invitation:
        invitation = links.invitations().filter(email__iexact=identity.email).first()
    domain = identity.email.rpartition("@")[2].lower()
    if not invitation and domain not in settings.OIDC_DOMAINS:
        raise Refusal("You have no account here yet. Ask an admin for an invitation, and open it.")
    names = (f"{identity.username}{number if number > 1 else ''}" for number in itertools.count(1))
    user = User(
        username=next(n for n in names if not User.objects.filter(username__iexact=n).exists()),
        email=identity.email,
        email_confirmed=bool(identity.email),
        first_name=identity.first_name,
        last_name=identity.last_name,
        sso_issuer=identity.issuer,
        sso_subject=identity.subject,
    )
    user.set_unusable_password()
    links.admit(user, invitation)
    return user
