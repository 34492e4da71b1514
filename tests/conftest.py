import itertools
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import hypothesis
import pytest
from django.conf import settings as django_settings

from biotext.encoders import MINILM
from biotext.encoders.transformer import Source, prepare
from corpus import papers
from corpus.access import COMMAND_LINE, visible_to
from corpus.models import Stage
from ingest import runner, submit
from search import index, query, ranking
from search.filters import Filters
from tests import samples

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


class Library:
    """A library in this process, on the real database, indexes and models."""

    def __init__(self, folder):
        self.folder = folder
        self.numbers = itertools.count(1)

    def file(self, content, name=None):
        path = self.folder / (name or f"file{next(self.numbers)}")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def add(self, content, corpus="main", until=None, name=None):
        job = submit.submit_files([self.file(content, name)], corpus)
        runner.run_import(job.pk)
        if until:
            assert not self.process(until)
        index.catch_up()
        job.refresh_from_db()
        return job

    def process(self, until="encoded"):
        blocked = set()
        while runner.run_step(Stage(until), blocked):
            pass
        return blocked

    def scope(self, *corpora):
        return visible_to(COMMAND_LINE).only(corpora)

    def papers(self, *corpora):
        scope = self.scope(*corpora)
        return papers.load(scope, scope.papers.order_by("pk").values_list("pk", flat=True))

    def paper(self, typed):
        return papers.get(self.scope(), papers.resolve(self.scope(), str(typed)))

    def results(self, text, *corpora, limit=20, offset=0, **years):
        filters = Filters(self.scope(*corpora), **years)
        return ranking.search(index.catch_up(), text, filters, limit, offset)

    def search(self, *args, **kwargs):
        return [hit.paper.citation.source_id for hit in self.results(*args, **kwargs).hits]


@pytest.fixture
def library(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    query.encoder_failed_at.clear()
    return Library(tmp_path)


@pytest.fixture
def filled(library):
    library.add(samples.xml(*samples.PAPERS), until="encoded")
    return library


@pytest.fixture
def researcher(django_user_model):
    return django_user_model.objects.create_user("researcher")


class Shell:
    """The `litrec` command in processes of its own, on a new data folder."""

    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "own-data"
        self.command = os.environ.get("LITREC_COMMAND") or Path(sys.executable).parent / "litrec"
        self.env = os.environ | {"LITREC_DATA_DIR": str(self.data)}

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **pipes)

    def run(self, *arguments, status=0):
        with self.start(*arguments) as process:
            out, err = process.communicate(timeout=240)
        assert "Traceback" not in err
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name


@pytest.fixture
def bare_shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def shell(bare_shell):
    """With the encoder already converted, which saves ten seconds a test."""
    converted = prepare(Source(MINILM), django_settings.MODELS_DIR)
    target = bare_shell.data / "models" / converted.name
    shutil.copytree(converted, target, copy_function=os.link)
    return bare_shell


@pytest.fixture
def web_server():
    """Answers with `server.answer(path, form)`, a (status, body) or (status, body, type)."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            form = dict(parse_qsl(body))
            server.requests.append((self.path, form))
            status, content, *kind = server.answer(self.path, form)
            self.send_response(status)
            self.send_header("Content-Type", kind[0] if kind else "text/xml")
            self.end_headers()
            self.wfile.write(content if isinstance(content, bytes) else content.encode())

        do_POST = do_GET

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    server.answer = lambda path, form: (404, "")
    server.url = f"http://127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def pubmed(web_server, settings):
    """E-utilities over the sample papers. Replies put in `mishaps` are given first."""
    records = {str(101 + number): record for number, record in enumerate(samples.PAPERS)}
    web_server.mishaps = []

    def answer(path, form):
        if web_server.mishaps and (mishap := web_server.mishaps.pop(0)):
            return mishap
        if path == "/efetch.fcgi":
            return 200, samples.xml(*(records[pmid] for pmid in form["id"].split(",")))
        newest = sorted(records, reverse=True)[: int(form["retmax"])]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in newest)
        return 200, f"<eSearchResult><Count>6</Count><IdList>{ids}</IdList></eSearchResult>"

    web_server.answer = answer
    settings.EUTILS_URL = web_server.url
    return web_server
