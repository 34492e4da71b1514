import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.errors import Refusal
from corpus.models import Corpus
from ingest.models import Import
from litrec.models import Link, Token, User
from litrec.people import departure, links
from tests.litrec.people.steps import is_signed_in, join, signed_in
from tests.samples import PAPERS, xml
from tests.threads import at_once


def upload(client, **fields):
    file = SimpleUploadedFile("a.xml", xml(*PAPERS).encode())
    return client.post("/add/", {"way": "upload", "files": file, **fields})


def test_an_admin_makes_a_group_and_names_a_curator(library, admin_client, researcher):
    page = admin_client.post("/groups/", {"name": "Tau lab"}).url
    assert "exists already" in admin_client.post("/groups/", {"name": "tau  LAB"}).text
    admin_client.post(page, {"name": "Tau lab", "members": [researcher.pk]})
    assert list(admin_client.get("/people/?q=tau").context["people"]) == [researcher]
    group = researcher.groups.get()
    admin_client.post(f"/people/{researcher.pk}/", {"role": "curator", "groups": [group.pk]})

    assert upload(signed_in(researcher), corpus="ours", audience=group.pk).status_code == 302
    assert Corpus.objects.get(group=group).curator == researcher
    assert "first share “ours”" in admin_client.post(f"{page}delete/", follow=True).text
    Corpus.objects.update(group=None, visibility="signed_in")
    admin_client.post(f"{page}delete/")
    assert not Group.objects.exists()


def test_a_curator_reaches_no_corpus_that_is_closed_to_them(library, curator):
    group = Group.objects.create(name="lab")
    Corpus.objects.create(name="closed", visibility="group", group=group)
    client = signed_in(curator)
    assert "is taken" in upload(client, corpus="Closed").text
    assert "valid choice" in upload(client, corpus="mine", audience=group.pk).text
    headers = {"Authorization": f"Bearer {Token.issue(curator, 'x')}"}
    form = {"corpus": "closed", "files": SimpleUploadedFile("a.xml", b"x")}
    assert client.post("/api/v1/imports", form, headers=headers).status_code == 400
    assert not Import.objects.exists()


def test_deactivation_ends_access_and_hands_work_over(library, admin_client, curator):
    leaver = User.objects.create_user("leaver", is_superuser=True)
    group = Group.objects.create(name="lab")
    Corpus.objects.create(name="closed", visibility="group", group=group, curator=leaver)
    browser, token = signed_in(leaver), Token.issue(leaver, "x")
    shown = links.new_url(links.invite(made_by=leaver, role="admin"))
    mailed = links.invite(email="a@example.org", made_by=leaver, mail=Link.Mail.WAITING)
    page = f"/people/{leaver.pk}/deactivate/"

    assert "The corpus “closed”" in admin_client.get(page).text
    assert "Choose who" in admin_client.post(page, {"heir": curator.pk}).text
    curator.groups.add(group)
    admin_client.post(page, {"heir": curator.pk})
    assert Corpus.objects.get().curator == Link.objects.get(pk=mailed.pk).made_by == curator
    assert join(shown, "back").status_code == 404

    admin_client.post(f"/people/{leaver.pk}/reactivate/")
    assert not is_signed_in(browser)
    headers = {"Authorization": f"Bearer {token}"}
    assert browser.get("/api/v1/status", headers=headers).status_code == 401
    assert is_signed_in(signed_in(leaver))


def test_deactivation_knows_everything_that_belongs_to_a_person():
    """Decide in `departure` and `own_data` what becomes of a new kind of work, and list it here."""
    handed_over = {"corpus.Corpus.curator", "litrec.Link.made_by"}
    ended = {"litrec.Token.user", "litrec.Link.user"}
    kept = {"ingest.Import.started_by", "corpus.Event.by", "corpus.NameCorrection.by"}
    kept |= {"litrec.User_groups.user", "litrec.User_user_permissions.user", "search.Search.user"}
    kept |= {f"feeds.{each}.user" for each in "Interest Seen Subscriber ReadingList Note".split()}
    kept |= {"feeds.Entry.added_by", "feeds.ReadingList_colleagues.user"}
    kept |= {"feeds.ReadingList.colleagues", "screening.Member.user"}
    relations = [f for f in User._meta.get_fields(include_hidden=True) if f.auto_created]
    assert {str(each.field) for each in relations if each.is_relation} == handed_over | ended | kept


def test_a_demoted_admin_cannot_come_back_by_a_link_of_their_own(admin_client):
    other = User.objects.create_user("other", is_superuser=True)
    url = links.new_url(links.invite(made_by=other, role="admin"))
    admin_client.post(f"/people/{other.pk}/", {"role": "researcher"})
    assert join(url, "back").status_code == 404


def test_a_demoted_curators_corpora_go_to_the_admin(admin_client, admin_user, curator):
    Corpus.objects.create(name="theirs", curator=curator)
    admin_client.post(f"/people/{curator.pk}/", {"role": "researcher"})
    assert Corpus.objects.get().curator == admin_user


def test_admins_cannot_lock_themselves_out(admin_client, admin_user):
    admin_client.post(f"/people/{admin_user.pk}/", {"role": "researcher"})
    admin_client.post(f"/people/{admin_user.pk}/deactivate/")
    assert admin_client.get("/people/").status_code == 200


def test_two_admins_cannot_remove_each_other(transactional_db):
    one, two = (User.objects.create_user(name, is_superuser=True) for name in "ab")
    with pytest.raises(Refusal, match="without an admin"):
        at_once(lambda pair: departure.deactivate(*pair), [(one, two), (two, one)])
    assert User.objects.filter(is_active=True).count() == 1
