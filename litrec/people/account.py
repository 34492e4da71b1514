"""A person's own account page."""

from typing import Any, cast

import msgspec
from django import forms
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from corpus.errors import Refusal
from corpus.guards import for_members
from corpus.views import download
from litrec.models import Token, User
from litrec.people import own_data, sso
from litrec.people.joining import NAME_LABELS


class TokenForm(forms.Form):
    name = forms.CharField(label="What is the token for?", max_length=100)


class ProfileForm(forms.ModelForm):
    current_password = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        help_text="Only to change the address, since that can reset the password.",
    )

    class Meta:
        model = User
        fields = ["first_name", "last_name", "email"]
        labels = NAME_LABELS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.has_usable_password():
            self.fields["email"].disabled = True
            del self.fields["current_password"]

    def clean_current_password(self) -> str:
        if "email" in self.changed_data:
            if not self.instance.check_password(self.cleaned_data["current_password"]):
                raise forms.ValidationError("Give your password to change the address.")
            self.instance.email_confirmed = False
        return ""


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)

    def sent(action: str) -> Any:
        return request.POST if request.POST.get("action") == action else None

    # Only the fields concerned are saved, so that an admin's change meanwhile stands.
    password = PasswordChangeForm(user, sent("password"))
    password.fields["old_password"].widget.attrs.pop("autofocus")
    if password.is_valid():
        password.save(commit=False).save(update_fields=["password"])
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed.")
        return redirect("account")
    profile = ProfileForm(sent("profile"), instance=User.objects.get(pk=user.pk))
    if profile.is_valid():
        profile.instance.save(update_fields=[*ProfileForm.Meta.fields, "email_confirmed"])
        messages.success(request, "Your details are saved.")
        return redirect("account")
    token = TokenForm(sent("token"))
    secret = Token.issue(user, token.cleaned_data["name"]) if token.is_valid() else None
    context = {
        "password": password,
        "profile": profile,
        "token": TokenForm() if secret else token,
        "secret": secret,
        "tokens": user.tokens.order_by("-pk"),
        "connect_key": sso.connect_key(request),
    }
    return render(request, "accounts/account.html", context)


@require_POST
@login_required
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    get_object_or_404(Token, pk=id, user=request.user).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@never_cache
@login_required
def download_everything(request: HttpRequest) -> HttpResponseBase:
    content = msgspec.json.encode(own_data.everything_of(cast(User, request.user)))
    return download([msgspec.json.format(content).decode()], "litrec.json", "application/json")


@require_POST
@for_members
def delete_everything(request: HttpRequest) -> HttpResponse:
    user = User.objects.get(pk=cast(User, request.user).pk)
    if request.POST.get("username", "").strip().casefold() != user.username.casefold():
        raise Refusal("That is not your username, so nothing is deleted.")
    if "account" not in request.POST:
        own_data.erase(user)
        messages.success(request, "Your interests, lists, notes and histories are deleted.")
        return redirect("account")
    own_data.delete_account(user)
    logout(request)
    messages.success(request, "Your account and all its data are deleted.")
    return redirect("sign-in")
