import re

from litrec.models import SetupLink, Token, User

FORM = {"username": "first", "password1": "long enough phrase", "password2": "long enough phrase"}


def test_the_setup_link_works_once(library, client):
    outdated, secret = SetupLink.issue(), SetupLink.issue()
    assert client.post(f"/setup/{outdated}/", FORM).status_code == 404
    assert (
        "too short"
        in client.post(f"/setup/{secret}/", FORM | {"password1": "a", "password2": "a"}).text
    )
    response = client.post(f"/setup/{secret}/", FORM, follow=True)
    assert "Your library is empty" in response.text
    assert client.post(f"/setup/{secret}/", FORM | {"username": "second"}).status_code == 404
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("first", True)]
    assert SetupLink.issue() is None


def test_a_token_is_shown_once_and_can_be_revoked(library, client, researcher):
    client.force_login(researcher)
    [secret] = re.findall(
        r"litrec_[\w-]+", client.post("/account/", {"action": "token", "name": "x"}).text
    )
    assert secret not in client.get("/account/").text + str(list(Token.objects.values()))

    def status():
        return client.get(
            "/api/v1/status", headers={"Authorization": f"Bearer {secret}"}
        ).status_code

    assert status() == 200
    User.objects.update(is_active=False)
    assert status() == 401
    User.objects.update(is_active=True)
    client.force_login(researcher)
    client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert status() == 401


def test_nobody_revokes_another_persons_token(admin_client, researcher):
    Token.issue(researcher, "theirs")
    admin_client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert Token.objects.exists()


def test_an_admin_adds_a_researcher(admin_client, client):
    assert admin_client.post("/admin/litrec/user/add/", FORM).status_code == 302
    user = User.objects.get(username="first")
    assert not (user.is_superuser or user.is_staff)
    assert admin_client.get(f"/admin/litrec/user/{user.pk}/change/").status_code == 200
    signed_in = client.post("/sign-in/", {"username": "first", "password": FORM["password1"]})
    assert signed_in.url == "/"


def test_admins_cannot_delete_themselves(admin_client, admin_user):
    url = f"/admin/litrec/user/{admin_user.pk}/delete/"
    assert admin_client.post(url, {"post": "yes"}).status_code == 403


def test_a_group_corpus_needs_its_group(admin_client):
    response = admin_client.post("/admin/corpus/corpus/add/", {"name": "x", "visibility": "group"})
    assert "Choose the group" in response.text
