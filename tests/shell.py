"""The `litrec` command in processes of its own."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
import redis
from django.conf import settings

from biotext.chemistry.catalogue import prepare_catalogue
from biotext.encoders import MINILM
from biotext.encoders.transformer import Source, prepare

needs_servers = pytest.mark.skipif(
    not settings.POSTGRESQL, reason="needs PostgreSQL and Redis: run `make test-servers`"
)
numbers = itertools.count()


def new_library():
    """The settings for an empty library on the servers under test, if there are any."""
    if not settings.POSTGRESQL:
        return {}
    number = next(numbers)
    name = f"test_shell_{settings.TEST_WORKER}_{number}"
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as server:
        server.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        server.execute(f"CREATE DATABASE {name}")
    queues = 16 * settings.TEST_WORKER + 1 + number % 15
    urls = {
        "DATABASE_URL": f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{name}",
        "REDIS_URL": f"{settings.REDIS_URL.rpartition('/')[0]}/{queues}",
    }
    with redis.Redis.from_url(urls["REDIS_URL"]) as queue:
        queue.flushdb()
    return urls


class Shell:
    """On a new data folder, and by default on a new library."""

    def __init__(self, folder, library=None):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.data = folder / "own-data"
        self.library = library or new_library()
        self.command = os.environ.get("LITREC_COMMAND") or Path(sys.executable).parent / "litrec"
        self.env = os.environ | self.library | {"LITREC_DATA_DIR": str(self.data)}

    @classmethod
    def embedded(cls, folder):
        return cls(folder, {"DATABASE_URL": "", "REDIS_URL": ""})

    def with_encoder(self):
        """With the compound catalogue too, both made already, which saves 15 seconds a test."""
        cache = settings.MODELS_DIR
        for made in (prepare(Source(MINILM), cache), prepare_catalogue(cache)):
            shutil.copytree(made, self.data / "models" / made.name, copy_function=os.link)
        return self

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **pipes)

    def run(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(timeout=240)
        assert "Traceback" not in err
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def python(self, code):
        return self.run("shell", "--verbosity", 0, "--command", code).stdout

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name
