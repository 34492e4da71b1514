"""Celery's queues. A message only wakes a worker: what there is to do is in the database."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from django.conf import settings

from corpus import processes
from corpus.locks import node_lock

logger = logging.getLogger(__name__)

# Each has a process of its own, so that none waits for another.
QUICK, IMPORTS, STAGES = "quick", "imports", "stages"
PURPOSES = {
    QUICK: "mail, and whatever else a person waits for",
    IMPORTS: "reading files and PubMed",
    STAGES: "annotating and encoding",
}


class Unreachable(Exception):
    pass


@contextmanager
def broker() -> Iterator[Any]:
    from celery import current_app

    import_module(settings.QUEUE_APP)  # On demand, since it is slow to load.

    try:
        # Pooled, since the SQL transport gives back no connection to its database.
        with current_app.pool.acquire(block=True, timeout=10) as connection:
            yield connection.ensure_connection(max_retries=0)
    except Exception as error:  # Each transport has errors of its own.
        raise Unreachable(f"the message queue cannot be reached ({error})") from error


def length(connection: Any, queue: str) -> int:
    return connection.default_channel.queue_declare(queue).message_count


def lengths() -> dict[str, int]:
    with broker() as connection:
        return {queue: length(connection, queue) for queue in PURPOSES}


def create() -> None:
    """Processes that made the embedded queues at the same moment would fail."""
    with node_lock("queues"), suppress(Unreachable):
        lengths()


def wake(task: Any) -> None:
    """Have every worker of the task's queue run it. If this fails, the next sweep does it."""
    queue = settings.CELERY_TASK_ROUTES.get(task.name, {"queue": QUICK})["queue"]
    wanted = max(1, len(processes.running(queue)))
    try:
        with broker() as connection:
            # The quick queue has many kinds of task, so its length says nothing about this one.
            missing = 1 if queue == QUICK else wanted - length(connection, queue)
            for _ in range(missing):
                task.apply_async(connection=connection, retry=False)
    except Unreachable as error:
        logger.warning("No worker could be woken: %s", error)
