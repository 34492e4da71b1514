import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from django.core.management import call_command, get_commands

from biotext.errors import Unavailable
from litrec.cli import COMMANDS
from tests.litrec.serving import eventually, is_alive
from tests.samples import PAPERS, TAU, article, jsonl, xml

ROOT = Path(__file__).parents[2]


def test_from_a_file_to_answers(shell):
    shell.write("papers.xml", xml(*PAPERS))
    as_json = shell.json
    report = as_json("import", "papers.xml", "--corpus", "mine", "--until", "stored")
    assert (report["read"], report["added"], report["problems"]) == (6, 6, [])
    found = as_json("search", "aspirin")
    assert (found["total"], found["notes"][0]) == (1, "6 of 6 papers are not annotated yet.")
    assert as_json("status")["annotated"] == 0

    shell.write("more.jsonl", jsonl({"_id": "MED 1", "title": "Gout in kings"}))
    assert "encoded: 7 of 7" in shell.run("import", "more.jsonl", "--corpus", "more").stderr
    assert TAU in shell.run("search", "tau", "PET").stdout
    assert as_json("similar", "101", "--limit", 1)["101"][0]["pmid"] == "102"
    shell.write("q.jsonl", jsonl({"_id": "q1", "text": "(NOT gout"}, {"_id": 2, "text": "aspirin"}))
    run = shell.run("search", "--queries", "q.jsonl", "--limit", 1).stdout
    assert re.fullmatch(r"q1 Q0 MED_1 1 [\d.]+ litrec\n2 Q0 103 1 [\d.]+ litrec\n", run)
    exported = shell.run("export", "--corpus", "mine", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["pmid"] for line in exported] == [str(n) for n in range(101, 107)]
    assert as_json("reindex") == {"papers": 7, "vectors": 7}
    assert "encodes on   CPU" in shell.run("status").stdout


def test_refusals_are_one_message(bare_shell):
    bare_shell.write("empty.xml", "")
    for arguments, message in [
        (["import", "gone.xml"], "gone.xml: there is no such file."),
        (["import", "empty.xml"], "empty.xml: the file is empty."),
        (["search", "x", "--corpus", "none"], "There is no corpus named “none”."),
        (["search", "--queries", "gone"], "gone: No such file or directory"),
        (["similar", "1"], "No paper has the PMID, DOI or source id “1”."),
        (["similar", "\udce9"], r"the argument '\udce9' is not valid text."),
        (["fly"], "there is no command “fly”. See litrec --help."),
    ]:
        done = bare_shell.run(*arguments, status=1)
        assert done.stderr.splitlines()[-1] == f"litrec: {message}"
    bare_shell.env["LITREC_DATA_DIR"] = "empty.xml/below"
    assert "set LITREC_DATA_DIR" in bare_shell.run("status", status=1).stderr


def test_an_import_says_which_stage_it_could_not_reach(bare_shell):
    bare_shell.env["LITREC_DOWNLOADS"] = str(bare_shell.folder)
    name = bare_shell.write("papers.xml", xml(*PAPERS))
    done = bare_shell.run("import", name, "--until", "annotated", "--json", status=1)
    assert json.loads(done.stdout)["added"] == 6
    assert "has no MeSH file" in done.stderr
    assert "1 result" in bare_shell.run("search", "aspirin").stdout


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "manage.py", "--help"],
        capture_output=True,
        text=True,
    )
    assert "serve" in done.stdout
    assert not re.search(r"\| +(django|numpy|celery)$", done.stderr, re.MULTILINE)


def test_a_preset_that_cannot_be_had_changes_nothing(filled):
    with pytest.raises(Unavailable, match=r"has no en_core_sci_md-0\.5\.4\.tar\.gz"):
        call_command("setup", "--preset", "biomedical")
    assert filled.results("tau").notes == []


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_every_command_and_setting_is_documented():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    ours = {
        name
        for name, app in get_commands().items()
        if app.startswith(("litrec", "search", "corpus"))
    }
    assert ours == set(COMMANDS)
    variables = re.findall(
        r'"((?:LITREC|NCBI)_\w+|[A-Z]+_URL)"', (ROOT / "litrec/settings.py").read_text()
    )
    assert [name for name in [*(f"litrec {c}" for c in ours), *variables] if name not in docs] == []


def test_a_large_import_is_indexed_by_a_second_process_and_leaves_none(bare_shell):
    padded = (article(n, f"Paper {n}", data=f"<!--{' ' * 30_000}-->") for n in range(1, 701))
    bare_shell.run("import", bare_shell.write("large.xml", xml(*padded)), "--until", "stored")
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(bare_shell.folder)]
    assert bare_shell.json("search", "paper[ti]")["total"] == 700


@pytest.mark.skipif(not shutil.which("java"), reason="OPSIN needs Java")
def test_without_java_a_name_gives_its_group_and_with_it_a_structure(shell):
    text = "Crystals of 5-bromo-2-(oxetan-3-yloxy)pyridine."
    path = shell.write("paper.jsonl", json.dumps({"title": "A solid", "text": text}))
    with_java, shell.env["PATH"] = shell.env["PATH"], ""
    shell.run("import", path, "--until", "annotated")
    assert shell.json("compounds", "aryl bromide")["results"][0]["matches"][0]["smiles"] is None
    shell.env["PATH"] = with_java
    shell.run("setup", "--annotate-again")
    shell.run("import", path, "--until", "annotated")
    assert shell.json("compounds", "exact: Brc1ccc(OC2COC2)nc1")["total"] == 1


def test_a_large_import_is_annotated_with_a_helper_that_ends_with_it(shell):
    # Large in bytes, by a field that is not read.
    papers = [{"title": f"Aspirin trial {n}", "padding": "x" * 10_000} for n in range(600)]
    path = shell.write("papers.jsonl", "\n".join(map(json.dumps, papers)))
    shell.env["OMP_NUM_THREADS"] = "2"
    with shell.start("import", path, "--until", "annotated") as process:
        [helper] = eventually(psutil.Process(process.pid).children)
        eventually(lambda: "--annotate" in helper.cmdline())
        process.communicate()
    assert (process.returncode, is_alive(helper)) == (0, False)
    assert shell.json("compounds", "aspirin")["total"] == 600
