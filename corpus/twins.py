"""One paper under several ids: those merged into it, and corpora's private copies of it."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from corpus.access import Scope
from corpus.batches import batched
from corpus.models import Paper

COLUMNS = ("pk", "merged_into", "pmid", "title_key", "owner")


def twins_of(paper_ids: Collection[int]) -> dict[int, set[int]]:
    """For each paper, all its ids."""
    twins = {pk: {pk} for pk in paper_ids}
    for ids in batched(paper_ids):
        own = list(Paper.objects.filter(pk__in=ids).values_list(*COLUMNS))
        pmids, titles = ({row[place] for row in own} - {None} for place in (2, 3))
        related = Q(merged_into__in=ids) | Q(pmid__in=pmids) | Q(title_key__in=titles)
        by_pmid, by_title = defaultdict(list), defaultdict(list)
        for pk, merged_into, pmid, title, owner in Paper.objects.filter(related).values_list(
            *COLUMNS
        ):
            if merged_into in twins:
                twins[merged_into].add(pk)
            by_pmid[pmid].append(pk)
            by_title[title].append((pk, pmid, owner))
        for pk, _, pmid, title, owner in own:
            twins[pk].update(by_pmid[pmid] if pmid else ())
            twins[pk].update(
                other
                for other, its_pmid, its_owner in (by_title[title] if title else ())
                if its_owner != owner and not (pmid and its_pmid)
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
        twins = twins_of(set(successors.values()))
        visible = visible_among(scope, set().union(*twins.values()))
        for pk, successor in successors.items():
            if options := twins[successor] & visible:
                found[pk] = successor if successor in options else min(options)
    return {pk: found[pk] for pk in paper_ids if pk in found}
