"""Opening one part of an import: a file on the server, an upload, or something from PubMed."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from biotext.files import stamp
from ingest import readers
from ingest.models import Chunk, Import, Part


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


class Source:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.is_live = bool(part.pmids or part.dois)
        # Why what was read is not the whole file.
        self.failure = ""
        self.checked: list[str] = []
        self.length, self.share_parsed = part.size, 1.0

    @property
    def share_done(self) -> float:
        return self.stream.tell() / max(1, self.length) * self.share_parsed

    def set_share(self, share: float) -> None:
        self.share_parsed = share

    def open(self) -> io.BufferedReader:
        part = self.part
        if part.url:
            from ingest.pubmed import bulk

            file = bulk.verified(part.url)
            self.length = file.seek(0, io.SEEK_END)
            file.seek(0)
            return file
        if not part.path:
            return io.BufferedReader(StoredUpload(part))
        if stamp(Path(part.path)) != part.stamp:
            raise readers.BadFile("the file changed after its import began; import it again")
        return Path(part.path).open("rb")

    def ask_pubmed(self) -> list[readers.Entry]:
        from ingest.pubmed import records

        part = self.part
        if part.is_check:
            entries, self.checked = records.changes_to(part.pmids)
            return entries
        if part.dois:
            return records.by_doi(part.dois)
        return records.by_pmid(part.pmids, were_listed=part.job.kind == Import.Kind.QUERY)

    def entries(self) -> Iterator[readers.Entry]:
        try:
            with self.open() as self.stream:
                yield from islice(
                    readers.read(self.stream, self.set_share), self.part.entries_done, None
                )
        except readers.BadFile as error:
            self.failure = str(error)
        except OSError as error:
            self.failure = f"the file cannot be read: {error.strerror}"

    def batches(self, size: int) -> Iterator[tuple[list[readers.Entry], bool]]:
        """Each with whether it is the last. PubMed's answers vary, so each is stored whole."""
        if self.is_live:
            yield self.ask_pubmed(), True
            return
        entries = self.entries()
        while len(batch := list(islice(entries, size))) == size:
            yield batch, False
        yield batch, True
