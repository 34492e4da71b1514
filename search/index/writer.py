"""The one writer of this node's indexes."""

import logging
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from corpus import changes, papers, stages, vectors, vocabulary
from corpus.batches import batched, id_batches
from corpus.locks import node_lock
from corpus.models import Paper, PaperVector, Stage
from search.index import snapshot
from search.index.snapshot import Manifest, Snapshot, is_damage, opened, published, root
from search.index.table import Ids, NewRows, TableSegment
from search.index.words import WordWriter

if TYPE_CHECKING:
    from search.index.vectors import Row, Segment

logger = logging.getLogger(__name__)

CHANGES_AT_ONCE = 100
MOST_RECENT = 10_000


def new_name(kind: str) -> str:
    return f"{kind}-{secrets.token_hex(6)}"


def lexicon_version() -> str:
    lexicon = vocabulary.of_library()
    return lexicon.version if lexicon else ""


def write_words(name: str, batches: Iterable[list[int]], is_new: bool = False) -> WordWriter:
    writer = WordWriter(root() / name, is_new)
    is_complete = False
    try:
        for ids in batches:
            writer.replace(ids, papers.load_unchecked(ids))
        is_complete = True
    finally:
        writer.close(commit=is_complete)
    return writer


def vector_rows(paper_ids: Collection[int], space: int) -> list[Row]:
    from search.index.vectors import Row

    stored = vectors.load(paper_ids, space)
    live = Paper.objects.filter(pk__in=stored, is_deleted=False).order_by("pk")
    return [
        Row(pk, stored[pk], encoded_with != space)
        for pk, encoded_with in live.values_list("pk", "encoded_with")
    ]


def read_segment(batches: Iterable[list[int]], space: int, replaces: Collection[int]) -> Segment:
    from search.index.vectors import Segment

    return Segment.of((vector_rows(ids, space) for ids in batches), replaces)


def saved[AnySegment: (Segment, TableSegment)](segment: AnySegment) -> str:
    name = new_name("table" if isinstance(segment, TableSegment) else "vectors")
    segment.save(root() / name)
    return name


def with_all_vectors(manifest: Manifest, space: int) -> Manifest:
    stored = PaperVector.objects.filter(space=space)
    base = saved(read_segment(id_batches(stored), space, ())) if stored.exists() else ""
    return msgspec.structs.replace(manifest, space=space, base=base, recent="")


def with_newer[AnySegment: (Segment, TableSegment)](
    newer: AnySegment, load: Callable[[str], AnySegment], base: str, in_base: Ids, recent: str
) -> tuple[str, str]:
    """The names of the base and the recent segment, once they have taken in a newer one."""
    merged = load(recent).merged_with(newer)
    # Papers that the base lacks replace nothing, and need not be remembered.
    merged.replaces = np.intersect1d(in_base, merged.replaces)
    if len(merged.ids) + len(merged.replaces) <= MOST_RECENT:
        return base, saved(merged)
    merged = load(base).merged_with(merged)
    merged.replaces = merged.replaces[:0]
    return saved(merged), ""


def with_vectors_of(manifest: Manifest, paper_ids: set[int]) -> Manifest:
    base, recent = with_newer(
        read_segment(batched(sorted(paper_ids)), manifest.space, paper_ids),
        partial(snapshot.segment, writable=True),
        manifest.base,
        snapshot.shared_base(manifest.base).ids,
        manifest.recent,
    )
    return msgspec.structs.replace(manifest, base=base, recent=recent)


def with_rows(rows: NewRows, paper_ids: set[int], base: str, recent: str) -> tuple[str, str]:
    in_base = snapshot.shared_table(base).ids
    return with_newer(rows.segment(paper_ids), snapshot.table_segment, base, in_base, recent)


def with_words_of(manifest: Manifest, paper_ids: set[int]) -> Manifest:
    written = write_words(manifest.words, batched(sorted(paper_ids)))
    table, recent = with_rows(written.rows, paper_ids, manifest.table, manifest.recent_table)
    occurrences, recent_occurrences = with_rows(
        written.occurrences, paper_ids, manifest.occurrences, manifest.recent_occurrences
    )
    return msgspec.structs.replace(
        manifest,
        table=table,
        recent_table=recent,
        occurrences=occurrences,
        recent_occurrences=recent_occurrences,
        replaced=manifest.replaced + written.replaced,
    )


def keep_only(*manifests: Manifest | None) -> None:
    kept = {"manifest"}
    for each in filter(None, manifests):
        kept |= each.names
    for path in root().glob("*"):
        if path.stem not in kept:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def publish(manifest: Manifest) -> Manifest:
    before = published()
    manifest.publish()
    keep_only(manifest, before)  # A reader may just have read the one before.
    return manifest


def build(only_while_quiet: bool = False) -> Manifest:
    # Taken first: what changes while the papers are read is then applied again.
    position, lexicon = changes.head(), lexicon_version()
    keep_only(published())  # Builds that failed must not add up on a full disk.
    name = new_name("words")
    (root() / name).mkdir(parents=True)
    # Papers that come later would be indexed twice, here and from the log.
    last = Paper.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    batches = id_batches(Paper.objects.filter(is_deleted=False, pk__lte=last))
    batches = until_change(batches, position) if only_while_quiet else batches
    written = write_words(name, batches, is_new=True)
    table, occurrences = saved(written.rows.segment()), saved(written.occurrences.segment())
    manifest = Manifest(
        snapshot.FORMAT, position, name, table, space=0, occurrences=occurrences, lexicon=lexicon
    )
    return publish(with_all_vectors(manifest, stages.active_id(Stage.ENCODED)))


class Disturbed(Exception):
    pass


def until_change(batches: Iterable[list[int]], position: changes.Position) -> Iterator[list[int]]:
    for batch in batches:
        later = changes.after(position)
        if later is None or later.filter(only_vectors=False).exists():
            raise Disturbed
        yield batch


def apply_changes(manifest: Manifest) -> Manifest:
    """Repeating this after a crash does no harm, since each paper is replaced whole."""
    pending = changes.after(manifest.position)
    lexicon = lexicon_version()
    is_outdated = lexicon != manifest.lexicon and opened(manifest).dictionary.has_rows()
    if pending is None or is_outdated:
        return build()
    window = list(pending[:CHANGES_AT_ONCE])
    if reworded := {pk for change in window if not change.only_vectors for pk in change.papers}:
        manifest = with_words_of(manifest, reworded)
    space = stages.active_id(Stage.ENCODED)
    if space != manifest.space or not (manifest.base or manifest.recent):
        manifest = with_all_vectors(manifest, space)
    else:
        manifest = with_vectors_of(manifest, {pk for change in window for pk in change.papers})
    position = (
        changes.Position(window[-1].number, window[-1].token) if window else manifest.position
    )
    return publish(msgspec.structs.replace(manifest, position=position, lexicon=lexicon))


def rebuild() -> Snapshot:
    """Build the indexes anew from the database. The old ones serve until the new are whole."""
    with node_lock("index"):
        return opened(build())


def catch_up() -> Snapshot:
    """Indexes that hold every change committed before this call."""
    with node_lock("index"):
        head = changes.head()
        try:
            manifest = published() or build()
            if manifest.position != head:
                manifest = apply_changes(manifest)
            while manifest.position.number < head.number:
                manifest = apply_changes(manifest)
            return opened(manifest)
        except BaseException as damage:
            if not is_damage(damage):
                raise
            logger.warning("The index is damaged (%s) and is being rebuilt.", damage)
            return opened(build())


def published_now() -> Snapshot | None:
    try:
        if manifest := published():
            return opened(manifest)
    except BaseException as error:
        if not is_damage(error):
            raise
    return None


def current() -> Snapshot:
    """The indexes as last published, without waiting for the writer unless there are none."""
    return published_now() or catch_up()


def settle(least_share: float) -> None:
    """Build anew if more than this share of the papers were replaced; stop if words change.

    BM25 goes on counting replaced documents, so scores would depend on each node's history.
    """
    with node_lock("index"), suppress(Disturbed):
        manifest = published()
        if manifest and manifest.replaced > least_share * opened(manifest).words.size:
            build(only_while_quiet=True)
