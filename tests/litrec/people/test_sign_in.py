import re
from datetime import timedelta

import pytest
from django.db.models import F

from litrec.models import Attempt, Token, User
from litrec.people import mail
from tests.litrec.people.steps import PASSWORD, is_signed_in, shown_links, sign_in, signed_in
from tests.threads import at_once

ADDRESS = "reader@example.org"
NEW = {"new_password1": "another long phrase", "new_password2": "another long phrase"}


@pytest.fixture
def reader(db):
    return User.objects.create_user("reader", ADDRESS, PASSWORD)


@pytest.mark.parametrize("name", ["reader", "Reader ", "READER@example.org"])
def test_by_name_or_address(reader, name):
    assert sign_in(name).url == "/"


def test_guessing_is_throttled_without_locking_the_owner_out(reader):
    names = ["reader", "READER", ADDRESS] * 2
    assert [sign_in(name, "wrong").status_code for name in names] == [200] * 5 + [429]
    assert "Try again in 15 min" in sign_in("reader").text
    assert sign_in("reader", address="192.0.2.2").status_code == 302
    Attempt.objects.update(at=F("at") - timedelta(minutes=15))
    assert sign_in("reader").status_code == 302


def test_a_new_password_lifts_the_limit(reader):
    assert [sign_in("reader", "wrong").status_code for _ in range(6)][-1] == 429
    reader.set_password("a new one")
    reader.save()
    assert sign_in("reader", "a new one").status_code == 302


def test_an_unknown_name_is_treated_alike(db):
    assert [sign_in("nobody").status_code for _ in range(6)] == [200] * 5 + [429]


def test_guessing_from_many_addresses_or_at_many_names_is_throttled(reader):
    assert [sign_in("x", address=f"2001:db8::{n}").status_code for n in range(6)][-1] == 429
    spread = [sign_in("reader", "wrong", f"198.51.100.{n}").status_code for n in range(51)]
    assert spread == [200] * 50 + [429]
    assert [sign_in(f"name{n}").status_code for n in range(101)] == [200] * 100 + [429]


def test_right_passwords_from_one_network_are_not_counted(reader):
    for _ in range(3):
        assert [sign_in("reader", "wrong").status_code for _ in range(4)] == [200] * 4
        assert sign_in("reader").status_code == 302
    assert Attempt.objects.count() == 2 * 12


def test_a_burst_of_guesses_gains_nothing(transactional_db):
    assert sorted(at_once(lambda _: sign_in("x").status_code, range(8))) == [200] * 5 + [429] * 3


def ask_for_reset(client, address):
    page = client.post("/password/", {"email": address}, follow=True)
    mail.send_waiting_links()
    return page


def test_a_reset_by_mail(reader, client, mail_server, settings):
    settings.SITE_URL = "https://litrec.example.org"
    elsewhere = signed_in(reader)
    for address in (ADDRESS.upper(), ADDRESS, "nobody@example.org"):
        assert f"If {address} has a password here" in ask_for_reset(client, address).text
    assert len(mail_server.messages) == 2
    first, second = mail_server.links_to(ADDRESS)
    assert first.startswith("https://litrec.example.org/password/")
    assert client.get(first).status_code == 200
    assert client.post(first, NEW).status_code == 302
    assert [client.post(url, NEW).status_code for url in (first, second)] == [404, 404]
    assert (is_signed_in(client), is_signed_in(elsewhere)) == (True, False)
    assert sign_in("reader", NEW["new_password1"]).status_code == 302
    assert User.objects.get().email_confirmed
    assert [ask_for_reset(client, ADDRESS).status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize("change", [{"is_active": False}, {"password": "!"}])
def test_no_reset_for_the_deactivated_or_for_sign_on_alone(reader, client, mail_server, change):
    User.objects.update(**change)
    ask_for_reset(client, ADDRESS)
    assert mail_server.messages == []


def test_without_mail_an_admin_makes_the_link(reader, client, admin_client):
    assert "Ask an admin" in client.get("/password/").text
    [url] = shown_links(admin_client.post(f"/people/{reader.pk}/password/"))
    client.post(url, NEW)
    assert client.get("/account/").context["user"] == reader


def test_a_new_address_needs_the_password_and_voids_links(reader, client, mail_server):
    User.objects.update(email_confirmed=True)
    ask_for_reset(client, ADDRESS)
    form = {"action": "profile", "email": "new@example.org"}
    assert "Give your password" in signed_in(reader).post("/account/", form).text
    signed_in(reader).post("/account/", form | {"current_password": PASSWORD})
    assert list(User.objects.values_list("email", "email_confirmed")) == [(form["email"], False)]
    assert client.get(mail_server.links_to(ADDRESS)[0]).status_code == 404


def test_a_token_is_shown_once_and_can_be_revoked(library, reader):
    client = signed_in(reader)
    page = client.post("/account/", {"action": "token", "name": "x"})
    [secret] = re.findall(r"litrec_[\w-]+", page.text)
    assert secret not in client.get("/account/").text + str(list(Token.objects.values()))
    headers = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/status", headers=headers).status_code == 200
    client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert client.get("/api/v1/status", headers=headers).status_code == 401
