import json
import signal
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil
import requests

from tests.litrec.people.steps import PASSWORD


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
def running(shell, *arguments, stop_with=signal.SIGINT, may_log_errors=False):
    """Checks afterwards that no process is left."""
    with tempfile.TemporaryFile("a+") as log, shell.start(*arguments, stderr=log) as process:
        family = []
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(stop_with)
            process.wait(30)
            log.seek(0)
            print(logged := log.read())
    eventually(lambda: not any(map(is_alive, family)), 10)
    assert may_log_errors or "Traceback" not in logged


@contextmanager
def serving(shell, *arguments, port=0, **options):
    """`litrec serve` on a free port."""
    with running(shell, "serve", *arguments, "--port", port, "--json", **options) as server:
        yield json.loads(server.stdout.readline()) | {"process": psutil.Process(server.pid)}


def submit(session, url, files=None, **form):
    session.get(url)
    return session.post(
        url, form | {"csrfmiddlewaretoken": session.cookies["litrec_csrf"]}, files=files
    )


def joined(link, username="admin"):
    session = requests.Session()
    submit(session, link, username=username, password1=PASSWORD, password2=PASSWORD)
    return session


def status(session, site):
    return session.get(f"{site['url']}/api/v1/status").json()
