from django.urls import path

from litrec.feeds.pages import delivery, editing, reacting, reading, shelving

urlpatterns = [
    path("", reading.home, name="home"),
    path("interests/new/", editing.edit, name="new-interest"),
    path("interests/news/", reading.news, name="news"),
    path("interests/<int:id>/", reading.interest, name="interest"),
    path("interests/<int:id>/edit/", editing.edit, name="edit-interest"),
    path("interests/<int:id>/change/", editing.change, name="change-interest"),
    path("interests/<int:id>/visited/", reading.visited, name="visited"),
    path("interests/<int:id>/seen/", reading.pass_over, name="pass-over"),
    path("interests/<int:id>/delivered/", reading.arrived, name="arrived"),
    path("papers/<int:id>/react/", reacting.react, name="react"),
    path("papers/<int:id>/dismiss/", reacting.dismiss_retraction, name="dismiss-retraction"),
    path("lists/", shelving.overview, name="lists"),
    path("lists/hidden/", shelving.hidden, name="hidden"),
    path("lists/<int:id>/", shelving.one, name="list"),
    path("lists/<int:id>/export/", shelving.export, name="export-list"),
    path("digest/", delivery.digest, name="digest"),
    path("unsubscribe/<slug:secret>/", delivery.unsubscribe, name="unsubscribe"),
    path("atom/<slug:secret>.xml", delivery.atom, name="atom"),
    path("people/following/", editing.follow_rule, name="follow-rule"),
]
