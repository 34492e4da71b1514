"""Signing in with a password, and getting a new one."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from corpus import queues
from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec import tasks
from litrec.models import Link, User, has_admin, hashed
from litrec.people import links, mail, throttle
from litrec.people.joining import spent_link


class SignInForm(AuthenticationForm):
    error_messages = {"invalid_login": "The name or the password is wrong."}
    is_throttled = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "Username or e-mail address"

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        typed = self.cleaned_data["username"]
        known = User.objects.filter(Q(username__iexact=typed) | Q(email__iexact=typed)).first()
        self.cleaned_data["username"] = name = known.username if known else typed.lower()
        try:
            # With its hash in the key, a new password starts a new count.
            attempts = throttle.guess(self.request, f"{name} {known and known.password}")
        except throttle.Throttled as refusal:
            self.is_throttled = True
            raise forms.ValidationError(str(refusal)) from refusal
        super().clean()
        throttle.forgive(attempts)
        return self.cleaned_data


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_admin=has_admin(), **context)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        response.status_code = 429 if form.is_throttled else 200
        return response


class AddressForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=254)


def forgotten_password(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not the address has an account."""
    form = AddressForm(request.POST or None)
    context = {"form": form, "can_mail": mail.is_set_up()}
    if not (mail.is_set_up() and form.is_valid()):
        return render(request, "accounts/forgotten.html", context)
    address = form.cleaned_data["email"]
    try:
        throttle.ask_for_mail(request, address)
    except throttle.Throttled as refusal:
        form.add_error(None, str(refusal))
        return render(request, "accounts/forgotten.html", context, status=429)
    user = User.objects.filter(email__iexact=address, is_active=True).first()
    # A password would let someone stay whom their institution has shut out.
    if user and user.has_usable_password():
        links.reset(user, site_url=settings.SITE_URL, email=user.email, mail=Link.Mail.WAITING)
    queues.wake(tasks.send_links)
    messages.success(request, f"If {address} has a password here, a link is on its way to it.")
    return redirect("sign-in")


@never_cache
def new_password(request: HttpRequest, secret: str) -> HttpResponse:
    link = links.find(Link.Kind.RESET, hashed(secret))
    if not (link and (user := link.user)):
        return spent_link(request, Link.Kind.RESET)
    form = SetPasswordForm(user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/new_password.html", {"form": form, "person": user})
    form.save(commit=False)
    user.email_confirmed |= link.mail == Link.Mail.SENT
    try:
        with sole_writer("people"):
            links.use(link)
            user.save(update_fields=["password", "email_confirmed"])
    except Refusal:
        return spent_link(request, Link.Kind.RESET)
    login(request, user)
    messages.success(request, "Your password is changed, and your other browsers are signed out.")
    return redirect("account")
