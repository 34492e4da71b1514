from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import include, path
from django.views.generic import RedirectView

import litrec.celery  # noqa: F401  Views send tasks.
from litrec.api import api

admin.autodiscover()
admin.site.unregister(Group)  # People and groups have pages of their own.
admin.site.site_header = admin.site.site_title = "litrec"
admin.site.index_title = "Corpora"
# Not needed, and the first would tell a curator which accounts and imports exist.
UNUSED = {"view_on_site", "autocomplete", "password_change", "password_change_done"}
admin_routes = [each for each in admin.site.get_urls() if getattr(each, "name", "") not in UNUSED]

urlpatterns = [
    path("", include("search.urls")),
    path("", include("corpus.urls")),
    path("", include("ingest.urls")),
    path("", include("litrec.people.urls")),
    path("", include("litrec.operations.urls")),
    path("admin/login/", RedirectView.as_view(pattern_name="sign-in", query_string=True)),
    path("admin/", (admin_routes, "admin", admin.site.name)),
    path("api/v1/", RedirectView.as_view(url="/api/v1/docs")),
    path("api/v1/", api.urls),
]
