from django.urls import path, re_path

from litrec.operations import views

urlpatterns = [
    path("status/", views.status_page, name="status"),
    re_path("^health/?$", views.health, name="health"),
    re_path("^metrics/?$", views.metrics, name="metrics"),
]
