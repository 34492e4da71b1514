from django.urls import path

from search import query_views, views
from search.compounds import views as compounds
from search.concepts import views as concepts
from search.similar import views as similar
from search.similar.citing import CITED_BY, CITES

urlpatterns = [
    path("", views.search, name="search"),
    path("papers/<int:id>/", views.paper, name="paper"),
    path("papers/<int:id>/export/", views.export_paper, name="export-paper"),
    path("papers/<int:id>/cites/", similar.citations, {"way": CITES}, name=CITES),
    path("papers/<int:id>/cited-by/", similar.citations, {"way": CITED_BY}, name=CITED_BY),
    path("similar/", similar.similar, name="similar"),
    path("concepts/", concepts.find, name="concepts"),
    path("concepts/<str:id>/", concepts.concept, name="concept"),
    path("compounds/", compounds.search, name="compounds"),
    path("compounds/export/", compounds.export, name="export-compounds"),
    path("compounds/drawing.svg", compounds.drawing, name="drawing"),
    path("compound/", compounds.compound, name="compound"),
    path("results/export/", views.export_results, name="export-results"),
    path("suggestions/", query_views.suggestions, name="suggestions"),
    path("builder/", query_views.build, name="builder"),
    path("help/", query_views.show_help, name="help"),
    path("searches/", query_views.searches, name="searches"),
    path("searches/change/", query_views.remember, name="remember"),
]
