import sqlite3
from contextlib import closing

from celery import shared_task
from django.conf import settings
from django.core.mail import send_mail
from django.core.management import call_command
from django.db.models import Q

from corpus import health
from corpus.access import COMMAND_LINE
from ingest import follows
from ingest.models import Follow
from litrec.models import User
from litrec.people import links, mail, throttle


@shared_task
def send_links() -> None:
    mail.send_waiting_links()


@shared_task
def report_failed_follows() -> None:
    """Once for each spell of failure."""
    for follow in (
        follows.failing(COMMAND_LINE).filter(is_reported=False) if mail.is_set_up() else []
    ):
        concerned = Q(is_superuser=True) | Q(pk=follow.corpus.curator_id)
        people = User.objects.filter(concerned, is_active=True).exclude(email="")
        url = settings.SITE_URL + follow.corpus.get_absolute_url()
        text = f"{follows.in_words(follow)}\n\nlitrec tries again every hour. See {url}\n"
        row = Follow.objects.filter(pk=follow.pk)
        if row.filter(is_reported=False).update(is_reported=True):
            try:
                send_mail("Following PubMed has failed", text, None, [p.email for p in people])
            except mail.FAILURES:
                row.update(is_reported=False)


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
