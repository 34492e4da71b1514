"""Work that needs the indexes, and so runs beside a web node's index writer, not in Celery."""

import logging
import time
from itertools import count

from django.db import close_old_connections

from litrec.feeds import following, own_papers, rounds
from search import index

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 3
ROUNDS_BETWEEN_CHECKS = 100


def run() -> None:
    for number in count():
        try:
            if number % ROUNDS_BETWEEN_CHECKS == 0:
                following.stop_those_not_allowed()
            rounds.send_due()
            current = index.published_now()
            if current and own_papers.encode_some(current):
                continue
        except Exception:
            logger.exception("Digests or uploaded papers are held up.")
            close_old_connections()
        time.sleep(PAUSE_SECONDS)
