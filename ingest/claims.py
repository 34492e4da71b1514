"""Sharing out papers among workers. A claim counts only while its holder lives."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from corpus.locks import free_slot, is_held, library_lock
from ingest.models import Claim

# Given the ids that others have claimed, picks some of the rest.
Chooser = Callable[[set[int]], list[int]]


def taken() -> set[int]:
    live = [claim for claim in Claim.objects.all() if is_held(f"claim-{claim.slot}")]
    return {paper_id for claim in live for paper_id in claim.papers}


@contextmanager
def claimed(choose: Chooser) -> Iterator[list[int]]:
    with ExitStack() as held:
        with library_lock("claims"):
            if paper_ids := choose(taken()):
                Claim(held.enter_context(free_slot("claim")), paper_ids).save()
        yield paper_ids
