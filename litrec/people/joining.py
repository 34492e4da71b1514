"""The page that makes an account, for the first admin and for whoever is invited."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from corpus.errors import Refusal
from litrec.models import Link, User, has_admin, hashed
from litrec.people import links

NAME_LABELS = {"first_name": "Given name", "last_name": "Family name", "email": "E-mail address"}


class JoinForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = NAME_LABELS
        help_texts = {"username": "", "email": "Optional; for digests, and a forgotten password."}

    def __init__(self, link: Link, *args: Any) -> None:
        super().__init__(*args, initial={"email": link.email})
        if link.email:
            self.fields["email"].disabled = True
            self.fields["email"].help_text = ""

    def clean_username(self) -> str:
        name = super().clean_username()
        if name and "@" in name:
            raise forms.ValidationError("Leave out the “@”. You can sign in with your address too.")
        return name


def spent_link(request: HttpRequest, kind: str) -> HttpResponse:
    context = {"kind": kind, "has_admin": has_admin()}
    return render(request, "accounts/spent_link.html", context, status=404)


@never_cache
def join(request: HttpRequest, secret: str, kind: str) -> HttpResponse:
    if not (link := links.find(kind, hashed(secret))):
        return spent_link(request, kind)
    is_accepting = "accept" in request.POST
    if is_accepting and isinstance(request.user, User) and kind == Link.Kind.INVITATION:
        try:
            links.accept(request.user, link)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("account")
    form = JoinForm(link, None if is_accepting else request.POST or None)
    if form.is_valid():
        try:
            links.admit(user := form.save(commit=False), link)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user)
            return redirect("home")
    return render(request, "accounts/join.html", {"form": form, "link": link, "secret": secret})
