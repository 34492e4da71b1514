"""Writing records, and keeping the rows of their papers true."""

from collections import Counter
from collections.abc import Sequence

from corpus import changes
from corpus.batches import insert
from corpus.citation import encode
from corpus.derive import PUBMED, Statement, derive
from corpus.matching import Draft, Known, digest_of, keys_of
from corpus.models import Corpus, Membership, Paper, PaperAnnotation, PaperVector, Record


class Store:
    """Stores one batch, inside the caller's `changes.writing`.

    The counts are the corpus's: a paper that only the library knew is added.
    """

    def __init__(self, corpus: Corpus, import_id: int) -> None:
        self.corpus = corpus
        self.import_id = import_id
        self.counts: Counter[str] = Counter()
        self.deleted_before: list[str] = []
        self.records: list[tuple[Draft, Statement, str, bytes]] = []

    def run(self, statements: Sequence[Statement]) -> None:
        contents = [encode(statement.citation) for statement in statements]
        digests = list(map(digest_of, statements, contents))
        self.known = Known(statements, digests)
        memberships = self.corpus.memberships.filter(paper__in=self.known.stored)
        self.were_members = {
            self.known.stored[pk] for pk in memberships.values_list("paper_id", flat=True)
        }
        self.members = dict.fromkeys(self.were_members)
        self.released: list[Draft] = []
        for statement, digest, content in zip(statements, digests, contents, strict=True):
            if statement.is_deletion:
                self.delete(statement, digest, content)
            else:
                self.add(statement, digest, content)
        self.save()

    def hear(self, draft: Draft, statement: Statement, digest: str, content: bytes) -> None:
        if statement in draft.statements:
            return
        draft.statements.append(statement)
        draft.now = now = derive(draft.statements)
        self.records.append((draft, statement, digest, content))
        row = draft.row
        row.is_deleted = now is None
        if now:
            row.pmid = int(now.pmid) if now.pmid else None
            row.doi, row.year = (now.doi or "").lower(), now.year or 0
        self.known.file_under(draft, [digest, *keys_of(now or statement.citation)])

    def delete(self, statement: Statement, digest: str, content: bytes) -> None:
        standing = [draft for draft in self.known.under(statement.citation.pmid) if draft.now]
        for draft in standing:
            self.hear(draft, statement, digest, content)
        self.counts["deleted"] += any(draft.now is None for draft in standing)

    def add(self, statement: Statement, digest: str, content: bytes) -> None:
        citation = statement.citation
        draft = self.known.paper_for(citation, digest, self.corpus.pk)
        draft = draft or self.known.paper_for(citation, digest, None)
        earlier, was_member = draft and draft.now, draft in self.members
        is_private = self.corpus.is_closed and statement.source != PUBMED
        if is_private and not (draft and draft.row.owner_id):
            draft, is_told = self.private_paper(statement, draft)
        else:
            draft, is_told = draft or self.release(statement, digest) or Draft(Paper()), False
        if not is_told:
            self.hear(draft, statement, digest, content)
        if statement.source == PUBMED:
            # Private copies must learn of revisions and retractions too.
            for copy in self.known.under(citation.pmid):
                self.hear(copy, statement, digest, content)
        self.members[draft] = None

        if draft.now is None:
            self.deleted_before.append(str(draft.row.pmid))
        if draft.now and not (was_member and earlier):
            self.counts["added"] += 1
        else:
            self.counts["duplicates" if draft.now == earlier else "updated"] += 1

    def private_paper(self, statement: Statement, shared: Draft | None) -> tuple[Draft, bool]:
        """A closed corpus's file never changes a library paper, which others may see.

        Returns the library's paper and True if that says it all already; else a copy to change.
        """
        if shared and shared.now:
            has_no_own_id = statement.citation.source_id in (None, shared.now.source_id)
            adds_nothing = derive([*shared.statements, statement]) == shared.now
            if statement in shared.statements or (adds_nothing and has_no_own_id):
                return shared, True
        copy = Draft(Paper(owner=self.corpus))
        if shared:
            was_member = shared in self.members
            self.members.pop(shared, None)
            for known in shared.statements:
                if was_member or known.source == PUBMED:
                    content = encode(known.citation)
                    self.hear(copy, known, digest_of(known, content), content)
        return copy, False

    def release(self, statement: Statement, digest: str) -> Draft | None:
        """A private paper whose one record is now imported openly becomes the library's."""
        for draft in self.known.under(digest):
            if draft.statements == [statement]:
                draft.row.owner = None
                self.released.append(draft)
                return draft
        return None

    def save(self) -> None:
        changed = [draft for draft in self.known.stored.values() if draft.is_changed]
        new = dict.fromkeys(draft for draft, *_ in self.records if not draft.row.pk)
        Paper.objects.bulk_create([draft.row for draft in new])
        save_changes(changed + self.released)
        insert(
            Record,
            ["paper_id", "import_id", "source", "source_id", "digest", "is_deletion", "content"],
            [
                (
                    draft.row.pk,
                    self.import_id,
                    source,
                    said.source_id or "",
                    digest,
                    deletes,
                    content.decode(),
                )
                for draft, (source, said, deletes), digest, content in self.records
            ],
        )
        joined = [draft.row.pk for draft in self.members if draft not in self.were_members]
        left = [draft.row.pk for draft in self.were_members if draft not in self.members]
        rows = [(self.corpus.pk, paper_id, self.import_id) for paper_id in joined]
        insert(Membership, ["corpus_id", "paper_id", "import_id"], rows)
        self.corpus.memberships.filter(paper__in=left).delete()
        if touched := {*joined, *left, *(draft.row.pk for draft in changed)}:
            changes.log(touched)


def save_changes(drafts: Sequence[Draft]) -> None:
    reworded = []
    for draft in drafts:
        row, before, now = draft.row, draft.before, draft.now
        if not (before and now and (before.title, before.abstract) == (now.title, now.abstract)):
            row.text_revision += 1
            row.annotated_with = row.pooled_with = row.encoded_with = 0
            reworded.append(row.pk)
        row.save()
    PaperAnnotation.objects.filter(paper__in=reworded).delete()
    PaperVector.objects.filter(paper__in=reworded).delete()
