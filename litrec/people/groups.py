"""The admin's pages on groups."""

from django.contrib import messages
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Count, ProtectedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpus.guards import for_admins
from litrec.people.forms import GroupForm, GroupNameForm


@for_admins
def groups(request: HttpRequest) -> HttpResponse:
    form = GroupNameForm(request.POST or None)
    if form.is_valid():
        return redirect("group", form.save().pk)
    rows = Group.objects.annotate(size=Count("user")).prefetch_related("corpus_set")
    return render(request, "people/groups.html", {"groups": rows.order_by("name"), "form": form})


@for_admins
def group(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(Group, pk=id)
    context = {"id": id, "name": shown.name}
    form = GroupForm(
        request.POST or None, instance=shown, initial={"members": shown.user_set.all()}
    )
    if not form.is_valid():
        return render(request, "people/group.html", context | {"form": form})
    with transaction.atomic():
        form.save().user_set.set(form.cleaned_data["members"])
    messages.success(request, f"The group {shown} is saved.")
    return redirect("groups")


@require_POST
@for_admins
def delete_group(request: HttpRequest, id: int) -> HttpResponse:
    shown = get_object_or_404(Group, pk=id)
    try:
        shown.delete()
    except ProtectedError as error:
        names = ", ".join(sorted(f"“{each}”" for each in error.protected_objects))
        messages.error(request, f"The group is in use: first share {names} in another way.")
        return redirect("group", id)
    messages.success(request, f"The group {shown} is deleted.")
    return redirect("groups")
