from django.urls import path

from search import views

urlpatterns = [
    path("", views.search, name="search"),
    path("papers/<int:id>/", views.paper, name="paper"),
    path("suggestions/", views.suggestions, name="suggestions"),
]
