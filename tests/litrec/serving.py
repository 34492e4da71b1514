import json
import signal
import time
from contextlib import contextmanager

import psutil


def eventually(check, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return result


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def serving(shell, *files, stop_with=signal.SIGINT):
    """`litrec serve` on a free port. Checks afterwards that no process is left."""
    log = shell.folder / "serve.log"
    with (
        log.open("w") as errors,
        shell.start("serve", *files, "--port", 0, "--json", stderr=errors) as server,
    ):
        try:
            site = json.loads(server.stdout.readline())
            site["process"] = psutil.Process(server.pid)
            yield site
        finally:
            family = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(stop_with)
            server.wait(30)
            print(log.read_text())
    assert family
    eventually(lambda: not any(map(is_alive, family)), 10)
    assert "Traceback" not in log.read_text()
