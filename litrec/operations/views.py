from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from corpus.access import COMMAND_LINE, is_admin, visible_to
from corpus.errors import Refusal
from corpus.guards import for_admins
from corpus.progress import progress
from litrec.models import User
from litrec.operations.metrics import exposition
from litrec.operations.state import state
from litrec.people import mail
from litrec.people.sign_in import AddressForm
from litrec.status import status
from search import index


def full_report() -> dict[str, Any]:
    return status(visible_to(COMMAND_LINE), index.published_now(), for_admin=True)


@for_admins
def status_page(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST or None, initial={"email": cast(User, request.user).email})
    if form.is_valid():
        try:
            mail.send_test(address := form.cleaned_data["email"])
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"The mail server has accepted a test mail for {address}.")
        return redirect("status")
    context = {
        "report": full_report(),
        "progress": progress(visible_to(request.user)),
        "form": form,
        "mail_host": settings.MAILERS.get("default", {}).get("OPTIONS", {}).get("host"),
        "sender": settings.DEFAULT_FROM_EMAIL,
    }
    return render(request, "operations/status.html", context)


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """For anyone, so it gives no detail. A degraded node still answers searches."""
    try:
        return JsonResponse({"status": "degraded" if state()["warnings"] else "ok"})
    except Error:
        return JsonResponse({"status": "down"}, status=503)


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    given, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
    if (token and constant_time_compare(given, f"Bearer {token}")) or is_admin(request.user):
        return HttpResponse(exposition(full_report()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
    return HttpResponse(
        "Send LITREC_METRICS_TOKEN as a bearer token, or sign in as an admin.\n",
        content_type="text/plain",
        status=401,
        headers={"WWW-Authenticate": "Bearer"},
    )
