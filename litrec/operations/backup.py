"""A backup is a whole library as a gzipped SQLite file, whichever database it came from.

So an older release's backup is brought up to date by the same migrations as any library.
"""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, models, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper

from biotext.files import unpacked
from corpus import changes, processes
from corpus.batches import batched, insert
from corpus.errors import Refusal
from corpus.locks import is_on_server, node_lock
from corpus.models import Corpus, Paper
from litrec.library import migrate
from litrec.models import User

SCRATCH = "backup"
SQLITE_HEADER = b"SQLite format 3\0"
# A row of a waiting upload is a megabyte.
ROWS_AT_ONCE = 200
# The drivers take these as they are, and converting them would double the time.
PLAIN_FIELDS = (models.IntegerField, models.CharField, models.TextField, models.ForeignKey)

Table = type[models.Model]


def all_tables() -> list[Table]:
    return [each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy]


def is_kept(table: Table) -> bool:
    return table is not Session and not getattr(table, "is_transient", False)


def copy_table(table: Table, source: str, target: str) -> None:
    fields, database = table._meta.local_concrete_fields, connections[target]
    special = [pair for pair in enumerate(fields) if not isinstance(pair[1], PLAIN_FIELDS)]

    def converted(row: tuple) -> list[Any]:
        values = list(row)
        for place, field in special:
            values[place] = field.get_db_prep_save(values[place], database)
        return values

    rows = table._base_manager.using(source).order_by("pk")
    values = rows.values_list(*(field.attname for field in fields)).iterator(ROWS_AT_ONCE)
    for batch in batched(map(converted, values), ROWS_AT_ONCE):
        insert(table, [str(field.column) for field in fields], batch, using=target)


def copy_library(source: str, target: str) -> None:
    database, tables = connections[target], all_tables()
    with database.cursor() as cursor:
        for sql in database.ops.sql_flush(no_style(), [each._meta.db_table for each in tables]):
            cursor.execute(sql)
        for table in filter(is_kept, tables):
            copy_table(table, source, target)
        for sql in database.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(sql)


@contextmanager
def scratch_database() -> Iterator[Path]:
    folder = settings.DATA_DIR / "backup-in-progress"
    with node_lock("backup"):
        shutil.rmtree(folder, ignore_errors=True)  # Left by one that was killed.
        folder.mkdir(mode=0o700)
        path = folder / "library.sqlite3"
        # A copy that fails is thrown away, and so need not survive a crash.
        options = {"init_command": "PRAGMA synchronous=OFF; PRAGMA cache_size=-100000"}
        config = {"ENGINE": settings.SQLITE["ENGINE"], "NAME": path, "OPTIONS": options}
        complete = connections.configure_settings({DEFAULT_DB_ALIAS: config})[DEFAULT_DB_ALIAS]
        connections[SCRATCH] = DatabaseWrapper(complete, SCRATCH)
        try:
            yield path
        finally:
            connections[SCRATCH].close()
            del connections[SCRATCH]
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def one_moment() -> Iterator[None]:
    """All that is read in here is the library of one moment, and no writer waits for it."""
    with connection.cursor() as cursor:
        if is_on_server():
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
            return
        cursor.execute("BEGIN DEFERRED")  # Django's own would take the lock for writing.
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def contents(alias: str = DEFAULT_DB_ALIAS) -> dict[str, int]:
    return {
        "papers": Paper.objects.using(alias).filter(is_deleted=False).count(),
        "corpora": Corpus.objects.using(alias).count(),
        "people": User.objects.using(alias).count(),
        "groups": Group.objects.using(alias).count(),
    }


def in_words(counts: dict[str, int]) -> str:
    one = {"papers": "paper", "corpora": "corpus", "people": "person", "groups": "group"}
    return ", ".join(f"{n:,} {one[name] if n == 1 else name}" for name, n in counts.items())


def write(out: IO[bytes]) -> dict[str, int]:
    with scratch_database() as path:
        migrate(SCRATCH)
        with one_moment(), transaction.atomic(SCRATCH):
            copy_library(DEFAULT_DB_ALIAS, SCRATCH)
        with path.open("rb") as plain, gzip.GzipFile("", "wb", 1, out) as packed:
            shutil.copyfileobj(plain, packed, 1 << 20)
        return contents(SCRATCH)


def unpack(backup: BufferedReader, path: Path) -> None:
    not_ours = Refusal("this is not a litrec backup.")
    try:
        with path.open("wb") as plain:
            shutil.copyfileobj(unpacked(backup), plain, 1 << 20)
        with path.open("rb") as plain:
            if plain.read(len(SQLITE_HEADER)) != SQLITE_HEADER:
                raise not_ours
        if Paper._meta.db_table not in connections[SCRATCH].introspection.table_names():
            raise not_ours
        connections[SCRATCH].check_constraints()
    except (EOFError, gzip.BadGzipFile, zlib.error, DatabaseError) as error:
        raise Refusal("the backup is truncated or damaged.") from error


def require_leave(overwrite: bool) -> None:
    if any((present := contents()).values()) and not overwrite:
        raise Refusal(
            f"this library is not empty ({in_words(present)}). "
            "Give --overwrite to replace all of it."
        )
    if others := processes.running():
        names = "; ".join(f"{' and '.join(each.roles)} on {each.name}" for each in others)
        raise Refusal(f"stop this library's servers and workers first ({names}).")


def restore(backup: BufferedReader, overwrite: bool) -> dict[str, int]:
    """All of it or, after any failure, nothing."""
    require_leave(overwrite)
    with scratch_database() as path:
        unpack(backup, path)
        migrate(SCRATCH)
        with changes.writing():
            require_leave(overwrite)  # Unpacking may have taken long.
            copy_library(SCRATCH, DEFAULT_DB_ALIAS)
            changes.log([])  # A new history, so that every node rebuilds its indexes.
    if is_on_server():
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    return contents()
