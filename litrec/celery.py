import os

from celery import Celery
from celery.beat import Service

from corpus import processes

# They would load every page's code into every worker.
os.environ["CELERY_SKIP_CHECKS"] = "1"

app = Celery("litrec", include=["ingest.tasks", "litrec.tasks", "litrec.screening.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Otherwise only this thread would send tasks to this app's broker.
app.set_default()


def run_scheduler() -> None:
    """Every scheduled task is safe to repeat, so any number of schedulers may run."""
    processes.announce(["scheduler"])
    Service(app, scheduler_cls="celery.beat:Scheduler").start()
