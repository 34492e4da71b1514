"""Confirming a typed address by a mailed link."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core import signing
from django.core.mail import send_mail
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_POST

from corpus.errors import NotFound, Refusal
from corpus.guards import for_members
from litrec.models import User, hashed
from litrec.people import links, mail, throttle

LIFE = timedelta(days=3)


def claim_of(user: Any) -> str:
    return hashed(f"{user.pk} {user.email}")


@require_POST
@for_members
def ask(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    secret = signing.dumps(claim_of(user), salt=__name__)
    url = links.site_url(request) + reverse("confirm-address", args=[secret])
    try:
        if not (mail.is_set_up() and user.email):
            raise Refusal("That needs a mail server, and an address on your account page.")
        throttle.ask_for_mail(request, user.email)
        body = render_to_string("mail/confirm.txt", {"user": user, "url": url})
        send_mail("Confirm your address for litrec", body, None, [user.email])
        messages.success(request, f"A link is on its way to {user.email}.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    except mail.FAILURES:
        messages.error(request, "The mail server did not take the message. Try again later.")
    return redirect("digest")


# Only for the account itself. Else whoever typed another's address could have its owner confirm it.
@for_members
def confirm(request: HttpRequest, secret: str) -> HttpResponse:
    user: Any = request.user
    try:
        if signing.loads(secret, salt=__name__, max_age=LIFE) != claim_of(user):
            raise signing.BadSignature
    except signing.BadSignature as error:
        raise NotFound("This link is too old, or is for another account or address.") from error
    if request.method != "POST":
        return render(request, "accounts/confirm.html")
    User.objects.filter(pk=user.pk, email=user.email).update(email_confirmed=True)
    messages.success(request, f"{user.email} is confirmed.")
    return redirect("digest")
