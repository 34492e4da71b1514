"""A paper while its records change, and keeping its row true to them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from corpus import changes
from corpus.citation import Citation
from corpus.derive import Statement, derive
from corpus.likeness import Features
from corpus.models import Paper, PaperAnnotation, PaperVector
from corpus.papers import statements_of


@dataclass(eq=False)
class Draft:
    row: Paper
    statements: list[Statement] = field(default_factory=list)
    before: Citation | None = None
    now: Citation | None = None

    @property
    def is_changed(self) -> bool:
        return self.now != self.before

    @property
    def like_keys(self) -> list[int]:
        keys = (self.row.title_key, self.row.place_key, self.row.opening_key)
        return [key for key in keys if key is not None]

    def rederive(self, features: Features | None = None) -> None:
        """A tombstone keeps its PMID, so that the paper comes back under the same id."""
        self.now = now = derive(self.statements)
        row = self.row
        row.is_deleted = now is None
        row.title_key = row.place_key = row.opening_key = None
        if now:
            row.pmid = int(now.pmid) if now.pmid else None
            row.doi, row.year = (now.doi or "").lower(), now.year or 0
            features = features if features and features.citation is now else Features(now)
            row.title_key, row.place_key, row.opening_key = features.keys


def drafts_of(rows: Collection[Paper]) -> dict[int, Draft]:
    histories, drafts = statements_of([row.pk for row in rows]), {}
    for row in rows:
        current = derive(history := histories.get(row.pk, []))
        drafts[row.pk] = Draft(row, history, current, current)
    return drafts


def save_changes(drafts: Sequence[Draft]) -> None:
    reworded = []
    # A PMID is given up before another paper takes it.
    for draft in sorted(drafts, key=lambda draft: draft.row.pmid is not None):
        row, before, now = draft.row, draft.before, draft.now
        if not (before and now and (before.title, before.abstract) == (now.title, now.abstract)):
            row.text_revision += 1
            row.annotated_with = row.pooled_with = row.encoded_with = 0
            reworded.append(row.pk)
        row.save()
    PaperAnnotation.objects.filter(paper__in=reworded).delete()
    PaperVector.objects.filter(paper__in=reworded).delete()


@contextmanager
def reworking(paper_ids: Collection[int]) -> Iterator[dict[int, Draft]]:
    """Change these papers' records or memberships in here; their rows and the indexes follow."""
    with changes.writing():
        drafts = drafts_of(Paper.objects.filter(pk__in=paper_ids))
        yield drafts
        histories = statements_of(drafts)
        for paper_id, draft in drafts.items():
            draft.statements = histories.get(paper_id, [])
            draft.rederive()
        save_changes(list(drafts.values()))
        changes.log(drafts)
