import sqlite3
from contextlib import closing

from celery import shared_task
from django.conf import settings
from django.core.management import call_command


@shared_task
def tidy() -> None:
    call_command("clearsessions")
    # Celery's SQL transport only hides the messages that it has delivered.
    with closing(sqlite3.connect(settings.DATA_DIR / "queue.sqlite3", timeout=60)) as queue, queue:
        queue.execute("DELETE FROM kombu_message WHERE NOT visible")
