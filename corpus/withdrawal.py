"""Undoing an import and deleting a corpus, a batch at a time.

A paper's row is never deleted, so whatever a researcher has attached to it stays.
"""

from collections.abc import Collection
from contextlib import suppress

from django.db.models import Exists, OuterRef

from corpus import changes, merging
from corpus.batches import SIZE
from corpus.derive import CORRECTION
from corpus.drafts import reworking
from corpus.errors import Refusal
from corpus.merging import corpora_that_brought
from corpus.models import Corpus, Membership, Paper, Record, Removal, Repeat


def papers_of(import_id: int) -> list[int]:
    for table in (Record, Membership):
        rows = table.objects.filter(import_id=import_id)
        if found := list(rows.values_list("paper_id", flat=True)[:SIZE]):
            return found
    return []


def unmerge_some(import_id: int) -> bool:
    """Part the papers that only this import's records had joined."""
    merged = list(Paper.objects.filter(merged_into__isnull=False, merged_by=import_id)[:SIZE])
    for paper in merged:
        if record := Record.objects.filter(paper=paper.merged_into, former_paper=paper.pk).first():
            with suppress(Refusal):
                merging.separate(record)
                merging.doubt_on(paper.pk, record.paper_id).delete()
        Paper.objects.filter(pk=paper.pk).update(merged_by=0)
    return bool(merged)


def undo_some(import_id: int) -> bool:
    """False once nothing is left. What another import or a curator has added as well stays."""
    with changes.writing():
        repeats = Repeat.objects.filter(import_id=import_id)
        if ids := list(repeats.values_list("pk", flat=True)[: 10 * SIZE]):
            Repeat.objects.filter(pk__in=ids).delete()
            return True
        if not (paper_ids := papers_of(import_id)):
            return unmerge_some(import_id)
        with reworking(paper_ids) as drafts:
            records = Record.objects.filter(paper__in=paper_ids, import_id=import_id)
            for repeat in Repeat.objects.filter(record__in=records).order_by("pk"):
                heir = {"import_id": repeat.import_id, "corpus_id": repeat.corpus_id}
                if records.filter(pk=repeat.record_id).update(**heir):
                    repeat.delete()
            others = Record.objects.exclude(import_id=import_id).exclude(
                source__startswith=CORRECTION
            )
            members = Membership.objects.filter(paper__in=paper_ids, import_id=import_id)
            for member in members.filter(Exists(others.filter(paper=OuterRef("paper")))):
                brought = corpora_that_brought(others.filter(paper=member.paper_id))
                if member.corpus_id in brought:
                    members.filter(pk=member.pk).update(import_id=brought[member.corpus_id])
            members.delete()
            # A paper that a corpus still holds, or can put back, keeps its last records.
            removed = Removal.objects.filter(paper=OuterRef("paper")).exclude(
                corpus=OuterRef("corpus_id")
            )
            is_held = Exists(Membership.objects.filter(paper=OuterRef("paper"))) | Exists(removed)
            records.filter(is_held, ~Exists(others.filter(paper=OuterRef("paper")))).update(
                import_id=0
            )
            records.delete()
            for draft in drafts.values():
                draft.row.checked = None  # It may have lost a revision.
    return True


def erase_homeless(paper_ids: Collection[int]) -> None:
    homes = (
        Exists(table.objects.filter(paper=OuterRef("paper"))) for table in (Membership, Removal)
    )
    Record.objects.filter(*(~home for home in homes), paper__in=paper_ids).delete()


def delete_some(corpus: Corpus) -> bool:
    """False once it is gone. The text of papers that no other corpus holds is erased."""
    with changes.writing():
        members = corpus.memberships.values_list("paper_id", flat=True)[:SIZE]
        removed = corpus.removals.values_list("paper_id", flat=True)[:SIZE]
        owned = Paper.objects.filter(owner=corpus).values_list("pk", flat=True)[:SIZE]
        if not (paper_ids := list(members) or list(removed) or list(owned)):
            Corpus.objects.filter(pk=corpus.pk).delete()
            return False
        with reworking(paper_ids) as drafts:
            for table in (Membership, Removal):
                table.objects.filter(corpus=corpus, paper__in=paper_ids).delete()
            erase_homeless(paper_ids)
            for draft in drafts.values():
                if draft.row.owner_id == corpus.pk:
                    draft.row.owner, draft.row.pmid, draft.row.doi = None, None, ""
    return True
