from django.urls import path

from litrec.annotating import views

urlpatterns = [
    path("annotate/", views.annotate, name="annotate"),
    path("names/", views.names, name="names"),
    path("names/<int:id>/remove/", views.remove_name, name="remove-name"),
]
