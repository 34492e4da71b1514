"""The pages of compound search."""

from itertools import islice
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from biotext.annotation import Role
from biotext.chemistry import molecules
from biotext.chemistry.drawing import drawing_of
from corpus.access import Scope
from corpus.errors import NotFound, Refusal
from corpus.guards import for_readers
from corpus.views import download, export_response
from search import index
from search.compounds import table
from search.compounds.conditions import TITLES, conditions_in
from search.compounds.hits import KINDS
from search.compounds.language import MATCHINGS, Matching
from search.compounds.meanings import Meaning, NotUnderstood, site_groups
from search.compounds.profile import Profile
from search.compounds.results import Asked, CompoundResults
from search.forms import PAGE_SIZE, filter_fields, narrowing, page_numbers, read_form

NARROWING = ("condition", "filter", "year_from", "year_to", "corpus")
FACET_VALUES = 10
TABLE_ROWS = 100
MATCHING_LABELS = {
    "group": "Exactly, then by group",
    "exact": "Exactly",
    "substructure": "By substructure",
    "similar": "By similarity",
}
EXAMPLES = {
    "aryl bromide + boronic acid": "Groups, and any of their members by any name.",
    "4-bromoanisole + PhB(OH)2": "Names, formulas, abbreviations and CAS numbers.",
    "Suzuki coupling + solvent: water": "A name reaction, and a part with a role.",
    "tyrosine >> L-DOPA": "What is made from what. One side may be empty.",
    "CC(=O)Oc1ccccc1C(=O)O": "A SMILES or an InChI.",
    "substructure: c1ccc2[nH]ccc2c1": "All that contain a structure. A SMARTS needs no prefix.",
    "similar: curcumin": "The nearest structures first.",
}


def results_for(given: QueryDict, scope: Scope) -> CompoundResults:
    matching: Matching = next((each for each in MATCHINGS if each == given.get("match")), "group")
    conditions = conditions_in(given.getlist("condition"))
    asked = Asked(given.get("q", ""), read_form(given, scope)[0], matching, conditions)
    return CompoundResults(index.current(), asked)


def query_of(meaning: Meaning) -> str:
    notation = meaning.term.notation
    return f"{notation}:{meaning.term.text}" if notation else meaning.term.text


def understood(results: CompoundResults) -> list[dict[str, Any]]:
    shown = results.understood()
    for meaning, part in zip(results.meanings, shown, strict=True):
        typed = meaning.term.text
        part |= {"query": query_of(meaning), "smarts": typed * (meaning.kind == "substructure")}
        if meaning.kind == "group":
            part |= {"smarts": meaning.groups[0].example, "narrower": meaning.groups[0].children}
            part["is_compound_too"] = bool(meaning.molecule)
            part["exactly"] = results.asked.text.replace(typed, f"exact: {typed}", 1)
        if meaning.reaction and meaning.term.matching != "exact":
            part["reactants"] = " + ".join(map(" or ".join, meaning.reaction.reactants))
    return shown


def facets_of(results: CompoundResults) -> list[tuple[str, list[tuple[str, str, int, bool]]]]:
    facets = []
    for role, title in TITLES.items():
        chosen = [value for facet, value in results.asked.conditions if facet == role]
        counts = {each.name: each.papers for each in results.conditions.values(role, FACET_VALUES)}
        counts |= {value: 0 for value in chosen if value not in counts}
        if counts:
            facets.append((title, [(f"{role}:{v}", v, n, v in chosen) for v, n in counts.items()]))
    return facets


def refused(refusal: Refusal) -> dict[str, Any]:
    suggestions = refusal.suggestions if isinstance(refusal, NotUnderstood) else []
    return {"refusal": refusal, "suggestions": suggestions}


@for_readers
def search(request: HttpRequest, scope: Scope) -> HttpResponse:
    given = request.GET
    context = filter_fields(given, scope) | {"matchings": MATCHING_LABELS, "marks": KINDS}
    context["narrowing"] = narrowing(given).replace("?", "&", 1)
    try:
        if not given.get("q", "").strip():
            tops = [each for each in site_groups() if not each.definition.under]
            context |= {"examples": EXAMPLES, "groups": sorted(tops, key=lambda g: g.name.lower())}
            return render(request, "compounds/start.html", context)
        results, page = results_for(given, scope), read_form(given, scope)[1]["page"] or 1
    except Refusal as refusal:
        return render(request, "compounds/results.html", context | refused(refusal), status=400)
    context |= {"results": results, "understood": understood(results), "facets": facets_of(results)}
    context["suggestions"] = results.suggestions
    context["words"] = " ".join(each.name for each in results.meanings)
    context["is_filtered"] = any(map(given.get, NARROWING))
    if given.get("view") == "conditions":
        context["table"] = [
            (hit.paper, [scheme.texts(role) for role in Role], scheme.sentence)
            for hit, scheme in islice(table.rows_of(results, TABLE_ROWS), TABLE_ROWS)
        ]
    else:
        context["hits"] = results.hits(PAGE_SIZE, (page - 1) * PAGE_SIZE)
    return render(request, "compounds/results.html", context | page_numbers(page, results.total))


def conditions_file(results: CompoundResults) -> HttpResponseBase:
    return download(table.as_csv(results), "conditions.csv", "text/csv", results.notes)


@for_readers
def export(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    results = results_for(request.GET, scope)
    if (chosen := request.GET.get("format", "conditions")) == "conditions":
        return conditions_file(results)
    return export_response(scope, chosen, results.ids.tolist())


@for_readers
def compound(request: HttpRequest, scope: Scope) -> HttpResponse:
    filters, given = read_form(request.GET, scope)
    text, page = request.GET.get("q", ""), given["page"] or 1
    try:
        profile = Profile(index.current(), text, filters)
    except Refusal:
        # The search explains what is wrong, or finds what is no single compound.
        return redirect(f"{reverse('compounds')}?{urlencode({'q': text})}")
    context = {
        "compound": profile.description,
        "results": profile.results,
        "query": query_of(profile.meaning),
        "hits": profile.results.hits(PAGE_SIZE, (page - 1) * PAGE_SIZE),
        "marks": KINDS,
        "narrowing": narrowing(request.GET).replace("?", "&", 1),
        **page_numbers(page, profile.results.total),
    }
    if page == 1:
        context |= profile.related() | {"reactions": profile.reactions()}
    return render(request, "compounds/compound.html", context)


@for_readers
def drawing(request: HttpRequest, scope: Scope) -> HttpResponse:
    smiles, smarts = request.GET.get("smiles", ""), request.GET.get("smarts", "")
    molecule = molecules.from_smiles(smiles) if smiles else molecules.from_smarts(smarts)
    if not molecule:
        raise NotFound("There is no such structure.")
    response = HttpResponse(drawing_of(molecule, is_pattern=not smiles), "image/svg+xml")
    response["Content-Security-Policy"] = (
        "default-src 'self'; script-src 'none'; style-src 'unsafe-inline'"
    )
    response["Cache-Control"] = "private, max-age=604800"
    return response
