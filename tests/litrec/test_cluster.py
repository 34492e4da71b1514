"""The compose file's services as plain processes, no two of which share a folder."""

import itertools
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis
import yaml

from tests.litrec.serving import eventually, joined, running, serving, status, submit
from tests.samples import PAPERS, article, xml
from tests.shell import Shell, needs_servers

DOCKER = Path(__file__).parents[2] / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]
QUERIES = ["tau imaging", "heart attack", "stroke in children", "skin cancer", "genetics", ""]


def many_papers():
    subjects = "stroke asthma malaria diabetes melanoma epilepsy gout acne aspirin tau".split()
    groups = "children mice women smokers athletes farmers twins divers".split()
    mix = itertools.product(
        ["Treatment", "Genetics", "Imaging", "Costs"], subjects, groups, range(4)
    )
    return PAPERS + [
        article(1000 + n, "{} of {} in {}, part {}".format(*words), "We report on it. " * (n % 9))
        for n, words in enumerate(mix)
    ]


def is_healthy(service, shell, port=8000):
    kind, *command = SERVICES[service]["healthcheck"]["test"]
    command = [part.replace("$$", "$").replace("8000", str(port)) for part in command]
    env = shell.env | {"PATH": f"{Path(shell.command).parent}:{os.environ['PATH']}"}
    return not subprocess.run(command, shell=kind == "CMD-SHELL", env=env).returncode


def start_web(stack, shell, **options):
    arguments = SERVICES["web"]["command"][2:]
    return stack.enter_context(serving(shell, *arguments, "--host", "127.0.0.1", **options))


def start(stack, shell, service, **options):
    return stack.enter_context(running(shell, *SERVICES[service]["command"][1:], **options))


def ask(shell, sql):
    with psycopg.connect(shell.env["DATABASE_URL"]) as database:
        return database.execute(sql).fetchone()[0]


@needs_servers
def test_two_workers_and_two_web_nodes_give_the_embedded_results(shell, tmp_path, mail_server):
    content = xml(*(papers := many_papers()))
    laptop = Shell.embedded(tmp_path / "laptop").with_encoder()
    laptop.run("import", laptop.write("papers.xml", content))
    expected = [laptop.json("search", *query.split() or [""]) for query in QUERIES]

    library = shell.library | {"EMAIL_URL": mail_server.url}
    names = ["web", "web", "worker-quick", "worker-imports", "scheduler", *["worker-stages"] * 2]
    nodes = [Shell(tmp_path / f"node{n}", library).with_encoder() for n in range(len(names))]
    for node in nodes[:2]:
        node.env["LITREC_DOWNLOADS"] = str(tmp_path / "none")
    with ExitStack() as stack:
        *_, doomed, _ = [start(stack, *pair) for pair in zip(nodes[2:], names[2:], strict=True)]
        one, two = (start_web(stack, node) for node in nodes[:2])
        admin = joined(one["setup_link"])
        eventually(lambda: status(admin, two)["queues"][2]["workers"] == 2)
        submit(admin, f"{one['url']}/add/", {"files": ("papers.xml", content)}, way="upload")

        both_busy = "SELECT count(*) FROM ingest_claim"
        eventually(lambda: ask(shell, both_busy) == 2 and status(admin, two)["encoded"])
        doomed.kill()
        assert status(admin, two)["encoded"] < len(papers)
        form = {"way": "address", "addresses": "new@example.org", "role": "researcher"}
        submit(admin, f"{two['url']}/people/invite/", **form)
        [link] = eventually(lambda: mail_server.links_to("new@example.org"))
        colleague = joined(link, "new")
        eventually(lambda: status(admin, two)["encoded"] == len(papers))

        for site in (one, two):
            url = f"{site['url']}/api/v1/search"
            for query, answer in zip(QUERIES, expected, strict=True):
                eventually(
                    lambda u=url, q=query, a=answer: colleague.get(u, params={"q": q}).json() == a,
                    30,
                )
        report = status(admin, one)
        assert ([each["workers"] for each in report["queues"]], report["warnings"]) == (
            [1, 1, 1],
            [],
        )
        assert is_healthy("web", nodes[0], urlsplit(one["url"]).port)
        assert all(map(is_healthy, names[2:5], nodes[2:5], strict=False))
        os.utime(nodes[5].data / "heartbeat", (0, 0))
        assert not is_healthy(names[5], nodes[5])


@needs_servers
def test_work_goes_on_after_connections_and_queues_are_lost(shell, tmp_path):
    worker = Shell(tmp_path / "worker", shell.library).with_encoder()
    with ExitStack() as stack:
        site = start_web(stack, shell, may_log_errors=True)
        admin = joined(site["setup_link"])
        submit(admin, f"{site['url']}/add/", {"files": ("a.xml", xml(*PAPERS[:3]))}, way="upload")
        with redis.Redis.from_url(shell.env["REDIS_URL"]) as queue:
            queue.flushdb()
            stack.enter_context(running(worker, "worker", may_log_errors=True))
            eventually(lambda: status(admin, site)["encoded"] == 3)
            queue.client_kill_filter(_type="normal", skipme=True)
        ask(
            shell,
            "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()",
        )
        submit(admin, f"{site['url']}/add/", {"files": ("b.xml", xml(*PAPERS[3:]))}, way="upload")
        eventually(lambda: status(admin, site)["index"]["vectors"] == 6)
        eventually(lambda: admin.get(f"{site['url']}/health").json() == {"status": "ok"})


def test_every_service_is_checked_and_no_password_has_a_default(tmp_path):
    for name, service in SERVICES.items():
        assert service["healthcheck"]["test"], name
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        assert service["image"].startswith("litrec") or service["user"] == name
    assert ":-" not in (DOCKER / "compose.yaml").read_text()

    command = [shutil.copy(DOCKER / "make-env", tmp_path), "https://litrec.example.org"]
    subprocess.run(command, check=True)
    written = (tmp_path / ".env").read_text()
    passwords = {line.partition("=")[2] for line in written.split() if "_PASSWORD=" in line}
    assert [len(each) for each in passwords] == [48, 48]
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    assert subprocess.run(command).returncode == 1
    assert (tmp_path / ".env").read_text() == written
