import json
import re
import shutil
import signal
from pathlib import Path

import requests

from tests.litrec.serving import eventually, joined, serving, status
from tests.samples import PAPERS, article, xml


def test_first_run(bare_shell):
    """`scripts/try-install` runs this against the installed wheel too."""
    with serving(bare_shell, bare_shell.write("papers.xml", xml(*PAPERS))) as site:
        url = site["url"]
        assert [c.laddr.ip for c in site["process"].net_connections() if c.status == "LISTEN"] == [
            "127.0.0.1"
        ]
        assert requests.get(url, headers={"Host": "other.example"}).status_code == 400
        session = joined(site["setup_link"])
        eventually(lambda: status(session, site)["index"]["vectors"] == 6)
        pages = [session.get(url + path) for path in ("/?q=tau", "/corpora/1/", "/api/v1/docs")]
        assert "<mark>Tau</mark>" in pages[0].text
        assets = re.findall(r'"(/static/[^"]+)"', "".join(page.text for page in pages))
        assert "/static/litrec.css" in assets
        assert [path for path in assets if not session.get(url + path).ok] == []
        assert "URLconf" not in session.get(f"{url}/nowhere/").text

        port = url.rpartition(":")[2]
        assert "Cannot listen" in bare_shell.run("serve", "--port", port, status=1).stderr


def test_the_work_survives_a_missing_file_and_a_killed_worker(shell):
    vocab, downloads = Path(shell.env["LITREC_DOWNLOADS"]), shell.folder / "downloads"
    shell.env["LITREC_DOWNLOADS"] = str(downloads)
    with serving(shell, shell.write("papers.xml", xml(*PAPERS)), stop_with=signal.SIGKILL) as site:
        session = joined(site["setup_link"])
        eventually(lambda: status(session, site)["encoded"] == 6)
        assert "has no MeSH file" in status(session, site)["problems"][0]
        for worker in site["process"].children():
            worker.kill()
        shutil.copytree(vocab, downloads)
        eventually(lambda: status(session, site)["annotated"] == 6)
        assert status(session, site)["problems"] == []

        beside = shell.run("import", shell.write("more.xml", xml(article(1, "Zebra"))), "--json")
        assert json.loads(beside.stdout)["added"] == 1
        assert session.get(f"{site['url']}/api/v1/search?q=zebra").json()["total"] == 1
