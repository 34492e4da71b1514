from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from corpus import history, papers, queues
from corpus.access import is_curator, visible_to
from corpus.api import as_response, curator_of
from corpus.curator import Curator
from corpus.models import Corpus
from corpus.schemas import PaperOut
from ingest import tasks
from litrec.curation import selection
from litrec.curation.forms import audience_named, corrections_from
from litrec.curation.overview import overview, summary
from search import index

router = Router(tags=["curation"])
Report = dict[str, Any]


class CorpusIn(Schema):
    name: str | None = None
    description: str | None = Field(None, max_length=5000, pattern=r"^[^\x00]*$")
    visibility: Literal["signed_in", "group", "public"] | None = None
    group: str | None = Field(None, description="A group's name.")
    is_archived: bool | None = Field(None, alias="archived")

    def fields(self) -> dict[str, Any]:
        given = self.dict(exclude_none=True, exclude={"visibility", "group"})
        return given | audience_named(self.visibility, self.group)


class Papers(Schema):
    """Give either `ids` or `q`."""

    ids: list[str] = Field(
        [], max_length=10_000, description="PMIDs, DOIs, source ids or litrec:ID."
    )
    q: str | None = Field(None, description="The results of this search.")
    limit: int | None = Field(None, ge=1, description="Only the first so many results.")


class CorrectionIn(Schema):
    values: dict[str, str | int | bool | list[str] | None] = Field({}, examples=[{"year": 2020}])
    revert: list[str] = Field([], description="Fields that go back to what the sources say.")


class Pair(Schema):
    first: int
    second: int


class Paging(Schema):
    corpus: list[str] = []
    offset: int = Field(0, ge=0, le=10**9)


def reader(request: HttpRequest) -> Curator | None:
    return Curator(request.user) if is_curator(request.user) else None


@router.get("/corpora", response=list[Report])
def corpora(request: HttpRequest) -> Any:
    return [summary(each) for each in visible_to(request.user, is_curator(request.user)).corpora]


@router.post("/corpora", response={201: Report})
def create_corpus(request: HttpRequest, asked: CorpusIn) -> Any:
    return Status(201, summary(curator_of(request).save(Corpus(), **asked.fields())))


@router.get("/corpora/{int:id}", response=Report)
def corpus_overview(request: HttpRequest, id: int) -> Any:
    """Papers per year, the top journals and concepts and, for curators, what it follows."""
    corpus = visible_to(request.user, is_curator(request.user)).by_id(id)
    return overview(corpus, index.current(), reader(request))


@router.patch("/corpora/{int:id}", response=Report)
def change_corpus(request: HttpRequest, id: int, asked: CorpusIn) -> Any:
    """Rename, share or archive it."""
    curator = curator_of(request)
    return summary(curator.save(curator.corpus(id), **asked.fields()))


@router.delete("/corpora/{int:id}", response={204: None})
def delete_corpus(request: HttpRequest, id: int) -> Any:
    curator = curator_of(request)
    curator.delete(curator.corpus(id))
    queues.wake(tasks.store)
    return Status(204, None)


@router.post("/corpora/{int:id}/{action}", response=dict[str, int])
def change_members(
    request: HttpRequest, id: int, action: Literal["add", "remove"], asked: Papers
) -> Any:
    """Add papers that the library has, or remove papers."""
    curator = curator_of(request)
    corpus = curator.corpus(id)
    return selection.change(
        curator, corpus, action, index.current(), asked.ids, asked.q, asked.limit
    )


@router.get("/papers/{int:id}/records", response=list[Report])
def records(request: HttpRequest, id: int) -> Any:
    """What each source said about a paper."""
    return as_response(papers.records_of(papers.get(curator_of(request).scope, id).id))


@router.post("/papers/{int:id}/records/{int:record}/separate", response=PaperOut)
def separate(request: HttpRequest, id: int, record: int) -> Any:
    """Undo a merge: the record becomes a paper of its own, which is returned."""
    curator = curator_of(request)
    return as_response(papers.get(curator.scope, curator.separate(id, record)).as_json())


@router.post("/papers/{int:id}/corrections", response=PaperOut)
def correct(request: HttpRequest, id: int, asked: CorrectionIn) -> Any:
    curator = curator_of(request)
    corrections_from(dict.fromkeys(asked.revert))
    return as_response(curator.correct(id, corrections_from(asked.values), asked.revert).as_json())


@router.get("/duplicates", response=list[list[PaperOut]])
def duplicates(request: HttpRequest, asked: Query[Paging]) -> Any:
    """A hundred pairs of papers that may be one."""
    return as_response(
        selection.doubtful_pairs(curator_of(request), asked.corpus, asked.offset, 100)
    )


@router.post("/duplicates/merge", response=PaperOut)
def merge(request: HttpRequest, pair: Pair) -> Any:
    return as_response(curator_of(request).merge(pair.first, pair.second).as_json())


@router.post("/duplicates/keep-apart", response={204: None})
def keep_apart(request: HttpRequest, pair: Pair) -> Any:
    curator_of(request).keep_apart(pair.first, pair.second)
    return Status(204, None)


@router.get("/history", response=list[Report])
def events(request: HttpRequest, asked: Query[Paging]) -> Any:
    """Who changed what: a hundred, the newest first."""
    curator = curator_of(request)
    rows = history.seen_by(curator.actor)
    if asked.corpus:
        rows = rows.filter(corpus__in=curator.scope.only(asked.corpus).corpus_ids)
    return [history.as_json(each) for each in rows[asked.offset : asked.offset + 100]]
