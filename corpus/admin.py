from typing import Any

from django.contrib import admin
from django.contrib.auth import get_user_model
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from corpus.access import groups_for, is_curator, visible_to
from corpus.models import Corpus


@admin.register(Corpus)
class CorpusAdmin(admin.ModelAdmin):
    list_display = ["name", "visibility", "group", "curator", "created"]
    search_fields = ["name"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        return Corpus.objects.filter(pk__in=visible_to(request.user).corpus_ids)

    def has_module_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        return is_curator(request.user)

    has_view_permission = has_add_permission = has_change_permission = has_module_permission

    def has_delete_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        # Only empty ones: a cascade would leave the papers behind, unreachable.
        return obj is not None and not obj.memberships.exists() and is_curator(request.user)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"curator": request.user.pk}

    def formfield_for_foreignkey(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if db_field.name == "group":
            kwargs["queryset"] = groups_for(request.user)
        else:
            people = get_user_model().objects.filter(is_active=True).order_by("username")
            kwargs["queryset"] = people.filter(Q(is_staff=True) | ~Q(corpora=None))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)
