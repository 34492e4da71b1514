"""Papers read for a stage, and saving its results without overtaking a newer text."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from biotext.encoders import Article, Vectors
from corpus import changes, papers, vectors
from corpus.models import Paper


def article_of(paper: papers.FullPaper) -> Article:
    return Article(paper.citation.title, paper.citation.abstract, paper.key_terms)


class Batch:
    def __init__(self, paper_ids: Sequence[int]) -> None:
        # Read before the text, so that a revision in between can only make the work look stale.
        self.by_revision = defaultdict(list)
        rows = Paper.objects.filter(pk__in=paper_ids).values_list("pk", "text_revision")
        for paper_id, revision in rows:
            self.by_revision[revision].append(paper_id)
        loaded = papers.load_unchecked(paper_ids)
        self.ids = [paper.id for paper in loaded]
        self.articles = [article_of(paper) for paper in loaded]

    def unchanged(self) -> QuerySet[Paper]:
        """The papers whose text is still the one that was read."""
        same = Q(pk__in=[])
        for revision, paper_ids in self.by_revision.items():
            same |= Q(pk__in=paper_ids, text_revision=revision)
        return Paper.objects.filter(same, is_deleted=False)

    def save_vectors(self, made: Vectors, space: int, **stage_column: int) -> None:
        """Papers that already have the encoder's own vector keep it."""
        rows = {paper_id: row for row, paper_id in enumerate(self.ids)}
        with changes.writing():
            wanted = self.unchanged().exclude(encoded_with=space)
            done = list(wanted.values_list("pk", flat=True))
            vectors.save(done, made[[rows[paper_id] for paper_id in done]], space)
            # A paper has one vector, so the other tier's column no longer holds.
            wanted.update(**{"pooled_with": 0, "encoded_with": 0, **stage_column})
            changes.log(done, only_vectors=True)
