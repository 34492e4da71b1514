"""Making and using the links for the first admin, invitations and new passwords."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec.models import Link, Role, User, has_admin, hashed

INVITATION_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(hours=4)


def live() -> QuerySet[Link]:
    return Link.objects.filter(expires__gt=timezone.now(), uses_left__gt=0)


def invitations() -> QuerySet[Link]:
    return live().filter(kind=Link.Kind.INVITATION)


def site_url(request: HttpRequest) -> str:
    """Only for a signed-in person's request: a stranger's must not choose a link's host."""
    return settings.BASE_URL or request.build_absolute_uri("/").rstrip("/")


def new_url(link: Link) -> str:
    """The link's earlier address, if it had one, stops working."""
    secret = secrets.token_urlsafe(24)
    Link.objects.filter(pk=link.pk).update(digest=hashed(secret))
    return link.site_url + reverse(link.kind, args=[secret])


def stamp_of(user: User) -> str:
    return hashed(f"{user.password} {user.email}")


def still_holds(link: Link) -> bool:
    if link.user:
        return link.user.is_active and link.user_stamp == stamp_of(link.user)
    return link.kind != Link.Kind.SETUP or not has_admin()


def find(kind: str, digest: str) -> Link | None:
    link = live().filter(kind=kind, digest=digest).first()
    return link if link and still_holds(link) else None


def use(link: Link) -> None:
    """Call this inside `sole_writer("people")`: of two who send a form at once, one is refused."""
    if not find(link.kind, link.digest):
        raise Refusal("This link no longer works.")
    Link.objects.filter(pk=link.pk).update(uses_left=F("uses_left") - 1)


def for_first_admin(site_url: str) -> str | None:
    if has_admin():
        return None
    expires = timezone.now() + INVITATION_LIFE
    return new_url(
        Link.objects.create(
            kind=Link.Kind.SETUP, site_url=site_url, expires=expires, role=Role.ADMIN
        )
    )


def invite(groups: Iterable[Group] = (), email: str = "", **fields: Any) -> Link:
    """An invitation to an address takes the place of any earlier one."""
    with transaction.atomic():
        if email:
            if holder := User.objects.filter(email__iexact=email).first():
                state = "" if holder.email_confirmed else ", where it was typed but not confirmed"
                state = state if holder.is_active else ", which is deactivated"
                raise Refusal(f"{email} has the account “{holder}” already{state}.")
            invitations().filter(email__iexact=email).delete()
        expires = timezone.now() + INVITATION_LIFE
        link = Link.objects.create(
            kind=Link.Kind.INVITATION, email=email, expires=expires, **fields
        )
        link.groups.set(groups)
    return link


def reset(user: User, **fields: Any) -> Link:
    expires = timezone.now() + RESET_LIFE
    return Link.objects.create(
        kind=Link.Kind.RESET, user=user, user_stamp=stamp_of(user), expires=expires, **fields
    )


def admit(user: User, link: Link | None) -> None:
    """Save a new account, with the role and the groups that its invitation gives."""
    try:
        with sole_writer("people"):
            if link:
                use(link)
                user.role = link.role
                if link.email:
                    user.email, user.email_confirmed = link.email, True
            user.save()
            if link:
                user.groups.set(link.groups.all())
            if link and link.kind == Link.Kind.SETUP:
                Link.objects.filter(kind=Link.Kind.SETUP).delete()
    except IntegrityError as error:
        raise Refusal("Another account has that username or address.") from error


def accept(user: User, link: Link) -> None:
    """Give an existing account the invitation's groups, and its role if that is higher."""
    if link.email and link.email.lower() != user.email.lower():
        raise Refusal(f"This invitation is for {link.email}, which is not your account's address.")
    with sole_writer("people"):
        user.refresh_from_db()
        role = max(user.role, link.role, key=Role.values.index)
        if (groups := set(link.groups.all()) - set(user.groups.all())) or role != user.role:
            use(link)
            user.role = role
            user.save()
            user.groups.add(*groups)


def prune() -> None:
    Link.objects.exclude(pk__in=live()).delete()
