from typing import Any

from celery import shared_task
from django.dispatch import receiver

from corpus import queues
from ingest import tasks
from litrec.screening import enrichment, intake, sources
from litrec.screening.learning import schedule
from litrec.screening.models import Ranking, Review


@shared_task
def rank() -> None:
    if Review.to_rank().exists():
        from litrec.screening import ranking  # scikit-learn is slow to load.

        ranking.rank_outdated()


@shared_task
def take_sources() -> None:
    intake.take_waiting()
    rank()
    queues.wake(tasks.advance)


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process has left undone."""
    sources.start_due()
    intake.take_waiting()
    rank()


@receiver(tasks.models_turn)
def enrich(**arguments: Any) -> bool:
    return enrichment.do_a_batch(arguments["blocked"])


def rank_if_due(review: Review, has_new_include: bool) -> None:
    """The sweep trains on whatever this leaves."""
    version, trained_on = Ranking.objects.filter(review=review).values_list(
        "version", "trained_on"
    ).first() or (0, 0)
    now = Review.objects.values_list("version", flat=True).get(pk=review.pk)
    if schedule.is_due(trained_on, now - version, has_new_include):
        queues.wake(rank)
