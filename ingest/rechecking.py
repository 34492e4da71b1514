"""After a name is corrected: finding the papers that hold it, so that only those are redone.

The texts are read, not the index, which knows other spellings and may be behind.
"""

from collections.abc import Collection, Sequence

from biotext.annotation import Correction
from biotext.encoders import Article
from corpus import changes, names
from corpus.locks import Busy, library_lock
from corpus.models import NameCheck, Paper
from ingest.work import Batch

CHECK_BATCH = 2000


def holding(typed: Collection[str], ids: Sequence[int], articles: Sequence[Article]) -> list[int]:
    keys = names.keys_of(typed)
    return [pk for pk, each in zip(ids, articles, strict=True) if names.holds_any(each.text, keys)]


def overtaken(batch: Batch, used: Collection[Correction]) -> list[int]:
    """The papers that a correction bears on which was made or removed while they were annotated."""
    changed = set(used) ^ set(names.corrections())
    return holding([each.name for each in changed], batch.ids, batch.articles) if changed else []


def check_batch(checks: list[NameCheck]) -> None:
    """The checks that have the most left go first, and take along those that they catch up with."""
    unchecked = Paper.objects.filter(pk__lte=max(check.next_paper for check in checks))
    ids = list(unchecked.order_by("-pk").values_list("pk", flat=True)[:CHECK_BATCH])
    next_paper = ids[-1] - 1 if len(ids) == CHECK_BATCH else 0
    due = [check for check in checks if check.next_paper >= next_paper]
    batch = Batch(ids)
    found = holding([check.name for check in due], batch.ids, batch.articles)
    with changes.writing():
        if Paper.objects.filter(pk__in=found).update(annotated_with=0):
            changes.log([])
        rows = NameCheck.objects.filter(pk__in=[check.pk for check in due])
        rows.update(next_paper=next_paper) if next_paper else rows.delete()


def check_next() -> bool:
    """False if there is nothing to check, or if another worker is at it."""
    if not NameCheck.objects.exists():
        return False
    try:
        with library_lock("name-checks", wait=False):
            if checks := list(NameCheck.objects.all()):
                check_batch(checks)
            return bool(checks)
    except Busy:
        return False
