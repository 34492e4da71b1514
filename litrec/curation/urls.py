from django.urls import path

from litrec.curation import corpora, papers

urlpatterns = [
    path("corpora/new/", corpora.settings, name="new-corpus"),
    path("corpora/history/", corpora.events, name="history"),
    path("corpora/members/", corpora.change_members, name="change-members"),
    path("corpora/<int:id>/", corpora.corpus_page, name="corpus"),
    path("corpora/<int:id>/settings/", corpora.settings, name="corpus-settings"),
    path("corpora/<int:id>/archive/", corpora.archive, name="archive-corpus"),
    path("corpora/<int:id>/delete/", corpora.delete, name="delete-corpus"),
    path("corpora/<int:id>/imports/", corpora.imports, name="corpus-imports"),
    path("corpora/<int:id>/history/", corpora.events, name="corpus-history"),
    path("corpora/<int:id>/removed/", corpora.removed, name="removed"),
    path("corpora/<int:id>/duplicates/", papers.duplicates, name="duplicates"),
    path("corpora/<int:id>/merged/", papers.merged, name="merged"),
    path("papers/<int:id>/curate/", papers.curate, name="curate"),
    path("papers/<int:id>/records/<int:record>/separate/", papers.separate, name="separate"),
]
