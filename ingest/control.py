"""What a curator can do to an import or a follow that exists."""

from corpus import changes, history
from corpus.curator import Curator, require_open
from corpus.errors import NotFound, Refusal
from ingest import follows, runner
from ingest.models import Follow, Import


def find(curator: Curator, import_id: int) -> Import:
    if job := Import.seen_by(curator.actor).filter(pk=import_id).first():
        return job
    raise NotFound(f"There is no import {import_id}.")


def cancel(job: Import) -> str:
    if not job.can_cancel:
        raise Refusal(f"Only a running import can be cancelled, and this one is {job.state}.")
    runner.stop(job, "it was cancelled", Import.State.CANCELLED)
    return "Cancelled"


def retry(job: Import) -> str:
    require_open(job.corpus)
    if not job.can_resume:
        raise Refusal("Nothing of this import is left to try. Import the files anew.")
    # The last failure is the one that stopped it; those of single files stand.
    job.failures, job.state = job.failures[:-1], Import.State.WAITING
    job.save()
    return "Retried"


def undo(job: Import) -> str:
    if not job.can_undo:
        raise Refusal(f"This import is {job.state}; only one that has ended can be undone.")
    job.state, job.node = Import.State.UNDOING, ""
    job.save()
    if job.follow and not (job.is_routine and job.follow.imports.filter(pk__lt=job.pk).exists()):
        job.follow.delete()  # It would fetch the papers again.
    return "Undid"


ACTIONS = {"cancel": cancel, "retry": retry, "undo": undo}


def act(curator: Curator, import_id: int, action: str) -> Import:
    """A worker or the command then has work to take up."""
    with changes.writing():
        job = find(curator, import_id)
        text = f"{ACTIONS[action](job)} the import of {job.name[:200]}"
        history.note(curator.actor, job.corpus, text, "import", job.pk)
    return find(curator, import_id)


def find_follow(curator: Curator, follow_id: int) -> Follow:
    if follow := Follow.objects.filter(pk=follow_id, corpus__in=curator.scope.corpus_ids).first():
        return follow
    raise NotFound(f"There is no follow {follow_id}.")


def run_follow(curator: Curator, follow_id: int) -> Import:
    follow = find_follow(curator, follow_id)
    require_open(follow.corpus)
    return follows.start(follow, curator.user)


def stop_follow(curator: Curator, follow_id: int) -> Follow:
    with changes.writing():
        follow = find_follow(curator, follow_id)
        history.note(curator.actor, follow.corpus, f"Stopped following {str(follow)[:200]}")
        follow.delete()
    return follow
