from django.contrib.auth.views import LogoutView
from django.urls import path

from litrec.models import Link
from litrec.people import account, confirmation, groups, joining, management, sign_in, sso

urlpatterns = [
    path("setup/<slug:secret>/", joining.join, {"kind": Link.Kind.SETUP}, name="first-admin"),
    path("join/<slug:secret>/", joining.join, {"kind": Link.Kind.INVITATION}, name="join"),
    path("sign-in/", sign_in.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", sign_in.forgotten_password, name="forgotten-password"),
    path("password/<slug:secret>/", sign_in.new_password, name="new-password"),
    path("sso/", sso.start, name="sso"),
    path("sso/return/", sso.finish, name="sso-return"),
    path("account/", account.account, name="account"),
    path("account/tokens/<int:id>/revoke/", account.revoke_token, name="revoke-token"),
    path("account/confirm/", confirmation.ask, name="ask-to-confirm"),
    path("account/confirm/<str:secret>/", confirmation.confirm, name="confirm-address"),
    path("account/download/", account.download_everything, name="download-everything"),
    path("account/delete/", account.delete_everything, name="delete-everything"),
    path("people/", management.people, name="people"),
    path("people/invite/", management.invite, name="invite"),
    path("people/<int:id>/", management.person, name="person"),
    path("people/<int:id>/password/", management.reset_link, name="reset-link"),
    path("people/<int:id>/sign-out/", management.sign_out, name="sign-out-person"),
    path("people/<int:id>/disconnect/", management.disconnect, name="disconnect"),
    path("people/<int:id>/deactivate/", management.deactivate, name="deactivate"),
    path("people/<int:id>/reactivate/", management.reactivate, name="reactivate"),
    path("invitations/<int:id>/withdraw/", management.withdraw_invitation, name="withdraw"),
    path("invitations/<int:id>/show/", management.show_invitation, name="show-invitation"),
    path("groups/", groups.groups, name="groups"),
    path("groups/<int:id>/", groups.group, name="group"),
    path("groups/<int:id>/delete/", groups.delete_group, name="delete-group"),
]
