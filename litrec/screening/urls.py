from django.urls import include, path

from litrec.screening.pages import gathering, records, reporting, screening, setup

of_one = [
    path("", reporting.summary, name="review"),
    path("sources/", gathering.listed, name="review-sources"),
    path("duplicates/", gathering.pairs, name="review-duplicates"),
    path("screen/", screening.screen, name="review-screen"),
    path("conflicts/", screening.conflicts, name="review-conflicts"),
    path("act/", screening.act, name="review-act"),
    path("progress/", screening.progress, name="review-progress"),
    path("records/", records.listed, name="review-records"),
    path("records/<int:record>/", screening.one, name="review-record"),
    path("export/", records.export, name="review-export"),
    path("report/", reporting.report, name="review-report"),
    path("prisma.<slug:kind>", reporting.flow_diagram, name="review-diagram"),
    path("settings/", setup.settings, name="review-settings"),
]
urlpatterns = [
    path("reviews/", setup.overview, name="reviews"),
    path("reviews/new/", setup.new, name="new-review"),
    path("reviews/<int:id>/", include(of_one)),
]
