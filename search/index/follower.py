"""A web node's thread that keeps its indexes up to date."""

import logging
import threading
import time
from typing import Any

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


class Follower:
    def __init__(self) -> None:
        self.last: Manifest | None = None
        self.changed_at = 0.0
        self.offered_to_gpu = ""

    def step(self) -> None:
        current = writer.catch_up()
        if current.manifest != self.last:
            self.last, self.changed_at = current.manifest, time.monotonic()
        elif time.monotonic() - self.changed_at > QUIET_SECONDS:
            writer.settle(0 if current.words.size <= SMALL_LIBRARY else LARGE_LIBRARY_SHARE)
        base = current.manifest.base
        if base and base != self.offered_to_gpu and hardware.has_nvidia_driver():
            self.offered_to_gpu = base
            threading.Thread(target=copy_to_gpu, args=[base], daemon=True).start()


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


def follow(stop: threading.Event) -> None:
    follower, pause = Follower(), 0.0
    while not stop.wait(pause):
        try:
            follower.step()
            pause = FOLLOW_SECONDS
        except Exception:
            logger.exception("The index could not be updated.")
            close_old_connections()
            pause = 5
