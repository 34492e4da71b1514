from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Field, Query, Router, Schema

from corpus import papers
from corpus.access import visible_to
from corpus.api import as_response, member
from corpus.export import FormatName
from corpus.locks import sole_writer
from corpus.progress import progress
from litrec.feeds import interests, lists, once, own_papers, reactions
from litrec.feeds.feed import Feed
from litrec.feeds.models import Interest, ReadingList
from litrec.feeds.reader import Reader
from search import index
from search.api import HitOut, Narrowing

router = Router(tags=["recommendations"])

IDS = "PMIDs, DOIs or source ids."


class RecommendIn(Narrowing):
    like: list[str] = Field([], max_length=500, description=IDS)
    dislike: list[str] = Field([], max_length=500)
    sentence: str = ""
    limit: int = Field(20, ge=1, le=once.MOST_RESULTS)


class RecommendedOut(HitOut):
    reasons: list[dict[str, Any]] = Field(
        description="Each `{text, kind, lead, about, paper, terms, concepts}`."
    )


class RecommendOut(Schema):
    results: list[RecommendedOut]
    notes: list[str]


class FeedOut(Schema):
    new: list[RecommendedOut]
    older: list[RecommendedOut]
    notes: list[str]


class InterestIn(Narrowing):
    name: str = ""
    sentence: str = ""
    like: list[str] = Field([], description="PMIDs or DOIs, added to the likes that it has.")
    concepts: list[str] = Field([], description="Names or ids.")
    authors: list[str] = []
    search: str = ""
    is_alert: bool = Field(False, description="Report every new result of the search.")
    in_digest: bool = True
    keeps_closed: bool = Field(True, description="Go on filtering by corpora now closed to you.")


class ReactionIn(Schema):
    action: reactions.Action
    interest: int | None = Field(
        None, ge=1, le=10**15, description="A like without one starts one."
    )
    list: int | None = Field(None, ge=1, le=10**15, description="Default: your last private one.")


class ListIn(Schema):
    name: str
    colleagues: list[str] = Field([], description="Usernames or addresses.")
    groups: list[str] = []


class NoteIn(Schema):
    note: str | None = Field(None, description="Without one, any that you wrote stays.")


@router.get("/recommend", response=RecommendOut)
def recommend(request: HttpRequest, asked: Query[RecommendIn]) -> Any:
    """Papers for these likes and dislikes. Nothing is saved."""
    scope = visible_to(request.user)
    filters = asked.filters(scope)
    found = once.recommend(
        index.current(), scope, asked.like, asked.dislike, asked.sentence, filters, asked.limit
    )
    return as_response(once.as_json(found, filters))


def saved(user: Any, given: InterestIn, interest: Interest | None) -> HttpResponse:
    reader = Reader.now(user)
    plain = given.dict(
        include={*"name sentence concepts authors search is_alert in_digest keeps_closed".split()}
    )
    wishes = interests.Wishes(given.filters(reader.scope), any(given.corpus), **plain)
    if interest and interest.search == given.search:
        wishes.search_options = interest.search_options
    likes = own_papers.read_likes(reader.scope, " ".join(given.like))
    interest, remarks = interests.save(reader, wishes, likes, interest)
    return as_response(interests.with_papers(reader, interest) | {"notes": remarks})


@router.get("/interests", response=list[dict[str, Any]])
def own_interests(request: HttpRequest) -> Any:
    reader = Reader.now(member(request))
    return as_response([interests.as_json(reader, each) for each in reader.user.interests.all()])


@router.post("/interests", response=dict[str, Any])
def new_interest(request: HttpRequest, given: InterestIn) -> Any:
    return saved(member(request), given, None)


@router.get("/interests/{int:id}", response=dict[str, Any])
def one_interest(request: HttpRequest, id: int) -> Any:
    user = member(request)
    return as_response(interests.with_papers(Reader.now(user), interests.owned(user, id)))


@router.put("/interests/{int:id}", response=dict[str, Any])
def change_interest(request: HttpRequest, id: int, given: InterestIn) -> Any:
    return saved(request.user, given, interests.owned(member(request), id))


@router.delete("/interests/{int:id}", response={204: None})
def delete_interest(request: HttpRequest, id: int) -> HttpResponse:
    interests.delete(interests.owned(member(request), id))
    return HttpResponse(status=204)


@router.get("/interests/{int:id}/feed", response=FeedOut)
def feed(request: HttpRequest, id: int, limit: int = Query(10, ge=1, le=100)) -> Any:
    """What is new since your last visit to its page, and the best older papers."""
    user = member(request)
    own = Feed(Reader.now(user), interests.owned(user, id))
    found = {"new": own.new(limit), "older": own.older(limit)}
    notes = own.problems + progress(own.filters.scope).notes
    return as_response(
        {k: [hit.as_json() for hit in v] for k, v in found.items()} | {"notes": notes}
    )


@router.post("/papers/{int:id}/reactions", response=dict[str, int | None])
def react(request: HttpRequest, id: int, given: ReactionIn) -> Any:
    """Answers with the interest and the list concerned."""
    reader = Reader.now(user := member(request))
    interest = interests.owned(user, given.interest) if given.interest else None
    where = lists.readable(user, given.list) if given.list else None
    done = reactions.react(reader, papers.get(reader.scope, id), given.action, interest, where)
    return {
        "interest": getattr(done.interest, "pk", None),
        "list": getattr(done.reading_list, "pk", None),
    }


def list_saved(reading_list: ReadingList, given: ListIn) -> dict[str, Any]:
    return lists.as_json(
        lists.save(reading_list, given.name, ", ".join(given.colleagues), given.groups)
    )


@router.get("/lists", response=list[dict[str, Any]])
def own_lists(request: HttpRequest) -> Any:
    """Your reading lists, and those shared with you."""
    return list(map(lists.as_json, ReadingList.seen_by(member(request)).order_by("pk")))


@router.post("/lists", response=dict[str, Any])
def new_list(request: HttpRequest, given: ListIn) -> Any:
    return list_saved(ReadingList(user=member(request)), given)


@router.get("/lists/{int:id}")
def export_list(request: HttpRequest, id: int, format: FormatName = "jsonl") -> HttpResponseBase:
    """Its papers, with their notes."""
    user = member(request)
    return lists.exported(user, visible_to(user), lists.readable(user, id), format)


@router.put("/lists/{int:id}", response=dict[str, Any])
def change_list(request: HttpRequest, id: int, given: ListIn) -> Any:
    return list_saved(lists.owned(member(request), id), given)


@router.delete("/lists/{int:id}", response={204: None})
def delete_list(request: HttpRequest, id: int) -> HttpResponse:
    lists.owned(member(request), id).delete()
    return HttpResponse(status=204)


@router.put("/lists/{int:id}/papers/{int:paper}", response={204: None})
def write_note(request: HttpRequest, id: int, paper: int, given: NoteIn) -> HttpResponse:
    """Put a paper in the list, with this as your note on it."""
    user = member(request)
    where, paper_id = lists.readable(user, id), papers.get(visible_to(user), paper).id
    with sole_writer("lists"):
        lists.add(user, where, [paper_id])
        if given.note is not None:
            lists.write_note(user, where, paper_id, given.note)
    return HttpResponse(status=204)
