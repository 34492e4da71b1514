"""The stored stage: reading an import's parts into the library, in batches that can resume."""

import io
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from biotext.files import stamp
from corpus import changes
from corpus.batches import batched
from corpus.citation import Notice
from corpus.derive import Statement
from corpus.errors import Refusal
from corpus.store import Store
from ingest import readers
from ingest.models import Chunk, Import, Part

BATCH = 500
PMIDS_PER_REQUEST = 200
MOST_PROBLEMS = 1000


class StoredUpload(io.RawIOBase):
    def __init__(self, part: Part) -> None:
        self.chunk_ids = iter(part.chunks.order_by("pk").values_list("pk", flat=True))
        self.chunk = io.BytesIO()
        self.position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.position

    def readinto(self, buffer: Any) -> int:
        while not (size := self.chunk.readinto(buffer)) and (pk := next(self.chunk_ids, None)):
            self.chunk = io.BytesIO(Chunk.objects.get(pk=pk).content)
        self.position += size
        return size


def open_part(part: Part) -> io.BufferedReader:
    if part.pmids:
        from ingest import eutils

        return io.BufferedReader(io.BytesIO(eutils.fetch(part.pmids)))
    if not part.path:
        return io.BufferedReader(StoredUpload(part))
    if stamp(Path(part.path)) != part.stamp:
        raise readers.BadFile("the file changed after its import began; import it again")
    return Path(part.path).open("rb")


def unfinished() -> QuerySet[Import]:
    states = [Import.State.WAITING, Import.State.RUNNING]
    return Import.objects.filter(state__in=states).order_by("pk")


class Importer:
    """Runs one import. The caller holds that import's lock."""

    def __init__(self, job: Import, on_progress: Callable[[Import], None] = lambda _: None) -> None:
        self.job = job
        self.on_progress = on_progress
        self.clock = time.monotonic()

    def run(self) -> None:
        job = self.job
        job.state = Import.State.RUNNING
        job.save()
        try:
            if job.query and job.found_in_pubmed is None:
                self.search_pubmed()
            parts = list(job.parts.order_by("pk"))
            finished = job.size - sum(part.size for part in parts)
            for part in parts:
                self.read_part(part, finished)
                finished += part.size
        except Refusal as failure:
            job.failures.append({"where": f"Fetching “{job.query[:80]}”", "why": str(failure)})
        if job.rejected and job.rejected == job.read and not job.failures:
            job.failures.append({"where": job.name, "why": "no record could be used"})
        job.state = Import.State.FAILED if job.failures else Import.State.DONE
        job.save()

    def search_pubmed(self) -> None:
        from ingest import eutils

        job = self.job
        found = eutils.newest(job.query, job.limit)
        pmids = found.pmids[: job.limit]
        job.found_in_pubmed, job.size = found.total, len(pmids)
        job.problems += [{"where": "PubMed", "why": warning} for warning in found.warnings]
        with transaction.atomic():
            for page in batched(pmids, PMIDS_PER_REQUEST):
                job.parts.create(name="PubMed", size=len(page), pmids=page)
            job.save()

    def entries(self, part: Part) -> Iterator[readers.Entry]:
        """All that can be read. The reason why that is not the whole file is left in `failure`."""
        self.failure, self.share = "", 1.0
        try:
            with open_part(part) as self.stream:
                yield from islice(
                    readers.read(self.stream, self.set_share), part.entries_done, None
                )
        except readers.BadFile as error:
            self.failure = str(error)
        except OSError as error:
            self.failure = f"the file cannot be read: {error.strerror}"

    def set_share(self, share: float) -> None:
        self.share = share

    def read_part(self, part: Part, finished: int) -> None:
        job = self.job
        entries = self.entries(part)
        is_last = False
        while not is_last:
            batch = list(islice(entries, BATCH))
            is_last = len(batch) < BATCH
            # The counts move with the records, so an import that is cut off resumes exactly.
            with changes.writing():
                self.store_batch(part, batch)
                if is_last:
                    if self.failure:
                        job.failures.append({"where": part.name, "why": storable(self.failure)})
                    part.delete()
                else:
                    part.entries_done += len(batch)
                    part.save(update_fields=["entries_done"])
                job.size_done = finished + (
                    part.size if is_last else int(self.stream.tell() * self.share)
                )
                now = time.monotonic()
                job.seconds, self.clock = job.seconds + now - self.clock, now
                job.save()
            self.on_progress(job)

    def store_batch(self, part: Part, batch: list[readers.Entry]) -> None:
        job = self.job
        statements = []
        for entry in batch:
            if isinstance(entry, Statement):
                statements.append(with_origin(entry, part) if entry.is_deletion else entry)
            elif isinstance(entry, readers.Unread):
                where = storable(f"{part.name}, {entry.where}")
                job.failures.append({"where": where, "why": storable(entry.why)})
            else:
                job.rejected += isinstance(entry, readers.Rejected)
                self.note(f"{part.name}, {entry.where}", entry.why)
        store = Store(job.corpus, job.pk)
        store.run(statements)
        for name, count in store.counts.items():
            setattr(job, name, getattr(job, name) + count)
        for pmid in store.deleted_before:
            self.note(f"{part.name}, PMID {pmid}", "PubMed has deleted this paper; it is not shown")
        if len(batch) < len(part.pmids):
            self.note("PubMed", f"it sent {len(batch)} of the {len(part.pmids)} records asked for")

    def note(self, where: str, why: str) -> None:
        if len(self.job.problems) < MOST_PROBLEMS:
            self.job.problems.append({"where": storable(where), "why": storable(why)})


def storable(text: str) -> str:
    """A message may quote a damaged file, and PostgreSQL takes neither NUL nor a surrogate."""
    return text.replace("\0", "").encode(errors="replace").decode()


def with_origin(deletion: Statement, part: Part) -> Statement:
    """A deletion has no date, so only its file tells a new one from one that is read again."""
    deletion.citation.notices.append(Notice("DeletedIn", Path(part.name).name.removesuffix(".gz")))
    return deletion
