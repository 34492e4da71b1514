from django.contrib import admin
from django.http import HttpRequest

from corpus.models import Corpus


@admin.register(Corpus)
class CorpusAdmin(admin.ModelAdmin):
    list_display = ["name", "visibility", "group", "created"]
    search_fields = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        # A plain cascade would leave the corpus's papers behind, unreachable.
        return False
