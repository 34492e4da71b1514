"""Storing a batch of records: each joins its paper, and each paper its corpus."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from corpus import changes, merging
from corpus.batches import insert
from corpus.citation import Citation, encode
from corpus.derive import CORRECTION, PUBMED, Statement, derive
from corpus.drafts import Draft, save_changes
from corpus.likeness import Features, Verdict, contradicts
from corpus.matching import Known, Match, digest_of
from corpus.models import Corpus, Doubt, Membership, Paper, Record, Removal, Repeat
from corpus.papers import corpora_of

RECORD_COLUMNS = (
    "paper_id import_id corpus_id source source_id digest is_deletion content joined_by"
)
MOST_DOUBTS_A_RECORD = 3


@dataclass(frozen=True)
class Terms:
    """On what footing a batch arrives."""

    corpus: Corpus
    import_id: int
    # The corpora whose papers it may change; None for all.
    editable: Collection[int] | None = None
    # Straight from PubMed, and so newer than any deletion.
    is_live: bool = False
    # Nobody has asked for these very papers, so those that a curator removed stay out.
    is_routine: bool = False
    # It only updates papers that other imports brought, and gives them no new reason to stay.
    is_check: bool = False


class Heard:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement._replace(marks=None)  # As it is stored.
        self.content = encode(statement.citation)
        self.digest = digest_of(statement, self.content)
        self.features = Features(statement.citation)


class Store:
    """Stores one batch, inside the caller's `changes.writing`.

    The counts are the corpus's: a paper that only the library knew is added.
    """

    def __init__(self, terms: Terms) -> None:
        self.terms, self.corpus = terms, terms.corpus
        self.counts: Counter[str] = Counter()
        self.remarks: list[tuple[str, str]] = []
        self.records: list[tuple[Draft, Heard, str, int]] = []
        self.repeats: set[int] = set()
        self.pairs: list[tuple[Draft, Match]] = []
        self.reowned: list[Draft] = []

    def run(self, statements: Sequence[Statement]) -> None:
        batch = list(map(Heard, statements))
        self.known = Known([each.features for each in batch], [each.digest for each in batch])
        stored, editable = self.known.stored, self.terms.editable
        corpora = corpora_of(stored)
        self.were_members = {stored[pk] for pk, ids in corpora.items() if self.corpus.pk in ids}
        self.members = dict.fromkeys(self.were_members)
        self.guarded = {
            stored[pk]
            for pk, ids in corpora.items()
            if editable is not None and {*ids} - {*editable}
        }
        elsewhere = Removal.objects.filter(paper__in=stored).exclude(corpus=self.corpus)
        self.ours_alone = {stored[pk] for pk, ids in corpora.items() if ids == [self.corpus.pk]}
        self.ours_alone -= {stored[pk] for pk in elsewhere.values_list("paper_id", flat=True)}
        self.removals = self.corpus.removals.filter(paper__in=stored)
        self.removed = {stored[pk] for pk in self.removals.values_list("paper_id", flat=True)}
        for heard in batch:
            self.delete(heard) if heard.statement.is_deletion else self.add(heard)
        self.save()

    def hear(
        self, draft: Draft, heard: Heard, joined_by: str = "", import_id: int | None = None
    ) -> None:
        if draft not in self.guarded and heard.statement not in draft.statements:
            draft.statements.append(heard.statement)
            draft.rederive(heard.features)
            import_id = self.terms.import_id if import_id is None else import_id
            self.records.append((draft, heard, joined_by, import_id))
            self.known.file(draft, heard.digest)

    def delete(self, heard: Heard) -> None:
        pmid = heard.statement.citation.pmid
        standing = [draft for draft in self.known.under(pmid) if draft.now]
        for draft in standing:
            self.hear(draft, heard)
            if draft in self.guarded and draft in self.members:
                self.remarks.append((f"PMID {pmid}", "only an admin's file can delete this paper"))
            if draft.now is None and draft in self.members and self.terms.is_live:
                self.remarks.append((f"PMID {pmid}", "PubMed no longer has it, so it is deleted"))
        self.counts["deleted"] += any(draft.now is None for draft in standing)

    def find(self, heard: Heard) -> tuple[Draft | None, str, list[Match]]:
        """Its paper, what tells so, and the other papers that it resembles."""
        others: list[Match] = []
        for owner in (self.corpus.pk, None):
            draft = self.known.exactly(heard.features, heard.digest, owner)
            if draft and heard.statement in draft.statements:
                return draft, "", []
            alike = [
                each for each in self.known.alike(heard.features, owner) if each.draft != draft
            ]
            same = [each for each in alike if each.verdict == Verdict.SAME]
            if len({each.draft.row.pmid for each in same} - {None}) > 1:
                same, alike = [], [each._replace(verdict=Verdict.DOUBTFUL) for each in alike]
            others += alike
            if draft:
                return draft, "", others
            if same:
                return same[0].draft, same[0].by, [each for each in others if each != same[0]]
        return None, "", others

    def at_odds_with(self, heard: Heard) -> list[Draft]:
        """The papers of this PMID that a file has got wrong, or that this record has."""
        return [
            draft
            for draft in self.known.under(heard.statement.citation.pmid)
            if draft.now
            and heard.statement not in draft.statements
            and not (
                heard.statement.source == PUBMED
                and any(s.source == PUBMED for s in draft.statements)
            )
            and contradicts(heard.features, Features(draft.now))
        ]

    def without_mistyped_pmid(self, heard: Heard) -> Heard:
        source, citation, *_ = heard.statement
        in_reach = (None, self.corpus.pk)
        if any(draft.row.owner_id in in_reach for draft in self.known.under(heard.digest)):
            return heard
        if source == PUBMED or not any(
            d.row.owner_id in in_reach for d in self.at_odds_with(heard)
        ):
            return heard
        why = f"this is another paper's PMID, so “{citation.title[:60]}” is kept without it"
        self.remarks.append((f"PMID {citation.pmid}", why))
        return Heard(Statement(source, replace(citation, pmid=None, source_id=citation.own_id)))

    def frees_mistyped_pmid(self, heard: Heard) -> bool:
        """PubMed's record takes its PMID from a paper that had it only from a file."""
        pmid = heard.statement.citation.pmid
        mistaken = self.at_odds_with(heard) if heard.statement.source == PUBMED else []
        for draft in (each for each in mistaken if each not in self.guarded):
            self.hear(draft, Heard(Statement(f"{CORRECTION}pmid", Citation())), import_id=0)
            self.known.under(pmid).remove(draft)
            if draft.now and draft in self.members:
                why = f"PubMed has another paper under it, so “{draft.now.title[:60]}” has lost it"
                self.remarks.append((f"PMID {pmid}", why))
        return any(each in self.members for each in mistaken)

    def revive(self, draft: Draft) -> None:
        """What PubMed sends today is not deleted, whatever it said before."""
        draft.statements = [each for each in draft.statements if not each.is_deletion]
        draft.rederive()
        Record.objects.filter(paper=draft.row.pk, is_deletion=True).delete()

    def add(self, heard: Heard) -> None:
        if self.frees_mistyped_pmid(heard) and self.terms.is_check:
            return  # The corpus never had the paper of this PMID.
        heard = self.without_mistyped_pmid(heard)
        statement, pmid = heard.statement, heard.statement.citation.pmid
        draft, joined_by, others = self.find(heard)
        earlier, was_member = draft and draft.now, draft in self.members
        is_private = self.corpus.is_closed and statement.source != PUBMED
        if draft in self.guarded or (is_private and not (draft and draft.row.owner_id)):
            draft, is_told = self.private_paper(statement, draft)
        else:
            draft, is_told = draft or self.release(heard) or Draft(Paper()), False
        record_id, first_import = self.known.records.get((heard.digest, draft.row.pk), (0, 0))
        if record_id and first_import != self.terms.import_id:
            if not self.terms.is_check:
                self.repeats.add(record_id)
        elif not is_told:
            self.hear(draft, heard, joined_by if draft.statements else "")
        if statement.source == PUBMED:
            # Private copies must learn of revisions and retractions too.
            for copy in self.known.under(pmid):
                self.hear(copy, heard)
                if self.terms.is_live and copy.now is None:
                    self.revive(copy)
        self.pairs += [(draft, match) for match in others[:MOST_DOUBTS_A_RECORD]]

        if self.terms.is_routine and draft in self.removed:
            self.counts["duplicates"] += 1
            return
        self.members[draft] = None
        if draft.now is None:
            self.remarks.append((f"PMID {pmid}", "PubMed has deleted this paper; it is not shown"))
        if draft.now and not (was_member and earlier):
            self.counts["added"] += 1
        else:
            # Another source's record of a paper is a duplicate, even where it fills a gap.
            self.counts["duplicates" if draft.now == earlier or joined_by else "updated"] += 1

    def private_paper(self, statement: Statement, shared: Draft | None) -> tuple[Draft, bool]:
        """For a record that must not change the library's paper, which others may see.

        Returns the library's paper and True if that says it all already; else a copy to change.
        """
        if shared and shared.now:
            has_no_own_id = statement.citation.source_id in (None, shared.now.source_id)
            adds_nothing = derive([*shared.statements, statement]) == shared.now
            if statement in shared.statements or (adds_nothing and has_no_own_id):
                return shared, True
            if shared in self.ours_alone:  # Nobody else has it, so it keeps its id.
                shared.row.owner = self.corpus
                self.reowned.append(shared)
                return shared, False
        copy = Draft(Paper(owner=self.corpus))
        if shared:
            was_member = shared in self.members
            # The copied records go when the import that brought the paper is undone.
            brought_by = (
                self.corpus.memberships.filter(paper=shared.row.pk or 0)
                .values_list("import_id", flat=True)
                .first()
            )
            self.members.pop(shared, None)
            for known in shared.statements:
                if was_member or known.source.startswith((PUBMED, CORRECTION)):
                    self.hear(copy, Heard(known), import_id=brought_by)
        return copy, False

    def release(self, heard: Heard) -> Draft | None:
        """A private paper whose one record is now imported openly becomes the library's."""
        for draft in self.known.under(heard.digest):
            if draft.statements == [heard.statement]:
                draft.row.owner = None
                self.reowned.append(draft)
                return draft
        return None

    def save(self) -> None:
        import_id, corpus_id = self.terms.import_id, self.corpus.pk
        changed = [draft for draft in self.known.stored.values() if draft.is_changed]
        new = dict.fromkeys(draft for draft, *_ in self.records if not draft.row.pk)
        save_changes([each for each in dict.fromkeys(changed + self.reowned) if each.row.pk])
        Paper.objects.bulk_create([draft.row for draft in new])
        insert(Record, RECORD_COLUMNS.split(), map(self.record_row, self.records))
        repeats = [(record_id, import_id, corpus_id) for record_id in sorted(self.repeats)]
        insert(Repeat, ["record_id", "import_id", "corpus_id"], repeats)

        joined = [draft.row.pk for draft in self.members if draft not in self.were_members]
        left = [draft.row.pk for draft in self.were_members if draft not in self.members]
        rows = [(corpus_id, paper_id, import_id) for paper_id in joined]
        insert(Membership, ["corpus_id", "paper_id", "import_id"], rows)
        self.corpus.memberships.filter(paper__in=left).delete()
        if self.removed:
            self.removals.filter(paper__in=joined).delete()
        if touched := {*joined, *left, *(draft.row.pk for draft in changed)}:
            changes.log(touched)
        self.settle_pairs()

    def record_row(self, record: tuple[Draft, Heard, str, int]) -> tuple:
        draft, heard, joined_by, import_id = record
        source, citation, is_deletion, _ = heard.statement
        corpus_id = 0 if self.terms.is_check else self.corpus.pk
        said = (source, citation.source_id or "", heard.digest, is_deletion, heard.content.decode())
        return draft.row.pk, import_id, corpus_id, *said, joined_by

    def settle_pairs(self) -> None:
        """A record that is surely two papers' makes them one. Other likenesses go to a curator."""
        doubts = []
        for draft, (other, verdict, by) in self.pairs:
            pair, are_members = {draft, other}, draft in self.members and other in self.members
            has_one_owner = draft.row.owner_id == other.row.owner_id
            if draft is other or not (has_one_owner or are_members):
                continue
            first, second = sorted((draft.row.pk, other.row.pk))
            if verdict != Verdict.SAME or not has_one_owner or pair & self.guarded:
                doubts.append(Doubt(first_id=first, second_id=second))
            elif merging.merge_on_import(first, second, by, self.terms.import_id):
                is_counted = are_members and self.counts["added"] and pair - self.were_members
                self.counts.update({"added": -1, "duplicates": 1} if is_counted else {})
        Doubt.objects.bulk_create(doubts, ignore_conflicts=True)
