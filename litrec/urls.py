from django.urls import include, path
from django.views.generic import RedirectView

import litrec.celery  # noqa: F401  Views send tasks.
from litrec.api import api

urlpatterns = [
    # First, since its home page and the search share an address.
    path("", include("litrec.feeds.urls")),
    path("", include("search.urls")),
    path("", include("corpus.urls")),
    path("", include("ingest.urls")),
    path("", include("litrec.screening.urls")),
    path("", include("litrec.annotating.urls")),
    path("", include("litrec.curation.urls")),
    path("", include("litrec.people.urls")),
    path("", include("litrec.operations.urls")),
    path("admin/", RedirectView.as_view(pattern_name="corpora")),
    path("api/v1/", RedirectView.as_view(url="/api/v1/docs")),
    path("api/v1/", api.urls),
]
