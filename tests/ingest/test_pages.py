import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.models import Corpus
from ingest import runner
from ingest.models import Import
from tests.samples import PAPERS, xml


def upload(client, content=None, **fields):
    file = SimpleUploadedFile("<i>.xml", xml(*PAPERS).encode() if content is None else content)
    return client.post("/add/", {"way": "upload", "files": file, **fields})


def test_the_page_names_a_bad_file_and_the_cause(library, admin_client):
    url = upload(admin_client, b"").url
    assert "waiting for the worker" in admin_client.get(url).text
    runner.run_import(Import.objects.get().pk)
    assert "<strong>&lt;i&gt;.xml</strong>: the file is empty." in admin_client.get(url).text


def test_the_site_says_what_is_missing(library, admin_client, settings, tmp_path):
    settings.DOWNLOADS = tmp_path
    library.add(xml(*PAPERS))
    library.process("annotated")
    html = admin_client.get("/", {"q": "aspirin"}).text
    assert f"Entities and key terms are on hold: {tmp_path} has no MeSH file" in html
    assert "<mark>Aspirin</mark>" in html


def test_an_upload_can_make_a_closed_corpus(library, admin_client):
    group = Group.objects.create(name="lab")
    upload(admin_client, corpus="closed", audience=group.pk)
    assert Corpus.objects.get(name="closed").audience == "The group lab"


@pytest.mark.parametrize("existing", ["public", "signed_in"])
def test_papers_for_a_group_never_land_in_an_open_corpus(library, admin_client, existing):
    Corpus.objects.create(name="Library", visibility=existing)
    response = upload(admin_client, audience=Group.objects.create(name="lab").pk)
    assert "exists and is visible to others" in response.text
    assert not Import.objects.exists()


def test_a_public_corpus_must_be_chosen_as_such(library, admin_client):
    Corpus.objects.create(name="open", visibility="public")
    assert "visible to others" in upload(admin_client, corpus="open", audience="signed_in").text
    assert upload(admin_client, corpus="open", audience="public").status_code == 302


def test_no_file_chosen(library, admin_client):
    assert "This field is required" in admin_client.post("/add/", {"way": "upload"}).text
