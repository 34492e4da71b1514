"""What the benchmarks share: the data, and the installed `litrec` command on a scratch library."""

import argparse
import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LITREC = str(Path(sys.executable).parent / "litrec")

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


class Run(NamedTuple):
    output: str
    seconds: float
    peak_megabytes: float


class Library:
    """A new, empty library. All of a work folder's libraries share one folder of models."""

    def __init__(self, work: Path, data: Path, name: str, reuse: bool = False) -> None:
        self.folder = work.resolve() / name
        self.env = os.environ | {
            "LITREC_DATA_DIR": str(self.folder),
            "LITREC_DOWNLOADS": str(data.resolve() / "vocab"),
        }
        if not reuse:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
            (self.folder.parent / "models").mkdir(exist_ok=True)
            (self.folder / "models").symlink_to(self.folder.parent / "models")
            self.run("setup")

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
