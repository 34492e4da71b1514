from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import Group
from django.http import HttpRequest

from litrec.models import User

admin.site.site_header = admin.site.site_title = "litrec"
admin.site.index_title = "People, groups and corpora"
admin.site.unregister(Group)


@admin.register(User)
class PersonAdmin(UserAdmin):
    add_form = UserCreationForm
    add_fieldsets = [
        (None, {"fields": ["username", "password1", "password2", "is_superuser", "groups"]})
    ]
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_superuser", "groups"]}),
    ]
    list_display = ("username", "first_name", "last_name", "is_superuser", "is_active")
    list_filter = ("is_superuser", "is_active", "groups")
    filter_horizontal = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Nobody locks themselves out by a slip.
        return ["is_active", "is_superuser"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if db_field.name == "is_superuser":
            kwargs |= {"label": "Admin", "help_text": "Sees every corpus, adds papers and people."}
        if db_field.name == "groups":
            kwargs |= {"widget": forms.CheckboxSelectMultiple, "help_text": "For closed corpora."}
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(Group)
class GroupAdmin(admin.ModelAdmin):
    fields = ["name"]
    ordering = ["name"]
