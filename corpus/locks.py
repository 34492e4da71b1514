"""Taking turns. Every lock here dies with its holder."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from django.conf import settings
from django.db import Error, connection, transaction
from filelock import FileLock, Timeout


class Busy(Exception):
    """Someone else is doing this work."""


def is_on_server() -> bool:
    return connection.vendor == "postgresql"


@contextmanager
def node_lock(name: str, wait: bool = True) -> Iterator[None]:
    """Among the processes and threads that share a data folder."""
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / f"{name}.lock").acquire(blocking=wait)
    except Timeout:
        raise Busy from None
    with held:
        yield


def advisory(function: str, name: str) -> bool:
    key = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [key])
        return cursor.fetchone()[0] is not False


@contextmanager
def library_lock(name: str, wait: bool = True) -> Iterator[None]:
    """Among all the threads, on any machine, that use this library.

    PostgreSQL ties it to the thread's connection, so whoever loses it can no longer write either.
    """
    if not is_on_server():
        with node_lock(name, wait):
            yield
        return
    if not advisory("pg_advisory_lock" if wait else "pg_try_advisory_lock", name):
        raise Busy
    try:
        yield
    finally:
        with suppress(Error):  # The lock has gone with the connection.
            advisory("pg_advisory_unlock", name)


def is_held(name: str) -> bool:
    """By another thread."""
    try:
        with library_lock(name, wait=False):
            return False
    except Busy:
        return True


@contextmanager
def free_slot(kind: str) -> Iterator[int]:
    """Hold the lowest free one of the locks `kind-0`, `kind-1` and so on."""
    with ExitStack() as held:
        for slot in count():
            with suppress(Busy):
                held.enter_context(library_lock(f"{kind}-{slot}", wait=False))
                break
        yield slot


@contextmanager
def sole_writer(subject: str) -> Iterator[None]:
    """A transaction that runs beside no other on this subject, as every one does on SQLite."""
    with transaction.atomic():
        if is_on_server():
            advisory("pg_advisory_xact_lock", f"writing {subject}")
        yield
