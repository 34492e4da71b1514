"""Making two papers one, and one paper two again. Records only move, so nothing is lost."""

from collections.abc import Collection
from contextlib import suppress

from django.db.models import Exists, OuterRef, Q, QuerySet

from corpus import changes
from corpus.access import Scope
from corpus.citation import decode
from corpus.derive import CORRECTION, PUBMED
from corpus.drafts import reworking
from corpus.errors import Refusal
from corpus.models import Doubt, Membership, Paper, Record, Removal, Repeat
from corpus.papers import successor_of


def doubt_on(one: int, other: int) -> QuerySet[Doubt]:
    return Doubt.objects.filter(first=min(one, other), second=max(one, other))


def mark_distinct(one: int, other: int) -> None:
    first, second = sorted((one, other))
    Doubt.objects.update_or_create(
        first_id=first, second_id=second, defaults={"are_distinct": True}
    )


def open_doubts(scope: Scope, touching: Scope) -> QuerySet[Doubt]:
    """Those of which both papers are in the scope, and one is in `touching`."""

    def held(side: str, by: Scope) -> Exists:
        return Exists(Membership.objects.filter(paper=OuterRef(side), corpus__in=by.corpus_ids))

    doubts = Doubt.objects.filter(
        are_distinct=False, first__is_deleted=False, second__is_deleted=False
    )
    doubts = doubts.filter(Q(first__pmid=None) | Q(second__pmid=None))
    doubts = doubts.filter(held("first", scope), held("second", scope))
    return doubts.filter(held("first", touching) | held("second", touching)).order_by("pk")


def merge(one: int, other: int, by: str) -> int:
    """The older paper stays, and the other's address leads to it. Call it in `changes.writing`."""
    kept, gone = sorted((one, other))
    stays, goes = (Paper.objects.get(pk=pk) for pk in (kept, gone))
    if kept == gone or stays.is_deleted or goes.is_deleted:
        raise Refusal("These are no longer two papers.")
    if stays.pmid and goes.pmid and stays.pmid != goes.pmid:
        raise Refusal("Each has a PMID of its own, so PubMed takes them for two papers.")
    if stays.owner_id != goes.owner_id:
        if stays.owner_id and goes.owner_id:
            raise Refusal("These are two corpora's private papers, whose text must stay apart.")
        return absorb(stays, goes, by) if stays.owner_id else absorb(goes, stays, by)
    with reworking([kept, gone]) as drafts:
        stays, goes = drafts[kept].row, drafts[gone].row
        moved = Record.objects.filter(paper=gone)
        moved.filter(former_paper=None).update(former_paper=gone)
        moved.filter(joined_by="").exclude(source__startswith=CORRECTION).update(joined_by=by)
        moved.update(paper=kept)
        for corpus_id, import_id in goes.memberships.values_list("corpus_id", "import_id"):
            stays.memberships.get_or_create(corpus_id=corpus_id, defaults={"import_id": import_id})
            if not import_id:
                stays.memberships.filter(corpus=corpus_id).update(import_id=0)
        goes.memberships.all().delete()
        for corpus_id in Removal.objects.filter(paper=gone).values_list("corpus_id", flat=True):
            Removal.objects.get_or_create(corpus_id=corpus_id, paper=stays)
        Removal.objects.filter(paper=kept, corpus__in=stays.memberships.values("corpus")).delete()
        pass_on_doubts(gone, kept)
        Paper.objects.filter(merged_into=gone).update(merged_into=kept)
        stays.checked = stays.checked or goes.checked
        goes.merged_into_id, goes.pmid, goes.doi = kept, None, ""
    return kept


def pass_on_doubts(gone: int, kept: int) -> None:
    doubt_on(gone, kept).delete()
    for doubt in Doubt.objects.filter(Q(first=gone) | Q(second=gone)):
        first, second = sorted((kept, doubt.first_id + doubt.second_id - gone))
        Doubt.objects.get_or_create(first_id=first, second_id=second)
        if doubt.are_distinct:
            mark_distinct(first, second)
        doubt.delete()


def merge_on_import(one: int, other: int, by: str, import_id: int) -> bool:
    one, other = successor_of(one), successor_of(other)
    if not doubt_on(one, other).filter(are_distinct=True).exists():
        with suppress(Refusal):
            merge(one, other, by)
            return bool(Paper.objects.filter(pk=max(one, other)).update(merged_by=import_id))
    return False


def absorb(private: Paper, shared: Paper, by: str) -> int:
    """The private paper gets copies of the other's records, and takes its place in that corpus."""
    with reworking([private.pk, shared.pk]):
        members = shared.memberships.filter(corpus=private.owner_id)
        import_id = members.values_list("import_id", flat=True).first() or 0
        for record in shared.records.order_by("pk"):
            record.pk, record.paper, record.former_paper = None, private, None
            record.import_id, record.corpus_id = import_id, private.owner_id or 0
            record.joined_by = "" if record.source.startswith(CORRECTION) else by
            record.save()
        members.delete()
    doubt_on(private.pk, shared.pk).delete()
    return private.pk


def belonging_with(record: Record) -> QuerySet[Record]:
    records = Record.objects.filter(paper=record.paper_id)
    if record.former_paper:
        return records.filter(former_paper=record.former_paper)
    if record.source == PUBMED:
        return records.filter(source=PUBMED)
    return records.filter(pk=record.pk)


def corpora_that_brought(records: Collection[Record]) -> dict[int, int]:
    """For each, one of its imports."""
    repeats = Repeat.objects.filter(record__in=records).values_list("corpus_id", "import_id")
    return dict(repeats) | {record.corpus_id: record.import_id for record in records}


def separate(record: Record) -> int:
    """Make a record a paper of its own again, which no import will merge back. Returns its id."""
    old = record.paper
    with changes.writing():
        moved = list(belonging_with(record))
        moved_ids = [each.pk for each in moved]
        rest = list(old.records.exclude(pk__in=moved_ids).exclude(source__startswith=CORRECTION))
        if not (moved and rest):
            raise Refusal("This paper has no other record to part from.")
        if all(any(decode(each.content).pmid for each in side) for side in (moved, rest)):
            raise Refusal("These records have the same PMID, which makes them one paper.")
        new_id = record.former_paper or Paper.objects.create(owner_id=old.owner_id).pk
        with reworking([old.pk, new_id]) as drafts:
            new = drafts[new_id].row
            new.merged_into, new.merged_by = None, 0
            Record.objects.filter(pk__in=moved_ids).update(
                paper=new_id, former_paper=None, joined_by=""
            )
            if len(rest) == 1:
                old.records.update(joined_by="")
            theirs, ours = corpora_that_brought(moved), corpora_that_brought(rest)
            for member in old.memberships.all():
                corpus_id, by_hand = member.corpus_id, not member.import_id
                if corpus_id in theirs or corpus_id not in ours or by_hand:
                    import_id = 0 if by_hand else theirs.get(corpus_id, member.import_id)
                    new.memberships.create(corpus_id=corpus_id, import_id=import_id)
                if corpus_id in ours and not by_hand:
                    old.memberships.filter(pk=member.pk).update(import_id=ours[corpus_id])
                elif corpus_id in theirs and not by_hand:
                    member.delete()
            mark_distinct(old.pk, new_id)
    return new_id
