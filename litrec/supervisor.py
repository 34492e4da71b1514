"""Keeping worker processes alive: one for each queue, and a web node's index writer."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

logger = logging.getLogger(__name__)

RESTART_SECONDS = 3


def supervise(options: list[str], stop: threading.Event) -> None:
    while not stop.is_set():
        # Its own process group: Ctrl-C reaches only the parent, which ends the group as a whole.
        # Not its own session, since Linux weighs niceness only within one.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "litrec", "worker", "--supervised", *options],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            process_group=0,
        ) as worker:
            while worker.poll() is None and not stop.wait(0.2):
                pass
            # Work is committed in small batches, so there is nothing to finish first.
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
        if not stop.is_set():
            logger.warning("A worker ended with status %s; starting another.", worker.returncode)
            stop.wait(RESTART_SECONDS)


@contextmanager
def workers(
    queues: Sequence[str], with_scheduler: bool, with_index: bool = False
) -> Iterator[None]:
    options = [["--queue", queue] for queue in queues]
    if with_scheduler and options:
        options[0].append("--with-scheduler")
    if with_index:
        options.append(["--follow-index"])
    with running(options):
        yield


@contextmanager
def running(options: list[list[str]]) -> Iterator[None]:
    """A worker for each list of options."""
    stop = threading.Event()
    supervisors = [threading.Thread(target=supervise, args=[each, stop]) for each in options]
    try:
        for supervisor in supervisors:
            supervisor.start()
        yield
    finally:
        stop.set()
        for supervisor in filter(threading.Thread.is_alive, supervisors):
            supervisor.join()


def die_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however it ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
