import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import connection

from corpus.locks import library_lock


def on_own_connection(work, *arguments):
    try:
        return work(*arguments)
    finally:
        connection.close()


@contextmanager
def held_elsewhere(name):
    is_held, may_end = threading.Event(), threading.Event()

    def hold():
        with library_lock(name):
            is_held.set()
            may_end.wait()

    with ThreadPoolExecutor() as threads:
        threads.submit(on_own_connection, hold)
        try:
            assert is_held.wait(10)
            yield
        finally:
            may_end.set()


def at_once(work, arguments):
    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(lambda each: on_own_connection(work, each), arguments))
