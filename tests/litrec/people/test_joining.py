from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import Refusal
from litrec.models import Link, User
from litrec.people import addresses, links, mail
from tests.litrec.people.steps import join, shown_links, signed_in
from tests.threads import at_once


def invite(client, way, **fields):
    return client.post("/people/invite/", {"way": way, "role": "researcher", **fields}, follow=True)


def test_setup_links_end_with_the_first_admin(library, client):
    one_nodes, anothers = links.for_first_admin(""), links.for_first_admin("")
    assert "too short" in join(one_nodes, "first", password1="a", password2="a").text
    join(one_nodes, "first", client)
    assert "Your library is empty" in client.get("/", follow=True).text
    assert [join(url, "second").status_code for url in (one_nodes, anothers)] == [404, 404]
    assert [(user.username, user.role) for user in User.objects.all()] == [("first", "admin")]
    assert links.for_first_admin("") is None


def test_a_link_gives_its_role_and_groups_to_so_many(admin_client):
    group = Group.objects.create(name="lab")
    [url] = shown_links(invite(admin_client, "link", uses=2, role="curator", groups=[group.pk]))
    assert url.split("/")[-2] not in str(list(Link.objects.values()))
    assert "already exists" in join(url, "ADMIN").text
    assert "Another account has that address" in join(url, "x", email="Admin@example.com").text
    statuses = [join(url, name, role="admin", is_superuser="on").status_code for name in "abc"]
    assert statuses == [302, 302, 404]
    assert [(user.username, user.role) for user in group.user_set.order_by("pk")] == [
        ("a", "curator"),
        ("b", "curator"),
    ]
    assert "for one person" in invite(admin_client, "link", uses=2, role="admin").text


def test_a_link_can_expire_or_be_withdrawn(admin_client):
    urls = [shown_links(invite(admin_client, "link", uses=1))[0] for _ in range(2)]
    first, second = Link.objects.order_by("pk")
    Link.objects.filter(pk=first.pk).update(expires=timezone.now() - timedelta(seconds=1))
    admin_client.post(f"/invitations/{second.pk}/withdraw/")
    assert [join(url, "late").status_code for url in urls] == [404, 404]


def test_an_existing_account_can_accept_but_is_never_demoted(admin_client, researcher, curator):
    group = Group.objects.create(name="lab")
    [url] = shown_links(invite(admin_client, "link", uses=2, groups=[group.pk]))
    for user in (researcher, researcher, curator):
        signed_in(user).post(url, {"accept": ""})
    assert [user.role for user in group.user_set.order_by("pk")] == ["researcher", "curator"]
    [url] = shown_links(invite(admin_client, "address", addresses="a@example.org", role="admin"))
    assert "not your account" in signed_in(curator).post(url, {"accept": ""}, follow=True).text


def test_an_invitation_that_the_mail_server_rejects_can_be_shown(admin_client, mail_server):
    mail_server.verdict = "554 Looks like spam"
    invite(admin_client, "address", addresses="a@example.org")
    mail.send_waiting_links()
    link = Link.objects.get(mail=Link.Mail.REFUSED)
    [url] = shown_links(admin_client.post(f"/invitations/{link.pk}/show/"))
    assert join(url, "a").status_code == 302


def test_an_invitation_is_no_other_kind_of_link(admin_client):
    [url] = shown_links(invite(admin_client, "link", uses=1))
    assert join(url.replace("join", "setup"), "x").status_code == 404
    assert join(url.replace("join", "password"), "x").status_code == 404


def test_of_many_who_use_a_link_at_once_one_gets_in(transactional_db):
    url = links.new_url(links.invite(site_url=""))
    at_once(lambda name: join(url, name), "abcdef")
    assert User.objects.count() == 1


def test_without_a_mail_server_the_admin_gets_each_link(admin_client):
    page = invite(
        admin_client, "address", addresses="a@example.org; admin@example.com, b@example.org"
    )
    assert "admin@example.com has the account “admin” already, where it was typed" in page.text
    first, second = shown_links(page)
    join(first, "a", email="other@example.org")
    assert User.objects.get(email="a@example.org", email_confirmed=True).username == "a"
    invite(admin_client, "address", addresses="B@example.org")
    assert join(second, "b").status_code == 404


def test_invitations_outlast_a_mail_server_that_is_down(admin_client, mail_server):
    mail_server.stop()
    invite(admin_client, "address", addresses="a@example.org\nfull@example.org\ngone@example.org")
    mail.send_waiting_links()
    assert "Mail is held up" in admin_client.get("/status/").text
    mail_server.refusals = {"full@example.org": "452 Later", "gone@example.org": "550 No such user"}
    mail_server.start()
    mail.send_waiting_links()
    assert "answered 550 No such user" in admin_client.get("/people/").text
    mail_server.refusals = {}
    for _ in range(2):
        mail.send_waiting_links()
    assert [each["To"] for each in mail_server.messages] == ["a@example.org", "full@example.org"]
    assert join(mail_server.links_to("full@example.org")[0], "full").status_code == 302


@pytest.mark.parametrize(
    "text",
    [
        "a@example.org\r\n\r\no'b@example.org\r\n",
        "\ufeffa@example.org,o'b@example.org, A@EXAMPLE.ORG.",
        'One, Test <a@example.org>; "Two, Test" <o\'b@example.org>;',
        "Test One\ta@example.org\u200b\nTest Two\t'o'b@example.org'",
        "Name,E-mail\nDr.Test One,a@example.org\nTest Two,o'b@example.org",
        "mailto:a@example.org\xa0o'b@example.org (Test Two)",
    ],
)
def test_addresses_as_people_paste_them(text):
    assert addresses.parse(text) == ["a@example.org", "o'b@example.org"]


@pytest.mark.parametrize("bad", ["b.example.org", "b@example", "b@@example.org", "\nTest Two"])
def test_a_mistyped_address_is_named(bad):
    with pytest.raises(Refusal, match=f"“{bad.strip()}” is not an e-mail address"):
        addresses.parse(f"a@example.org {bad}")


@given(
    st.lists(st.from_regex(r"[a-z][a-z0-9+_]{0,8}@example\.org", fullmatch=True), unique=True),
    st.sampled_from([",", ", ", ";", "\n", "\r\n", " ", "\t"]),
    st.sampled_from(["{}", "<{}>", "Test Name <{}>", '"{}"']),
)
def test_no_listed_address_is_lost(listed, separator, form):
    assert addresses.parse(separator.join(map(form.format, listed))) == listed


def test_the_command_invites_an_admin(bare_shell):
    [made] = bare_shell.json("invite", "a@example.org", "--role", "admin")["invitations"]
    assert made["link"].startswith("http://127.0.0.1:8000/join/")
    assert "no group named “x”" in bare_shell.run("invite", "--group", "x", status=1).stderr
