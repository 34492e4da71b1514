import sqlite3
from contextlib import closing

from celery import shared_task
from django.conf import settings
from django.core.management import call_command

from corpus import health
from litrec.people import links, mail, throttle


@shared_task
def send_links() -> None:
    mail.send_waiting_links()


@shared_task
def tidy() -> None:
    call_command("clearsessions")
    health.prune()
    links.prune()
    throttle.prune()
    if not settings.REDIS_URL:
        # Celery's SQL transport only hides the messages that it has delivered.
        with closing(sqlite3.connect(settings.QUEUE_FILE, timeout=60)) as queue, queue:
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")
