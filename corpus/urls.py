from django.urls import path

from corpus import views

urlpatterns = [
    path("corpora/", views.corpora, name="corpora"),
    path("export/", views.export, name="export"),
]
