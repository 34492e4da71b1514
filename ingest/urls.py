from django.urls import path

from ingest import control, views

urlpatterns = [
    path("add/", views.add_papers, name="add"),
    path("add/baseline/", views.load_baseline, name="load-baseline"),
    path("imports/<int:id>/", views.import_page, name="import"),
    *(
        path(
            f"imports/<int:id>/{action}/",
            views.act_on_import,
            {"action": action},
            name=f"{action}-import",
        )
        for action in control.ACTIONS
    ),
    path("corpora/<int:id>/check/", views.check_corpus, name="check-corpus"),
    path("follows/<int:id>/run/", views.run_follow, name="run-follow"),
    path("follows/<int:id>/stop/", views.stop_follow, name="stop-follow"),
    path("downloads/retry/", views.retry_downloads, name="retry-downloads"),
]
