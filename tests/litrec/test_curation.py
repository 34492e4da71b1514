"""The same curating by page, by API and by command."""

import json

from django.test import Client

from corpus.models import Corpus
from ingest import runner
from litrec.models import Token
from tests.corpus.test_duplicates import IN_DOUBT, ONE
from tests.samples import ASPIRIN, PAPERS, TAU, jsonl, xml


def test_by_page(filled, admin_client):
    post, get = admin_client.post, admin_client.get
    page = post("/corpora/new/", {"name": "picks", "audience": "signed_in"}).url
    assert "is taken" in post(f"{page}settings/", {"name": "MAIN", "audience": "public"}).text
    post(f"{page}settings/", {"name": "Best", "audience": "public"})
    post("/corpora/members/", {"q": "tau PET", "first": 2, "target": "best"})
    post("/corpora/members/", {"paper": filled.paper(102).id, "remove": "Best"})
    assert filled.search("", "best") == ["101"]
    assert "Amyloid" in get(f"{page}removed/").text
    report = Client().get(page).context["report"]
    assert (report["years"], report["journals"]) == (
        [{"year": 2021, "papers": 1}],
        [{"name": "Journal of Test Data", "papers": 1}],
    )
    assert "Alzheimer Disease" in [each["name"] for each in report["concepts"]]
    post("/corpora/members/", {"restore": "", "target": "Best"})
    assert len(filled.papers("best")) == 2

    assert "Changed the name from “picks” to “Best”" in get(f"{page}history/").text
    post(f"{page}delete/", {"name": "wrong"})
    assert get(page).status_code == 200
    post(f"{page}delete/", {"name": "best"})
    assert get(page).status_code == 404
    assert "Deleted it, with 2 papers" in get("/corpora/history/").text


def test_the_correction_form_changes_only_what_was_edited(filled, admin_client):
    url = f"{filled.paper(103).url}curate/"
    shown = {
        name: value or "" for name, value in admin_client.get(url).context["form"].initial.items()
    }
    form = shown | {f"initial-{name}": value for name, value in shown.items()}
    filled.add(xml(PAPERS[2].replace(ASPIRIN, "Revised meanwhile").replace(">2020<", ">2025<")))
    admin_client.post(url, form | {"year": 2006, "correct": ""})
    citation = filled.paper(103).citation
    assert (citation.title, citation.year) == ("Revised meanwhile", 2006)


def test_results_and_papers_can_be_taken_to_a_reference_manager(filled, admin_client):
    asked = {"q": "tau PET", "first": 2, "format": "ris"}
    lines = admin_client.get("/results/export/", asked).getvalue().decode().splitlines()
    assert [line[6:] for line in lines if line.startswith("AN")] == filled.search("tau PET")[:2]
    assert admin_client.get("/results/export/?format=pdf").status_code == 400
    html = admin_client.get(filled.paper(101).url).text
    assert '<meta name="citation_doi" content="10.5555/Tau.101">' in html
    assert '<meta name="citation_author" content="Placeholder, Test A">' in html


def test_by_api(library, admin_user, pubmed):
    client = Client(headers={"Authorization": f"Bearer {Token.issue(admin_user, 'x')}"})

    def call(method, path, **body):
        answer = client.generic(method, f"/api/v1/{path}", json.dumps(body), "application/json")
        assert answer.status_code < 300, answer.text
        runner.run_all(runner.runnable())
        return answer.json() if answer.content else None

    assert call("GET", "pubmed/count?q=tau")["count"] == 2
    job = call("POST", "pubmed", corpus="main", query="any", follow_every_days=7)
    corpus = f"corpora/{call('POST', 'corpora', name='picks')['id']}"
    assert call("POST", f"{corpus}/add", ids=["101", "103"])["added"] == 2
    assert call("POST", f"{corpus}/remove", ids=["103"]) == {"removed": 1}
    assert call("POST", f"{corpus}/add", ids=["103"])["added"] == 1
    assert call("POST", f"imports/{job['id']}/undo")["state"] == "undoing"
    assert library.titles() == [ASPIRIN, TAU]
    paper = library.paper(103).id
    assert call("POST", f"papers/{paper}/corrections", values={"year": 1999})["year"] == 1999
    assert call("PATCH", corpus, archived=True)["archived"]

    library.add(jsonl(ONE, IN_DOUBT))
    [[first, second]] = call("GET", "duplicates")
    call("POST", "duplicates/merge", first=first["id"], second=second["id"])
    record = call("GET", f"papers/{first['id']}/records")[1]["id"]
    assert call("POST", f"papers/{first['id']}/records/{record}/separate") == second
    call("DELETE", corpus)
    assert call("GET", "history")[0] | {"at": ""} == {
        "at": "",
        "by": "admin",
        "corpus": "picks",
        "what": "Deleted it, with 2 papers",
    }
    assert Corpus.objects.get(is_being_deleted=False).follows.count() == 0


def test_by_command(bare_shell):
    run, as_json = bare_shell.run, bare_shell.json
    files = bare_shell.write("a.xml", xml(*PAPERS)), bare_shell.write("b", jsonl(ONE, IN_DOUBT))
    run("import", *files, "--corpus", "main", "--until", "stored")
    run("corpus", "create", "picks")
    assert as_json("corpus", "change", "picks", "--name", "best")["name"] == "best"
    assert as_json("corpus", "add", "best", "--search", "aspirin")["added"] == 1
    assert "Tester" in run("paper", "correct", "103", "--set", "authors=Tester, A; B, C").stdout
    assert "AU  - Tester, A" in run("search", "aspirin", "--format", "ris").stdout
    [pair] = as_json("paper", "duplicates")
    run("paper", "merge", *(f"litrec:{paper['id']}" for paper in pair))
    assert "main: 7 papers" in run("corpus").stdout
    [job] = as_json("imports")
    assert "undone" in run("imports", "undo", job["id"]).stdout
    assert "Give --yes" in run("corpus", "delete", "best", status=1).stderr
    run("corpus", "delete", "best", "--yes")
    assert as_json("status")["papers"] == 0
    assert "Undid the import" in run("corpus", "history").stdout
