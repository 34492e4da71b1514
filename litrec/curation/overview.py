"""What a corpus holds, in numbers."""

from typing import Any, NamedTuple

from django.db.models import Count

from corpus.access import Scope
from corpus.curator import Curator
from corpus.models import Concept, Corpus
from corpus.progress import paper_count, progress
from search.filters import Filters
from search.index import Snapshot

TOP = 12
MOST_YEARS_DRAWN = 80


def summary(corpus: Corpus) -> dict[str, Any]:
    return {
        "id": corpus.pk,
        "name": corpus.name,
        "description": corpus.description,
        "visibility": corpus.visibility,
        "group": corpus.group and corpus.group.name,
        "archived": corpus.is_archived,
        "papers": paper_count(Scope((corpus,))),
    }


def overview(corpus: Corpus, index: Snapshot, curator: Curator | None) -> dict[str, Any]:
    scope = Scope((corpus,))
    years = dict(scope.papers.values_list("year").annotate(Count("pk")).order_by("year"))
    counts = index.words.commonest("concept", Filters(scope), TOP)
    concepts = Concept.objects.in_bulk([key for key, _ in counts])
    journals = index.words.commonest("journal", Filters(scope), TOP)
    report = summary(corpus) | {
        "years": [{"year": year or None, "papers": count} for year, count in years.items()],
        "journals": [{"name": name, "papers": count} for name, count in journals],
        "concepts": [
            {"id": key, "name": concepts[key].name, "type": concepts[key].type, "papers": count}
            for key, count in counts
            if key in concepts
        ],
        "notes": progress(scope).notes,
    }
    if curator:
        report["follows"] = [follow.as_json() for follow in corpus.follows.order_by("pk")]
        report["possible_duplicates"] = curator.doubts(scope).count()
        report["removed"] = corpus.removals.count()
    return report


class Bar(NamedTuple):
    """In percent of the chart."""

    year: int
    papers: int
    left: float
    width: float
    top: float
    height: float
    is_labelled: bool


def bars_of(years: list[dict[str, Any]]) -> list[Bar]:
    counts = {each["year"]: each["papers"] for each in years if each["year"]}
    if not counts:
        return []
    last = max(counts)
    first = max(min(*counts, last - 9), last - MOST_YEARS_DRAWN + 1)
    step, tallest = 100 / (last - first + 1), max(counts.values())
    label_every = 5 if last - first < 30 else 10
    bars = []
    for year in range(first, last + 1):
        height = round(max(1, 88 * counts[year] / tallest), 2) if year in counts else 0
        place = (
            round((year - first) * step, 2),
            round(0.85 * step, 2),
            round(88 - height, 2),
            height,
        )
        is_labelled = year % label_every == 0 and (last - year) * step > 2
        bars.append(Bar(year, counts.get(year, 0), *place, is_labelled))
    return bars
