"""Asking for an import: from files on the server, from an upload, or from PubMed."""

import os
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from biotext.files import in_numeric_order, stamp
from corpus import history, processes
from corpus.access import COMMAND_LINE, visible_to
from corpus.batches import batched
from corpus.curator import Curator, clean_name, holder_of, require_open
from corpus.errors import Refusal
from corpus.locks import sole_writer
from corpus.models import Corpus
from ingest import follows
from ingest.models import Chunk, Follow, Import, Part

CHUNK_BYTES = 1 << 20
LONGEST_QUERY = 20_000
MOST_NEWEST = 9999
DEFAULT_CORPUS = "Library"
BULK_CORPUS = "PubMed"


def corpus_named(name: str, user: Any = None, **if_new: Any) -> Corpus:
    curator = Curator(user or COMMAND_LINE)
    with sole_writer("corpora"):
        corpus = holder_of(clean_name(name))
        if not (corpus and corpus in visible_to(curator.actor, archived=True).corpora):
            return curator.save(Corpus(), name=name, **if_new)
    require_open(corpus)
    return corpus


def noted(job: Import) -> Import:
    text = f"Started the import of {job.name[:200]}"
    history.note(job.started_by, job.corpus, text, "import", job.pk)
    return job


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
    return noted(job)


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
    return noted(job)


def from_pubmed(corpus: Corpus, user: Any, every_days: int, **what: Any) -> Import:
    """`what` are a `Follow`'s fields. With `every_days`, it goes on after this once."""
    require_open(corpus)
    follow = Follow(corpus=corpus, **what)
    with sole_writer("follows"):
        if every_days:
            follow = keep_current(corpus, user, every_days, **what)
        if follow.is_bulk:
            # Two at once could apply the files out of order.
            bulk = corpus.imports.filter(kind=Import.Kind.BULK)
            if job := bulk.filter(state__in=[Import.State.WAITING, Import.State.RUNNING]).first():
                return job
            Part.objects.filter(job__in=bulk).delete()
        if every_days:
            return noted(follows.start(follow, user))
        name = "PubMed’s baseline and update files" if follow.is_bulk else ""
        job = follows.new_import(follow, user, name)
    return noted(job)


def keep_current(
    corpus: Corpus,
    user: Any,
    every_days: int,
    query: str = "",
    is_bulk: bool = False,
    limit: int = 0,
) -> Follow:
    if not 0 < every_days <= 365:
        raise Refusal("A follow runs every 1 to 365 days.")
    with sole_writer("follows"):
        follow, is_new = Follow.objects.get_or_create(corpus=corpus, query=query, is_bulk=is_bulk)
        if is_new or follow.every_days != every_days:
            history.note(user, corpus, f"Follows, every {every_days} days: {str(follow)[:200]}")
        if follow.limit != limit:
            follow.covered_until = None  # More is wanted than was fetched.
        follow.every_days, follow.limit, follow.is_for_interests = every_days, limit, False
        follow.save()
    return follow


def clean_query(query: str) -> str:
    query = " ".join(query.replace("\0", " ").split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise Refusal(f"A query has from 1 to {LONGEST_QUERY:,} characters.")
    # It is put in brackets beside other terms, where PubMed would forgive nothing.
    depths = list(accumulate({"(": 1, ")": -1}.get(c, 0) for c in re.sub('"[^"]*"', " ", query)))
    if query.count('"') % 2 or min(depths) < 0 or depths[-1]:
        raise Refusal("The query has a bracket or a quotation mark without its partner.")
    return query


def submit_topic(query: str, limit: int, corpus: Corpus, user: Any, every_days: int = 0) -> Import:
    if not 0 <= limit <= MOST_NEWEST:
        raise Refusal(f"Fetch either all papers, or at most the newest {MOST_NEWEST:,}.")
    return from_pubmed(corpus, user, every_days, query=clean_query(query), limit=limit)


def submit_list(pmids: list[str], dois: list[str], corpus: Corpus, user: Any) -> Import:
    count = len(pmids) + len(dois)
    parts = [Part(name="PubMed", size=len(page), pmids=page) for page in batched(pmids, 200)]
    parts += [Part(name="PubMed", size=len(page), dois=page) for page in batched(dois, 100)]
    with transaction.atomic():
        job = Import.objects.create(
            corpus=corpus,
            started_by=user,
            name=f"a list of {count:,} PMIDs or DOIs",
            kind=Import.Kind.LIST,
            size=count,
            state=Import.State.WAITING,
        )
        for part in parts:
            part.job = job
        Part.objects.bulk_create(parts, 500)
    return noted(job)
