import gzip
import json
import logging

import pytest
from bs4 import BeautifulSoup

from corpus import stages
from corpus.models import Stage
from litrec.annotating import own_text
from litrec.models import Token
from litrec.operations.backup import all_tables
from tests.annotations import ASPIRIN, INFARCTION

NOTE = (
    "Zoë Caribou, 61 😀\r\n\r\nShe took aspirin <b>daily</b>\r\nafter a myocardial infarction.\r\n"
)


def mentions_in(bioc):
    passages = [each for document in bioc["documents"] for each in document["passages"]]
    return {
        (each["infons"]["identifier"], each["locations"][0]["offset"])
        for passage in passages
        for each in passage["annotations"]
    }


EXPECTED = {(ASPIRIN, NOTE.index("aspirin")), (INFARCTION, NOTE.index("myocardial"))}


@pytest.fixture
def annotate(library, client, researcher):
    client.force_login(researcher)
    return lambda text, **form: client.post("/annotate/", {"text": text, **form})


@pytest.fixture
def api(library, client, researcher):
    headers = {"Authorization": f"Bearer {Token.issue(researcher, 'key')}"}
    return lambda **body: client.post("/api/v1/annotate", body, "application/json", headers=headers)


def test_the_page_shows_the_text_as_typed_on_a_new_library(annotate, client):
    response = annotate(NOTE)
    shown = BeautifulSoup(response.text, "html.parser").select_one(".as-typed")
    assert shown.text == NOTE.replace("\r\n", "\n")
    assert "no-store" in response["Cache-Control"]
    assert "<h1>Aspirin</h1>" in client.get(shown.select_one(".chemical a")["href"]).text
    saved = annotate(NOTE, format="pubtator")
    assert f"aspirin\tChemical\t{ASPIRIN}" in saved.text
    assert "annotations.pubtator" in saved["Content-Disposition"]


def test_nothing_is_stored_or_logged(annotate, api, settings, caplog):
    def rows():
        return [list(table.objects.order_by("pk").values()) for table in all_tables()]

    annotate("Loads the model.")
    before, files = rows(), set(settings.DATA_DIR.rglob("*"))
    with caplog.at_level(logging.DEBUG):
        assert annotate(NOTE).status_code == 200
        assert mentions_in(api(text=NOTE).json()) >= EXPECTED
        assert annotate(f"{NOTE}\0").status_code == 400
    assert (rows(), set(settings.DATA_DIR.rglob("*"))) == (before, files)
    assert "Caribou" not in caplog.text


def test_too_long_a_text_is_refused_before_any_model_is_loaded(annotate, api):
    text = "a " * (own_text.LONGEST_REQUEST // 2 + 1)
    for response in (annotate(text), api(text=text)):
        assert (response.status_code, "the limit is 100,000" in response.text) == (400, True)
    assert not stages.active(Stage.ANNOTATED)


def test_half_a_surrogate_pair_moves_no_offset(api):
    assert (ASPIRIN, 11) in mentions_in(api(text="\ud83d She took aspirin.").json())


def test_a_missing_vocabulary_is_said_without_its_path(annotate, api, settings, tmp_path):
    settings.DOWNLOADS = tmp_path
    for response in (annotate(NOTE), api(text=NOTE)):
        assert (response.status_code, "cannot be had" in response.text) == (503, True)
        assert str(tmp_path) not in response.text


def test_the_command_reads_a_note_and_many_documents(bare_shell):
    note = bare_shell.folder / "note"
    note.write_bytes(NOTE.encode("utf-16"))
    printed = bare_shell.run("annotate", note, "--format", "bioc").stdout
    assert mentions_in(json.loads(printed)) >= EXPECTED

    ids = [str(number) for number in range(own_text.BATCH_DOCUMENTS + 2)]
    many = "".join(f"{each}|t|Café\n{each}|a|She took aspirin.\n\n" for each in ids)
    note.write_bytes(gzip.compress(many.encode()))
    with note.open("rb") as given:
        lines = bare_shell.run("annotate", "-", stdin=given).stdout.splitlines()
    assert [line for line in lines if ASPIRIN in line] == [
        f"{each}\t14\t21\taspirin\tChemical\t{ASPIRIN}" for each in ids
    ]
    kept = [path.read_bytes() for path in bare_shell.data.rglob("*") if path.is_file()]
    assert not any(b"Caribou" in content for content in kept)


def test_the_commands_refusals(bare_shell):
    (bare_shell.folder / "cut").write_bytes(gzip.compress(NOTE.encode())[:-9])
    for name, message in [
        ("gone", "gone: No such file or directory."),
        ("cut", "cut: the file is truncated"),
        (bare_shell.write("empty", ""), "empty: there is no text."),
        (bare_shell.write("long", "a " * 300_000), "over the limit of 500,000 characters"),
    ]:
        done = bare_shell.run("annotate", name, status=1)
        assert (done.stdout, message in done.stderr) == ("", True)
