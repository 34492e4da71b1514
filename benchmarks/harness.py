"""What the benchmarks share: the data, and the installed `litrec` command on a scratch library."""

import argparse
import csv
import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import psycopg

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LITREC = str(Path(sys.executable).parent / "litrec")

ADMINS_TOKEN = """
from litrec.models import Token, User
admin = User.objects.get_or_create(username="benchmark", is_superuser=True)[0]
print(Token.issue(admin, "benchmark"))
"""

Paper = dict[str, str]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    arguments.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "litrec-benchmarks")
    )
    return arguments


def read_jsonl(path: Path) -> list[Paper]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_jsonl(path: Path, rows: Iterable[Paper]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def screening_abstracts(data: Path) -> list[Paper]:
    papers = {}
    for path in sorted(data.glob("screening/*.csv.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if row["title"] and row["abstract"]:
                    papers[row["title"]] = {"title": row["title"], "text": row["abstract"]}
    return list(papers.values())


def claims(data: Path) -> list[str]:
    return [claim["text"] for claim in read_jsonl(data / "retrieval/scifact/queries.jsonl.gz")]


def report_times(name: str, seconds: Iterable[float]) -> None:
    median, p95 = np.percentile(list(seconds), [50, 95]) * 1000
    print(f"  {name:16} median {median:6.0f} ms   p95 {p95:6.0f} ms", flush=True)


class Run(NamedTuple):
    output: str
    seconds: float
    peak_megabytes: float


def new_database(name: str) -> dict[str, str]:
    """The settings for an empty library on the servers that `scripts/with-servers` runs."""
    if not (url := os.environ.get("TEST_DATABASE_URL")):
        sys.exit("Run this benchmark through scripts/with-servers.")
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return {
        "DATABASE_URL": f"{url.rpartition('/')[0]}/{name}",
        "REDIS_URL": os.environ["TEST_REDIS_URL"],
    }


class Library:
    """A new data folder. Unless they are `apart`, those of a work folder share their models."""

    def __init__(
        self,
        work: Path,
        data: Path,
        name: str,
        reuse: bool = False,
        apart: bool = False,
        **env: str,
    ) -> None:
        self.folder = work.resolve() / name
        self.env = os.environ | {
            "LITREC_DATA_DIR": str(self.folder),
            "LITREC_DOWNLOADS": str(data.resolve() / "vocab"),
            "DATABASE_URL": "",
            "REDIS_URL": "",
            **env,
        }
        if not reuse:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
            if not apart:
                (self.folder.parent / "models").mkdir(exist_ok=True)
                (self.folder / "models").symlink_to(self.folder.parent / "models")
                self.run("setup")

    @contextmanager
    def running(self, *arguments: object) -> Iterator[subprocess.Popen[bytes]]:
        command = [LITREC, *map(str, arguments)]
        with subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def serving(self, *arguments: object) -> Iterator[str]:
        """Gives the site's address."""
        with self.running("serve", "--port", 0, "--json", *arguments) as server:
            assert server.stdout
            yield json.loads(server.stdout.readline())["url"]

    def python(self, code: str) -> str:
        return self.run("shell", "--verbosity", 0, "--command", code).output

    def token(self) -> dict[str, str]:
        """The header with which an admin uses the API."""
        return {"Authorization": f"Bearer {self.python(ADMINS_TOKEN).strip()}"}

    def stored(self) -> tuple[list[dict], np.ndarray]:
        """Every paper, and its vector."""
        papers = list(map(json.loads, self.run("export").output.splitlines()))
        with closing(sqlite3.connect(self.folder / "library.sqlite3")) as database:
            vectors = dict(database.execute("SELECT paper_id, content FROM corpus_papervector"))
        rows = [np.frombuffer(vectors[paper["id"]], "<f2") for paper in papers]
        return papers, np.stack(rows).astype(np.float32)

    def run(self, *arguments: object) -> Run:
        start = time.perf_counter()
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            command = [LITREC, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.env, stdout=out, stderr=errors)
            peak = 0
            # Sampled, because the kernel's own peak starts at the size of this process.
            with suppress(psutil.Error):
                watched = psutil.Process(process.pid)
                while process.poll() is None:
                    peak = max(peak, watched.memory_info().rss)
                    time.sleep(0.01)
            status = process.wait()
            seconds = time.perf_counter() - start
            out.seek(0)
            errors.seek(0)
            if status:
                sys.exit(errors.read())
            return Run(out.read(), seconds, peak / 1e6)
