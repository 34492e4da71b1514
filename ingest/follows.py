"""Following PubMed on a schedule. A run covers all the time since the last that succeeded."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from corpus.access import visible_to
from corpus.locks import sole_writer
from ingest.models import Follow, Import

RETRY_AFTER = timedelta(hours=1)


def active() -> QuerySet[Follow]:
    return Follow.objects.filter(corpus__is_archived=False, corpus__is_being_deleted=False)


def new_import(follow: Follow, user: Any, name: str = "") -> Import:
    """A follow that is not saved stands for a fetch that happens only once."""
    kind = Import.Kind.QUERY if follow.query else Import.Kind.CHECK
    return Import.objects.create(
        corpus=follow.corpus,
        started_by=user,
        name=name or str(follow),
        kind=Import.Kind.BULK if follow.is_bulk else kind,
        follow=follow if follow.pk else None,
        query=follow.query,
        limit=follow.limit,
        is_routine=follow.is_bulk or follow.covered_until is not None,
        is_planned=False,
        state=Import.State.WAITING,
    )


def start(follow: Follow, user: Any = None) -> Import:
    """Or the run that is under way already."""
    with sole_writer("follows"):
        runs = follow.imports.filter(state__in=[Import.State.WAITING, Import.State.RUNNING])
        Follow.objects.filter(pk=follow.pk).update(next_due=timezone.now() + RETRY_AFTER)
        return runs.first() or new_import(follow, user)


def start_due() -> None:
    """A corpus that is still being filled waits, so that its first check covers all of it."""
    busy = Import.objects.filter(state__in=[Import.State.RECEIVING, *Import.UNDER_WAY])
    for follow in (
        active().filter(next_due__lte=timezone.now()).exclude(corpus__in=busy.values("corpus"))
    ):
        start(follow)


def conclude(job: Import) -> None:
    """The marker moves only now, with every record stored."""
    if not (follow := Follow.objects.filter(pk=job.follow_id or 0).first()):
        return
    if job.state == Import.State.FAILED:
        follow.problem = job.failures[-1]["why"]
        follow.next_due = timezone.now() + RETRY_AFTER
    else:
        follow.next_due = job.created + timedelta(days=follow.every_days)
    if job.state == Import.State.DONE:
        follow.covered_until = max(filter(None, [follow.covered_until, job.created.date()]))
        follow.problem, follow.is_reported = "", False
        # This run has done what earlier ones failed to.
        earlier = follow.imports.filter(
            state=Import.State.FAILED, added=0, updated=0, deleted=0, duplicates=0
        )
        earlier.delete()
    follow.save()


def failing(viewer: Any) -> QuerySet[Follow]:
    mine = active().filter(corpus__in=visible_to(viewer).corpus_ids)
    return mine.exclude(problem="").select_related("corpus")


def in_words(follow: Follow) -> str:
    return f"“{follow.corpus}” is not being kept current: {follow.problem}."
