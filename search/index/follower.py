"""Keeping a web node's indexes up to date. The writer is a process, so that no page waits."""

import logging
import time
from collections.abc import Callable
from typing import Any, NoReturn

from django.db import close_old_connections

from biotext import hardware
from corpus import changes
from search.index import snapshot, writer
from search.index.snapshot import Manifest

logger = logging.getLogger(__name__)

FOLLOW_SECONDS = 0.5
QUIET_SECONDS = 2
# Up to this size a rebuild is cheap enough to follow any change.
SMALL_LIBRARY = 50_000
LARGE_LIBRARY_SHARE = 0.01


class Writing:
    def __init__(self) -> None:
        self.last: tuple[str, int, int] | None = None
        self.changed_at = 0.0

    def step(self) -> None:
        current = writer.catch_up()
        words = current.manifest.words, current.manifest.replaced, current.words.size
        if words != self.last:
            self.last, self.changed_at = words, time.monotonic()
        elif time.monotonic() - self.changed_at > QUIET_SECONDS:
            writer.settle(0 if current.words.size <= SMALL_LIBRARY else LARGE_LIBRARY_SHARE)


class Reading:
    def __init__(self) -> None:
        self.offered_to_gpu = ""

    def step(self) -> None:
        base = current.manifest.base if (current := writer.published_now()) else ""
        if base and base != self.offered_to_gpu and hardware.has_nvidia_driver():
            self.offered_to_gpu = base
            copy_to_gpu(base)


def copy_to_gpu(base: str) -> None:
    from search.index import gpu

    segment = snapshot.shared_base(base)
    if gpu.is_available() and segment.index:
        segment.gpu_copy = gpu.copy_of(segment.index)


def changes_behind(manifest: Manifest | None) -> int:
    return max(0, changes.head().number - (manifest.position.number if manifest else 0))


def facts() -> dict[str, Any]:
    """How far this process's indexes have come, and where it searches vectors."""
    current = writer.published_now()
    is_on_gpu = current and current.vectors and current.vectors.is_on_gpu
    behind = changes_behind(current.manifest if current else None)
    return {"changes_behind": behind, "vectors": "GPU" if is_on_gpu else "CPU"}


def expected_device() -> str:
    """Where a server on this machine would search vectors."""
    if not hardware.has_nvidia_driver():
        return "CPU"
    from search.index import gpu

    return "GPU" if gpu.is_available() else "CPU (faiss-gpu is not installed, or finds no GPU)"


def repeat(step: Callable[[], None]) -> NoReturn:
    while True:
        try:
            step()
            time.sleep(FOLLOW_SECONDS)
        except Exception:
            logger.exception("The index could not be updated.")
            close_old_connections()
            time.sleep(5)


def follow() -> NoReturn:
    repeat(Writing().step)


def keep_open() -> NoReturn:
    """Open what the writer publishes before a request has to."""
    repeat(Reading().step)
