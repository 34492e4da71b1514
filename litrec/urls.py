from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.generic import RedirectView

import litrec.celery  # noqa: F401  Views send tasks.
from litrec import accounts
from litrec.api import api

admin.autodiscover()

urlpatterns = [
    path("", include("search.urls")),
    path("", include("corpus.urls")),
    path("", include("ingest.urls")),
    path("setup/<str:secret>/", accounts.first_admin, name="first-admin"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("admin/login/", RedirectView.as_view(pattern_name="sign-in", query_string=True)),
    path("admin/", admin.site.urls),
    path("api/v1/", RedirectView.as_view(url="/api/v1/docs")),
    path("api/v1/", api.urls),
]
