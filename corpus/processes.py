"""Which servers and workers are running. Each holds a lock and renews a row that describes it."""

import logging
import os
import shutil
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import Error, connection
from django.db.models import F
from django.db.models.functions import Now

from corpus.locks import free_slot, is_held, is_on_server
from corpus.models import Process

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5


def node_name() -> str:
    """Processes of one node can read the same files."""
    return f"{socket.gethostname()}:{settings.DATA_DIR}"


def process_name() -> str:
    return f"{socket.gethostname()}, process {os.getpid()}"


def broker_name() -> str:
    """Without Redis's host, which machines may know by different names."""
    if settings.REDIS_URL:
        return f"Redis database {urlsplit(settings.REDIS_URL).path.strip('/') or 0}"
    return f"a file on {node_name()}" if is_on_server() else "a file"


def running(role: str = "") -> list[Process]:
    rows = Process.objects.annotate(silent_for=Now() - F("seen")).order_by("name")
    return [p for p in rows if (not role or role in p.roles) and is_held(f"process-{p.slot}")]


def announce(roles: Sequence[str], facts: Callable[[], dict[str, Any]] = dict) -> None:
    """List this process until it ends."""
    is_listed = threading.Event()

    def beat(slot: int) -> None:
        disk = shutil.disk_usage(settings.DATA_DIR)
        known = {"disk_free_bytes": disk.free, "disk_bytes": disk.total, **facts()}
        known["broker"] = broker_name()
        Process(slot, process_name(), node_name(), list(roles), known, Now()).save()
        # A container's health check reads the age of this file.
        (settings.DATA_DIR / "heartbeat").touch()
        is_listed.set()

    def keep_beating() -> None:
        while True:
            try:
                with free_slot("process") as slot:
                    while True:
                        beat(slot)
                        time.sleep(HEARTBEAT_SECONDS)
            except (Error, OSError) as error:
                logger.warning("This process cannot report that it is running: %s", error)
                with suppress(Error):
                    connection.close()
                time.sleep(HEARTBEAT_SECONDS)

    threading.Thread(target=keep_beating, daemon=True).start()
    is_listed.wait(HEARTBEAT_SECONDS)
