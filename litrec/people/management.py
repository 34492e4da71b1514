"""The admin's pages on people and invitations."""

from typing import Any, cast

from django.contrib import messages
from django.db.models import Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from corpus import queues
from corpus.errors import Refusal
from corpus.guards import for_admins
from corpus.locks import sole_writer
from litrec import tasks
from litrec.models import Link, User
from litrec.people import departure, links, mail
from litrec.people.forms import InviteAddressesForm, InviteLinkForm, PersonForm

SEARCHED = ("username", "first_name", "last_name", "email", "groups__name")


def origin(request: HttpRequest) -> dict[str, Any]:
    return {"made_by": request.user, "site_url": links.site_url(request)}


@for_admins
def people(request: HttpRequest) -> HttpResponse:
    found = User.objects.order_by("-is_active", Lower("username"))
    for word in request.GET.get("q", "").replace("\0", " ").split()[:10]:
        has_word = Q(*((f"{field}__icontains", word) for field in SEARCHED), _connector=Q.OR)
        found = found.filter(pk__in=User.objects.filter(has_word))
    invitations = links.invitations().order_by("-pk").select_related("made_by")
    context = {
        "people": found.prefetch_related("groups"),
        "invitations": invitations.prefetch_related("groups"),
    }
    return render(request, "people/people.html", context)


@never_cache
@for_admins
def invite(request: HttpRequest) -> HttpResponse:
    way = request.POST.get("way")
    by_address = InviteAddressesForm(request.POST if way == "address" else None, auto_id="list-%s")
    by_link = InviteLinkForm(request.POST if way == "link" else None, auto_id="link-%s")
    made = []
    if by_link.is_valid():
        chosen = by_link.cleaned_data
        made.append(
            links.invite(
                chosen["groups"], role=chosen["role"], uses_left=chosen["uses"], **origin(request)
            )
        )
    elif by_address.is_valid():
        chosen = by_address.cleaned_data
        how = Link.Mail.WAITING if mail.is_set_up() else Link.Mail.NONE
        for address in chosen["addresses"]:
            try:
                made.append(
                    links.invite(
                        chosen["groups"], address, role=chosen["role"], mail=how, **origin(request)
                    )
                )
            except Refusal as refusal:
                messages.warning(request, str(refusal))
        if made and mail.is_set_up():
            queues.wake(tasks.send_links)
            count = "The invitation is" if len(made) == 1 else f"{len(made)} invitations are"
            messages.success(request, f"{count} being mailed.")
            return redirect("people")
    if made:
        return show_links(request, made)
    context = {"by_address": by_address, "by_link": by_link, "can_mail": mail.is_set_up()}
    return render(request, "people/invite.html", context)


def show_links(request: HttpRequest, made: list[Link]) -> HttpResponse:
    rows = [(link, links.new_url(link)) for link in made]
    return render(request, "people/links.html", {"rows": rows, "first": made[0]})


@require_POST
@for_admins
def withdraw_invitation(request: HttpRequest, id: int) -> HttpResponse:
    Link.objects.filter(pk=id, kind=Link.Kind.INVITATION).delete()
    messages.success(request, "The invitation is withdrawn.")
    return redirect("people")


@never_cache
@require_POST
@for_admins
def show_invitation(request: HttpRequest, id: int) -> HttpResponse:
    """In place of a mail that did not arrive."""
    chosen = links.invitations().filter(pk=id).exclude(email="")
    chosen.update(mail=Link.Mail.NONE, mail_error="", **origin(request))
    return show_links(request, [get_object_or_404(chosen)])


@for_admins
def person(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=id)

    def form_of(data: Any) -> PersonForm:
        return PersonForm(data, instance=User.objects.get(pk=id), is_own=shown == request.user)

    if request.method != "POST":
        return render(request, "people/person.html", {"person": shown, "form": form_of(None)})
    try:
        with sole_writer("people"):
            if (form := form_of(request.POST)).is_valid():
                departure.follow_new_access(form.save(), cast(User, request.user))
                departure.require_an_admin()
                messages.success(request, f"The changes to {shown} are saved.")
                return redirect("people")
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return render(request, "people/person.html", {"person": shown, "form": form})


@never_cache
@require_POST
@for_admins
def reset_link(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=id, is_active=True)
    return show_links(request, [links.reset(shown, **origin(request))])


@require_POST
@for_admins
def sign_out(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=id)
    departure.sign_out_everywhere(shown)
    messages.success(request, f"{shown} is signed out everywhere, and has no API token left.")
    return redirect(shown)


@require_POST
@for_admins
def disconnect(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=id)
    User.objects.filter(pk=id).update(sso_issuer="", sso_subject="")
    messages.success(request, "The next sign-on with this account's confirmed address connects it.")
    return redirect(shown)


@for_admins
def deactivate(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=id)
    if shown == request.user:
        messages.error(request, "Only another admin can deactivate you.")
        return redirect(shown)
    heirs = departure.possible_heirs(shown)
    if request.method == "POST":
        chosen = request.POST.get("heir", str(cast(User, request.user).pk))
        try:
            if not (heir := {str(each.pk): each for each in heirs}.get(chosen)):
                raise Refusal("Choose who takes over.")
            departure.deactivate(shown, heir)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"{shown} is deactivated.")
            return redirect("people")
    context = {"person": shown, "work": departure.shared_work(shown), "heirs": heirs}
    context["open_links"] = links.invitations().filter(email="").exclude(made_by=shown).count()
    return render(request, "people/deactivate.html", context)


@require_POST
@for_admins
def reactivate(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=id)
    User.objects.filter(pk=id).update(is_active=True)
    messages.success(request, f"{shown} can sign in again.")
    return redirect(shown)
