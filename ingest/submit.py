"""Asking for an import: from files on the server, from an upload, or from PubMed."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from biotext.files import in_numeric_order, stamp
from corpus import processes
from corpus.access import visible_to
from corpus.errors import Refusal
from corpus.locks import sole_writer
from corpus.models import Corpus
from ingest.models import Chunk, Import, Part

CHUNK_BYTES = 1 << 20
LONGEST_CORPUS_NAME = 200
DEFAULT_CORPUS = "Library"


def corpus_named(name: str, curator: Any = None, **if_new: Any) -> Corpus:
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_CORPUS_NAME or not name.isprintable():
        raise Refusal(f"A corpus needs a name of 1 to {LONGEST_CORPUS_NAME} printable characters.")
    with sole_writer("corpora"):
        known = {corpus.name.casefold(): corpus for corpus in Corpus.objects.all()}
        if not (corpus := known.get(name.casefold())):
            return Corpus.objects.create(name=name, curator=curator, **if_new)
    if curator and corpus not in visible_to(curator).corpora:
        raise Refusal(f"The name “{name}” is taken. Choose another.")
    return corpus


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files that these name; a folder stands for all the files below it."""
    files = []
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path}: there is no such file.")
        if path.is_dir():
            inside = [
                each
                for each in path.rglob("*")
                if each.is_file() and not any(p[0] == "." for p in each.relative_to(path).parts)
            ]
            if not inside:
                raise Refusal(f"{path}: the folder is empty.")
            files += sorted(inside, key=lambda each: in_numeric_order(str(each)))
        elif path.is_file():
            files.append(path)
        else:
            raise Refusal(f"{path}: this is not a regular file; save its content to one first.")
    for path in files:
        if re.search(r"[\ud800-\udfff]", str(path.resolve())):
            raise Refusal(f"{str(path)!a}: the name is not valid text; rename the file.")
        if not os.access(path, os.R_OK):
            raise Refusal(f"{path}: the file may not be read.")
    return files


def describe(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def submit_files(paths: Sequence[Path], corpus_name: str) -> Import:
    files = files_in(paths)
    parts = [
        Part(name=str(path), path=str(path.resolve()), size=path.stat().st_size) for path in files
    ]
    with transaction.atomic():
        job = Import.objects.create(
            corpus=corpus_named(corpus_name),
            name=describe([path.name for path in files]),
            node=processes.node_name(),
            size=sum(part.size for part in parts),
            state=Import.State.WAITING,
        )
        for part in parts:
            part.job, part.stamp = job, stamp(Path(part.path))
        Part.objects.bulk_create(parts)
    return job


def submit_upload(uploads: Sequence[UploadedFile], corpus: Corpus, user: Any) -> Import:
    uploads = sorted(uploads, key=lambda upload: in_numeric_order(upload.name or ""))
    job = Import.objects.create(
        corpus=corpus,
        started_by=user,
        name=describe([upload.name or "" for upload in uploads]),
        size=sum(upload.size or 0 for upload in uploads),
    )
    # One short transaction a chunk: a long one would hold up every other writer.
    try:
        for upload in uploads:
            part = job.parts.create(name=upload.name or "", size=upload.size or 0)
            while content := upload.read(CHUNK_BYTES):
                Chunk.objects.create(part=part, content=content)
    except BaseException:
        job.delete()
        raise
    job.state = Import.State.WAITING
    job.save()
    return job


def submit_topic(query: str, limit: int, corpus: Corpus, user: Any) -> Import:
    return Import.objects.create(
        corpus=corpus,
        started_by=user,
        name=f"PubMed: {query}",
        query=query,
        limit=limit,
        state=Import.State.WAITING,
    )
