"""The root of /api/v1/."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, NinjaAPI, Schema
from ninja.errors import AuthenticationError
from ninja.openapi.docs import Swagger
from ninja.parser import Parser
from ninja.security import HttpBearer

from corpus.access import is_admin, visible_to
from corpus.api import router as papers
from corpus.errors import NotFound, Refusal
from ingest.api import router as imports
from litrec.annotating.api import router as annotating
from litrec.curation.api import router as curation
from litrec.feeds.api import router as feeds
from litrec.models import Token, hashed
from litrec.screening.api import router as reviews
from litrec.status import status
from search import index
from search.api import router as search
from search.compounds.api import router as compounds
from search.concepts.api import router as concepts


class Reader(HttpBearer):
    """A token's owner; else, for reading only, whoever the browser's session or the public is."""

    def __call__(self, request: HttpRequest) -> Any:
        if "Authorization" in request.headers:
            return super().__call__(request)
        # A cookie never authorises a change, so no other site can make one in a user's name.
        may_read = request.user.is_authenticated or visible_to(request.user).corpora
        return request.user if request.method in ("GET", "HEAD") and may_read else None

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        tokens = Token.objects.filter(digest=hashed(token.strip()), user__is_active=True)
        if found := tokens.select_related("user").first():
            request.user = found.user
            return found.user
        return None


class MendingParser(Parser):
    """Half of a surrogate pair, which no database can store, becomes a question mark."""

    def parse_body(self, request: HttpRequest) -> Any:
        text = json.dumps(super().parse_body(request), ensure_ascii=False)
        return json.loads(text.encode(errors="replace"))


api = NinjaAPI(
    title="litrec",
    version="1",
    description="Make a token on your account page and send it as `Authorization: Bearer TOKEN`. "
    "Public corpora need none.",
    auth=Reader(),
    parser=MendingParser(),
    # The default sends the schema's address to a validator on the internet.
    docs=Swagger(settings={"validatorUrl": None}),
)
for router in (search, feeds, reviews, papers, concepts, compounds, annotating, imports, curation):
    api.add_router("", router)


@api.exception_handler(Refusal)
def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    code = 404 if isinstance(refusal, NotFound) else 400
    return api.create_response(request, {"detail": str(refusal), **refusal.details()}, status=code)


@api.exception_handler(AuthenticationError)
def unknown(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = "Send a valid token from your account page as “Authorization: Bearer TOKEN”."
    response = api.create_response(request, {"detail": detail}, status=401)
    response["WWW-Authenticate"] = "Bearer"
    return response


class StatusOut(Schema):
    papers: int
    stored: int
    annotated: int
    pooled: int
    encoded: int
    seconds_left: dict[str, int | None]
    corpora: list[dict[str, Any]]
    notes: list[str]
    problems: list[str]
    models: dict[str, str | None] = Field({}, description="For admins.")
    imports: list[dict[str, Any]] = Field([], description="For admins: those not yet finished.")
    index: dict[str, int] = Field({}, description="For admins, as are the rest.")
    devices: dict[str, str] = {}
    processes: list[dict[str, Any]] = []
    queues: list[dict[str, Any]] = []
    broker: str = ""
    database: dict[str, Any] = {}
    disk: dict[str, int] = {}
    mail: dict[str, Any] = {}
    warnings: list[str] = []


@api.get("/status", response=StatusOut, exclude_unset=True, tags=["status"])
def library_status(request: HttpRequest) -> Any:
    """The corpora that you may see, and how far their papers have come."""
    return status(visible_to(request.user), index.published_now(), is_admin(request.user))
