import pytest

from corpus import names, stages
from corpus.access import COMMAND_LINE
from corpus.errors import Refusal
from corpus.models import NameCheck, NameCorrection, Stage
from ingest import pipeline, rechecking
from ingest.work import Batch
from litrec.annotating import corrections, own_text
from litrec.models import Token
from search import query
from tests.annotations import ASPIRIN, INFARCTION, MICE
from tests.samples import article, xml

TITLES = {
    1: "Blue β-tablets for pain",
    2: "One BLUE BETA TABLET a day",
    3: "Blue skies and beta tablets",
    4: "Aspirin in the mouse",
    5: "A blue betatablet",
}
PAPERS = xml(*(article(pmid, title) for pmid, title in TITLES.items()))
SYNONYM = "blue beta tablet"


@pytest.fixture
def annotated(library):
    library.add(PAPERS, until="annotated")
    return library


def add(name, concept="", is_block=False):
    return corrections.add(COMMAND_LINE, name, concept, is_block)


def pending():
    while rechecking.check_next():
        pass
    return sorted(stages.pending(Stage.ANNOTATED).values_list("pmid", flat=True))


def having(library, concept):
    library.process("annotated")
    return [
        int(paper.citation.pmid)
        for paper in library.papers()
        if any(mention.concept == concept for mention in paper.annotation.mentions)
    ]


def test_only_papers_with_the_name_are_redone_in_any_spelling(annotated, monkeypatch):
    monkeypatch.setattr(rechecking, "CHECK_BATCH", 2)
    added = add(SYNONYM, ASPIRIN)
    rechecking.check_next()
    add("mice", MICE, is_block=True)
    assert (pending(), NameCheck.objects.count()) == ([1, 2, 4, 5], 0)
    annotated.process("annotated")
    assert pending() == []
    corrections.remove(added.pk)
    assert pending() == [1, 2, 5]


def test_a_batch_that_a_correction_overtakes_is_not_taken_for_done(library, monkeypatch):
    library.add(PAPERS)
    unchanged = Batch.unchanged

    def corrected_meanwhile(batch):
        NameCorrection.objects.create(name=SYNONYM, concept=ASPIRIN, is_block=False)
        return unchanged(batch)

    monkeypatch.setattr(Batch, "unchanged", corrected_meanwhile)
    pipeline.annotate_next()
    assert pending() == [1, 2, 5]


def test_papers_and_own_text_follow_corrections_and_their_removal(annotated):
    synonym, block = add(SYNONYM, ASPIRIN), add("Aspirin", ASPIRIN, is_block=True)
    assert having(annotated, ASPIRIN) == [1, 2, 5]
    [result] = own_text.annotate_request("Aspirin, or blue beta tablets")
    assert [m.start for m in result.annotation.mentions if m.concept == ASPIRIN] == [12]
    corrections.remove(synonym.pk)
    corrections.remove(block.pk)
    assert having(annotated, ASPIRIN) == [4]


def test_queries_follow_corrections(annotated):
    add("Willow pills", ASPIRIN)
    add("heart attack", INFARCTION, is_block=True)
    add("mouse", is_block=True)
    assert annotated.search("willow-pill") == ["4"]
    assert query.parse("heart attacks in a mouse").concepts == set()
    assert query.parse("myocardial infarction").concepts == {INFARCTION}


def test_a_later_word_replaces_what_it_contradicts(annotated):
    add("ASA", MICE, is_block=True)
    add("ASA", INFARCTION)
    add("asa", ASPIRIN)
    assert [(each.concept, each.is_block) for each in names.corrections()] == [
        (MICE, True),
        (ASPIRIN, False),
    ]
    add("ASA", is_block=True)
    assert [each.concept for each in names.corrections()] == [""]


@pytest.mark.parametrize(
    ("name", "concept", "message"),
    [
        ("- a", ASPIRIN, "two letters"),
        ("a" * 121, ASPIRIN, "up to 120"),
        ("pill", "", "needs its concept"),
        ("pill", "MESH:D0", "There is no concept"),
    ],
)
def test_refusals(annotated, name, concept, message):
    with pytest.raises(Refusal, match=message):
        add(name, concept)


def test_the_pages_and_the_api(annotated, client, admin_user):
    client.force_login(admin_user)
    form = {"name": "<b>pill", "concept": ASPIRIN, "from": ASPIRIN}
    concept_page = client.post("/names/", form, follow=True).text
    assert "<h1>Aspirin</h1>" in concept_page
    assert "Synonym: “&lt;b&gt;pill”" in concept_page
    assert "being checked for: &lt;b&gt;pill" in client.get("/names/").text
    assert "needs its concept" in client.post("/names/", {"name": "pill"}).text

    headers = {"Authorization": f"Bearer {Token.issue(admin_user, 'key')}"}
    body = {"name": "mouse", "action": "block"}
    added = client.post("/api/v1/names", body, "application/json", headers=headers).json()
    listed = client.get("/api/v1/names").json()
    assert (listed[0], listed[1]["concept_name"], added["by"]) == (added, "Aspirin", "admin")
    client.delete(f"/api/v1/names/{added['id']}", headers=headers)
    assert "none yet" in client.post(f"/names/{listed[1]['id']}/remove/", follow=True).text


def test_the_command_does_the_work_itself_and_a_backup_keeps_it(bare_shell):
    added = bare_shell.json("names", "add", "willow pill", ASPIRIN.lower())
    bare_shell.run("import", bare_shell.write("papers.xml", PAPERS), "--until", "stored")
    bare_shell.run("names", "block", "mouse")
    assert bare_shell.json("search", "willow pills")["results"][0]["pmid"] == "4"
    bare_shell.run("backup", "copy")
    assert bare_shell.json("names", "remove", added["id"]) == added
    bare_shell.run("restore", "copy", "--overwrite")
    assert f"“willow pill” is {ASPIRIN} Aspirin" in bare_shell.run("names").stdout
    assert "takes an id" in bare_shell.run("names", "remove", "mouse", status=1).stderr
