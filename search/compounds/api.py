from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema

from corpus.access import visible_to
from corpus.api import as_response
from search import index
from search.api import HitOut, Narrowing
from search.compounds.conditions import TITLES, conditions_in
from search.compounds.language import Matching
from search.compounds.meanings import site_groups
from search.compounds.profile import Profile
from search.compounds.results import Asked, CompoundResults
from search.compounds.views import conditions_file

router = Router(tags=["compounds"])


class CompoundQueryIn(Narrowing):
    q: str = Field(description="Names, SMILES, InChI, SMARTS, groups or reactions: `A + B >> C`.")
    match: Matching = Field(
        "group", description="`group`: exactly, and then by a compound's group."
    )
    condition: list[str] = Field([], description=f"FACET:VALUE. The facets: {', '.join(TITLES)}.")

    def results(self, user: Any) -> CompoundResults:
        filters, conditions = self.filters(visible_to(user)), conditions_in(self.condition)
        return CompoundResults(index.current(), Asked(self.q, filters, self.match, conditions))


class CompoundSearchIn(CompoundQueryIn):
    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)
    facets: int = Field(10, ge=0, le=100, description="How many values of each to count.")


class CompoundIn(Narrowing):
    q: str = Field(description="A name, a formula, a CAS number, a SMILES or an InChI.")


class CompoundHitOut(HitOut):
    matches: list[dict[str, Any]] = Field(description="`kind` is word, synonym or member.")
    together: str = Field(description="reaction, sentence or paper.")
    sentences: list[str]
    reaction: dict[str, Any] | None


class CompoundResultsOut(Schema):
    total: int
    results: list[CompoundHitOut]
    understood: list[dict[str, Any]]
    facets: dict[str, list[dict[str, Any]]]
    searched: dict[str, int] = Field(description="Papers, mentions, and those without a structure.")
    suggestions: list[str]
    notes: list[str]


@router.get("/compounds", response=CompoundResultsOut)
def compounds(request: HttpRequest, asked: Query[CompoundSearchIn]) -> Any:
    """Papers by compound, reactant group or reaction, as their titles and abstracts name them."""
    return as_response(asked.results(request.user).as_json(asked.limit, asked.offset, asked.facets))


@router.get("/compounds/conditions")
def conditions(request: HttpRequest, asked: Query[CompoundQueryIn]) -> HttpResponseBase:
    """As CSV, each reaction that has all the parts."""
    return conditions_file(asked.results(request.user))


@router.get("/compounds/groups", response=list[dict[str, Any]])
def reactant_groups(request: HttpRequest) -> Any:
    """The reactant groups, each with those that it is directly under."""
    fields = ("under", "names", "smarts")
    return [{"name": g.name} | {f: getattr(g.definition, f) for f in fields} for g in site_groups()]


@router.get("/compound", response=dict[str, Any])
def compound(request: HttpRequest, asked: Query[CompoundIn]) -> Any:
    """Its names, structure, groups, reactions, sources and uses, and similar compounds."""
    filters = asked.filters(visible_to(request.user))
    return as_response(Profile(index.current(), asked.q, filters).as_json())
