import itertools
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import hypothesis
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus import papers
from corpus.access import COMMAND_LINE, visible_to
from corpus.models import Stage
from ingest import pipeline, runner, stage_models, submit
from ingest.pubmed import eutils
from search import index, meaning, results
from search.asked import Asked
from search.filters import Filters
from tests import samples
from tests.mail import MailServer
from tests.pubmed import PubMed
from tests.shell import Shell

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
        return self.finish(submit.submit_files([self.file(content, name)], corpus), until)

    def upload(self, content, corpus, user):
        file = SimpleUploadedFile("upload", content.encode())
        return self.finish(submit.submit_upload([file], submit.corpus_named(corpus, user), user))

    def titles(self, *corpora):
        return sorted(paper.citation.title for paper in self.papers(*corpora))

    def finish(self, job, until=None):
        runner.run_import(job.pk)
        if until:
            assert not self.process(until)
        index.catch_up()
        job.refresh_from_db()
        return job

    def process(self, until="encoded"):
        blocked = set()
        while pipeline.run_step(Stage(until), blocked):
            pass
        return blocked

    def scope(self, *corpora):
        return visible_to(COMMAND_LINE).only(corpora)

    def papers(self, *corpora):
        scope = self.scope(*corpora)
        return papers.load(scope, scope.papers.order_by("pk").values_list("pk", flat=True))

    def paper(self, typed):
        return papers.get(self.scope(), papers.resolve(self.scope(), str(typed)))

    def results(self, text, *corpora, limit=20, offset=0, sort="relevance", drop=(), **narrowing):
        filters = Filters(self.scope(*corpora), **narrowing)
        asked = Asked(text, filters, sort, drop, by=COMMAND_LINE)
        return results.search(index.catch_up(), asked, limit, offset)

    def search(self, *args, **kwargs):
        return [hit.paper.citation.source_id for hit in self.results(*args, **kwargs).hits]


@pytest.fixture
def library(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    meaning.encoder_failed_at.clear()
    stage_models.adopted.clear()
    return Library(tmp_path)


@pytest.fixture
def filled(library):
    library.add(samples.xml(*samples.PAPERS), until="encoded")
    return library


@pytest.fixture
def researcher(django_user_model):
    return django_user_model.objects.create_user("researcher")


@pytest.fixture
def bare_shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def shell(bare_shell):
    return bare_shell.with_encoder()


@pytest.fixture
def web_server():
    """Answers with `server.answer(path, form)`, a (status, body) or (status, body, type)."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            form = dict(parse_qsl(body))
            server.requests.append((self.path, form))
            server.headers = self.headers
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
def pubmed(web_server, settings, monkeypatch):
    """Over the sample papers, and without NCBI's rate limit."""
    site = PubMed(web_server)
    web_server.answer = site.answer
    settings.EUTILS_URL = settings.PUBMED_FILES_URL = web_server.url
    monkeypatch.setattr(eutils, "requests_a_second", lambda: 10_000)
    return site


@pytest.fixture
def curator(django_user_model):
    return django_user_model.objects.create_user("curator", is_curator=True)


@pytest.fixture
def mail_server(settings):
    """A real SMTP server, which this process is set to use."""
    server = MailServer()
    settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": server.port}}}
    server.start()
    yield server
    server.stop()
