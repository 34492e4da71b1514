from django.contrib import admin
from django.http import HttpRequest

from corpus.models import Corpus


@admin.register(Corpus)
class CorpusAdmin(admin.ModelAdmin):
    list_display = ["name", "visibility", "group", "created"]
    search_fields = ["name"]
    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        # Only empty ones: a cascade would leave the papers behind, unreachable.
        is_empty = obj is not None and not obj.memberships.exists()
        return is_empty and super().has_delete_permission(request, obj)
