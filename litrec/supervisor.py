"""The worker process that `litrec serve` keeps alive."""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

logger = logging.getLogger(__name__)

RESTART_SECONDS = 3


def supervise_worker(stop: threading.Event) -> None:
    while not stop.is_set():
        # Its own process group: Ctrl-C reaches only the server, which ends the group as a whole.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "litrec", "worker", "--supervised"],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            start_new_session=True,
        ) as worker:
            while worker.poll() is None and not stop.wait(0.2):
                pass
            # Work is committed in small batches, so there is nothing to finish first.
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
        if not stop.is_set():
            logger.warning("The worker ended with status %s; starting another.", worker.returncode)
            stop.wait(RESTART_SECONDS)
