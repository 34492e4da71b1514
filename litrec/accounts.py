"""The account pages."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from litrec.models import SetupLink, Token, User, has_admin


class FirstAdminForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}


class TokenForm(forms.Form):
    name = forms.CharField(label="What is the token for?", max_length=100)


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_admin=has_admin(), **context)


@never_cache
def first_admin(request: HttpRequest, secret: str) -> HttpResponse:
    if not SetupLink.is_valid(secret):
        return render(request, "accounts/spent_link.html", {"has_admin": has_admin()}, status=404)
    form = FirstAdminForm(request.POST or None, instance=User(is_superuser=True))
    if not form.is_valid():
        return render(request, "accounts/first_admin.html", {"form": form})
    with transaction.atomic():
        # Of two people who send the form at once, only one finds the link to delete.
        if SetupLink.objects.all().delete()[0]:
            login(request, form.save())
    return redirect("search")


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    action = request.POST.get("action")
    password = PasswordChangeForm(user, request.POST if action == "password" else None)
    password.fields["old_password"].widget.attrs.pop("autofocus")
    token = TokenForm(request.POST if action == "token" else None)
    if password.is_valid():
        update_session_auth_hash(request, password.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    secret = Token.issue(user, token.cleaned_data["name"]) if token.is_valid() else None
    context = {
        "password": password,
        "token": TokenForm() if secret else token,
        "secret": secret,
        "tokens": user.tokens.order_by("-pk"),
    }
    return render(request, "accounts/account.html", context)


@require_POST
@login_required
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    if cast(User, request.user).tokens.filter(pk=id).delete()[0]:
        messages.success(request, "The token is revoked.")
    return redirect("account")
