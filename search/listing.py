"""Papers as the rows of `search/rows.html`, where no query marks their words."""

from typing import Any

from corpus import concepts
from corpus.papers import FullPaper
from search import index
from search.highlight import Highlighted, Marks
from search.markup import legend


def listing(listed: list[FullPaper]) -> dict[str, Any]:
    names, current = concepts.names_in(listed), index.current()
    texts = [Highlighted(paper, Marks(), names) for paper in listed]
    rows = [{"paper": t.paper, "text": t, "passage": t.passage(current)} for t in texts]
    return {"rows": rows, "legend": legend(texts)}
