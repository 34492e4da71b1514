"""Liked papers from a pasted list or an uploaded library. Those that litrec lacks stay private."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.core.files.uploadedfile import UploadedFile

from corpus import citation as citations
from corpus import papers
from corpus.access import Scope
from corpus.citation import Citation
from corpus.derive import Statement
from corpus.errors import Refusal
from corpus.likeness import Features
from corpus.vectors import STORED_AS
from ingest import readers
from ingest.pubmed import eutils, identifiers, records
from litrec.feeds.models import OwnPaper
from search.index import Snapshot
from search.similar.comparison import encoder_of, vectors_for
from search.similar.profiles import Profile, profiles_of

MOST_PAPERS = 5000
MOST_BYTES = 50 << 20
MOST_FETCHED = 200
ENCODE_BATCH = 32
TOO_MANY = f"An interest can have up to {MOST_PAPERS:,} liked papers."


@dataclass
class Likes:
    in_library: list[int] = field(default_factory=list)
    own: list[Citation] = field(default_factory=list)
    # What was left out, and why.
    problems: list[str] = field(default_factory=list)

    def add_entries(self, scope: Scope, entries: Iterable[readers.Entry], origin: str) -> None:
        for entry in entries:
            if len(self.in_library) + len(self.own) > MOST_PAPERS:
                raise Refusal(TOO_MANY)
            if isinstance(entry, readers.Rejected | readers.Unread):
                self.problems.append(f"{origin}{entry.where}: {entry.why}")
            elif isinstance(entry, Statement) and not entry.is_deletion:
                self.add(scope, entry.citation)

    def add(self, scope: Scope, said: Citation) -> None:
        keys = {"pmid": said.pmid, "doi": (said.doi or "").lower(), "title_key": title_key(said)}
        for column, key in keys.items():
            rows = scope.papers.filter(**{column: key}) if key else scope.papers.none()
            found = list(rows.values_list("pk", "pmid")[:2])
            if len(found) == 1 and not (said.pmid and found[0][1] not in (None, int(said.pmid))):
                self.in_library.append(found[0][0])
                return
        if said.text.strip():
            self.own.append(said)
        else:
            self.problems.append(f"{said.pmid or said.doi or 'A record'}: it has no title")

    def add_file(self, scope: Scope, upload: UploadedFile) -> None:
        if (upload.size or 0) > MOST_BYTES:
            raise Refusal(f"{upload.name} is larger than the limit of {MOST_BYTES >> 20} MB.")
        try:
            entries = readers.read(io.BufferedReader(io.BytesIO(upload.read())))
            self.add_entries(scope, entries, f"{upload.name}, ")
        except readers.BadFile as error:
            raise Refusal(f"{upload.name}: {error}.") from error

    def add_typed(self, scope: Scope, text: str) -> None:
        """PubMed is asked for those that the library lacks."""
        pmids, dois = identifiers.parse(text)
        if len(pmids) + len(dois) > MOST_PAPERS:
            raise Refusal(TOO_MANY)
        found = {
            each: papers.identified_by(scope, each, by_source_id=False) for each in pmids + dois
        }
        self.in_library += [min(ids) for ids in found.values() if ids]
        pmids, dois = ([each for each in some if not found[each]] for some in (pmids, dois))
        if len(pmids) + len(dois) > MOST_FETCHED:
            raise Refusal(f"The library lacks over {MOST_FETCHED} of these. Upload them as a file.")
        try:
            with eutils.in_a_hurry():
                self.add_entries(scope, records.by_pmid(pmids, False) if pmids else [], "")
                self.add_entries(scope, records.by_doi(dois) if dois else [], "")
        except eutils.PubMedError as error:
            self.problems.append(f"the library lacks {', '.join(pmids + dois)}, and {error}")


def read_likes(scope: Scope, typed: str, files: Sequence[UploadedFile] = ()) -> Likes:
    likes = Likes()
    if typed.strip():
        likes.add_typed(scope, typed)
    for upload in files:
        likes.add_file(scope, upload)
    return likes


def title_key(said: Citation) -> int | None:
    return Features(said).keys[0]


def fields_of(said: Citation) -> dict[str, Any]:
    content = citations.encode(said).decode()
    return {"content": content, "pmid": said.pmid and int(said.pmid), "title_key": title_key(said)}


def profile(index: Snapshot, own_id: int) -> Profile:
    row = OwnPaper.objects.filter(pk=own_id).first() or OwnPaper(content="{}")
    has_vector = row.vector and row.space == index.manifest.space
    vector = np.frombuffer(row.vector, STORED_AS).astype(np.float32) if has_vector else None
    return profiles_of(index).of_text(citations.decode(row.content), vector)


def encode_some(index: Snapshot, **conditions: Any) -> bool:
    """Whether any were waiting."""
    space = index.manifest.space
    waiting = OwnPaper.objects.filter(**conditions).exclude(space=space).order_by("-pk")
    rows = list(waiting[:ENCODE_BATCH]) if index.vectors else []
    if not (encoder := rows and encoder_of(index)):
        return False
    vectors = vectors_for(encoder, [citations.decode(row.content) for row in rows])
    for row, vector in zip(rows, vectors.astype(STORED_AS), strict=True):
        row.space, row.vector = space, vector.tobytes()
    OwnPaper.objects.bulk_update(rows, ["space", "vector"])
    return True
