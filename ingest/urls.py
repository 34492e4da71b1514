from django.urls import path

from ingest import views

urlpatterns = [
    path("add/", views.add_papers, name="add"),
    path("imports/<int:id>/", views.import_page, name="import"),
    path("imports/<int:id>/resume/", views.resume_import, name="resume-import"),
    path("downloads/retry/", views.retry_downloads, name="retry-downloads"),
]
