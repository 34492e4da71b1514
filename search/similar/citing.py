"""Citations between the papers of the library."""

from collections.abc import Iterable

from pyroaring import BitMap

from corpus import papers
from corpus.access import Scope
from corpus.papers import FullPaper
from search.filters import Filters
from search.index import Snapshot, words
from search.index.documents import cited_pmids
from search.index.labels import label

CITES, CITED_BY = "cites", "cited-by"


def with_pmids(index: Snapshot, pmids: Iterable[int]) -> BitMap:
    labels = [label("pmid", str(each)) for each in pmids]
    return index.words.papers(words.one_of("label", labels)) if labels else BitMap()


def citing(index: Snapshot, pmids: Iterable[int]) -> BitMap:
    known = [each for each in pmids if each]
    return index.words.papers(words.citing(known)) if known else BitMap()


def linked(
    index: Snapshot, scope: Scope, paper: FullPaper, way: str, limit: int, offset: int = 0
) -> tuple[int, list[FullPaper]]:
    """How many papers it cites, or is cited by; and some of them, the newest first."""
    if way == CITES:
        found = with_pmids(index, cited_pmids(paper.citation))
    else:
        found = citing(index, [int(paper.citation.pmid or 0)])
    found &= index.words.passing(Filters(scope))
    ids = index.table.newest(found, min(offset + limit, len(found))) if found else []
    return len(found), papers.load(scope, ids[offset:])
