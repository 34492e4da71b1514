"""The published state of the indexes, and a reader's unchanging view of it."""

import sqlite3
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings

from corpus.changes import Position
from search.index.dictionary import Dictionary
from search.index.table import NewRows, Table, TableSegment
from search.index.words import WordIndex

if TYPE_CHECKING:
    from search.index.vectors import Segment, VectorIndex

# Raise this when what is indexed changes. Indexes of any other format are rebuilt.
FORMAT = 6


def is_damage(error: BaseException) -> bool:
    """Whether Tantivy, FAISS, NumPy or SQLite would raise this at a missing or damaged file."""
    kinds = (
        OSError,
        ValueError,
        RuntimeError,
        EOFError,
        KeyError,
        zipfile.BadZipFile,
        sqlite3.Error,
    )
    # A Rust panic is no Exception, and its class cannot be imported.
    return isinstance(error, kinds) or type(error).__name__ == "PanicException"


class Manifest(msgspec.Struct, frozen=True):
    """Names the files that make up the indexes. Replacing it publishes them all at once."""

    format: int
    position: Position
    words: str
    table: str
    # The id of the encoder whose vectors are indexed, and the segments that hold them.
    space: int
    base: str = ""
    recent: str = ""
    recent_table: str = ""
    # Where the papers name compounds and reactions.
    occurrences: str = ""
    recent_occurrences: str = ""
    # The version of the vocabularies that gave the chemical names their classes.
    lexicon: str = ""
    # How many documents have been replaced since `words` was built.
    replaced: int = 0

    @property
    def names(self) -> set[str]:
        tables = (self.table, self.recent_table, self.occurrences, self.recent_occurrences)
        return {self.words, self.base, self.recent, *tables}

    def publish(self) -> None:
        draft = root() / "manifest.draft"
        draft.write_bytes(msgspec.json.encode(self))
        draft.replace(root() / "manifest.json")


def root() -> Path:
    return settings.DATA_DIR / "index"


def published() -> Manifest | None:
    try:
        manifest = msgspec.json.decode((root() / "manifest.json").read_bytes(), type=Manifest)
    except OSError, msgspec.DecodeError:
        return None
    return manifest if manifest.format == FORMAT else None


def segment(name: str, writable: bool = False) -> Segment:
    # FAISS is slow to import, and a library without vectors needs none of it.
    from search.index.vectors import Segment

    return Segment.load(root() / name, writable) if name else Segment.of()


def table_segment(name: str) -> TableSegment:
    return TableSegment.load(root() / name) if name else NewRows().segment()


shared_base = lru_cache(maxsize=1)(segment)
shared_table = lru_cache(maxsize=2)(table_segment)
shared_dictionary = lru_cache(maxsize=1)(Dictionary)


class Snapshot:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.words = WordIndex(root() / manifest.words)
        self.table = Table(shared_table(manifest.table), table_segment(manifest.recent_table))
        self.dictionary = shared_dictionary(root() / manifest.words)
        recent = table_segment(manifest.recent_occurrences)
        self.occurrences = Table(shared_table(manifest.occurrences), recent)
        self.vectors: VectorIndex | None = None
        if manifest.base or manifest.recent:
            from search.index import vectors

            self.vectors = vectors.VectorIndex(shared_base(manifest.base), segment(manifest.recent))


opened = lru_cache(maxsize=1)(Snapshot)
