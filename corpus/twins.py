"""One paper under several ids: those merged into it, and corpora's private copies of it."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q, QuerySet

from corpus.access import Scope
from corpus.batches import batched
from corpus.models import Paper


class Known(NamedTuple):
    pk: int
    merged_into: int | None
    pmid: int | None
    title_key: int | None
    owner: int | None
    is_deleted: bool

    def is_namesake_of(self, other: Known) -> bool:
        """Two with one title that stand side by side were found to differ when they were stored."""
        were_compared = self.owner == other.owner and not (self.is_deleted or other.is_deleted)
        return not (were_compared or (self.pmid and other.pmid))


def known(rows: QuerySet[Paper]) -> list[Known]:
    return list(map(Known._make, rows.values_list(*Known._fields)))


def twins_of(paper_ids: Collection[int], is_wary: bool = False) -> dict[int, set[int]]:
    """For each paper, all its ids. `is_wary`: a title alone ties no private paper to another's."""
    twins = {pk: {pk} for pk in paper_ids}
    for ids in batched(paper_ids):
        own = known(Paper.objects.filter(pk__in=ids))
        pmids, titles = {p.pmid for p in own} - {None}, {p.title_key for p in own} - {None}
        related = Q(merged_into__in=ids) | Q(pmid__in=pmids) | Q(title_key__in=titles)
        by_pmid, by_title = defaultdict(list), defaultdict(list)
        for other in known(Paper.objects.filter(related)):
            if other.merged_into in twins:
                twins[other.merged_into].add(other.pk)
            by_pmid[other.pmid].append(other.pk)
            by_title[other.title_key].append(other)
        for paper in own:
            twins[paper.pk].update(by_pmid[paper.pmid] if paper.pmid else ())
            twins[paper.pk].update(
                other.pk
                for other in (by_title[paper.title_key] if paper.title_key else ())
                if paper.is_namesake_of(other)
                and not (is_wary and paper.owner not in (None, other.owner))
            )
    return twins


def visible_among(scope: Scope, paper_ids: Collection[int]) -> set[int]:
    found = (scope.papers.filter(pk__in=some) for some in batched(paper_ids))
    return {pk for rows in found for pk in rows.values_list("pk", flat=True)}


def as_seen_in(scope: Scope, paper_ids: Collection[int]) -> dict[int, int]:
    """For ids that were stored earlier: the paper that each stands for now, if it may be seen."""
    found = {pk: pk for pk in visible_among(scope, paper_ids)}
    for ids in batched(set(paper_ids) - found.keys()):
        rows = Paper.objects.filter(pk__in=ids).values_list("pk", "merged_into")
        successors = {pk: merged_into or pk for pk, merged_into in rows}
        twins = twins_of(set(successors.values()), is_wary=True)
        visible = visible_among(scope, set().union(*twins.values()))
        for pk, successor in successors.items():
            if options := twins[successor] & visible:
                found[pk] = successor if successor in options else min(options)
    return {pk: found[pk] for pk in paper_ids if pk in found}
