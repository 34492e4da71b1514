"""What the vocabularies say of a concept, wherever it is shown."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from biotext import lexicon
from biotext.annotation import Annotation
from biotext.interchange import Annotated, Document
from corpus import vocabulary
from corpus.models import Concept
from corpus.papers import FullPaper

CONCEPT_ID = re.compile(r"[A-Za-z]{1,8}:[A-Za-z0-9]{1,20}")


class Source(NamedTuple):
    name: str
    credit: str
    # With a place for the whole id, and one for what follows its colon.
    address: str


SOURCES = {
    "MESH": Source(
        "MeSH",
        "MeSH is courtesy of the U.S. National Library of Medicine.",
        "https://meshb.nlm.nih.gov/record/ui?ui={number}",
    ),
    "HGNC": Source(
        "HGNC",
        "Gene names are from the HUGO Gene Nomenclature Committee.",
        "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/{id}",
    ),
    "HP": Source(
        "HPO",
        "This service uses the Human Phenotype Ontology, by the HPO Consortium.",
        "https://hpo.jax.org/browse/term/{id}",
    ),
}


def source_of(concept_id: str) -> dict[str, str] | None:
    prefix, _, number = concept_id.partition(":")
    if not (source := SOURCES.get(prefix)):
        return None
    known = vocabulary.of_library()
    return {
        "name": source.name,
        "version": known.sources.get(source.name, "") if known else "",
        "url": source.address.format(id=quote(concept_id, ":"), number=quote(number)),
        "credit": source.credit,
    }


def entry_of(concept_id: str) -> lexicon.Entry | None:
    known = vocabulary.of_library()
    return known.entry(concept_id) if known and CONCEPT_ID.fullmatch(concept_id) else None


def mentioned(concept_ids: Iterable[str]) -> dict[str, lexicon.Concept]:
    """Those of the concepts that some paper has had, even under an earlier vocabulary."""
    rows = Concept.objects.filter(pk__in=set(concept_ids)).values_list("id", "type", "name")
    return {row[0]: lexicon.Concept(*row) for row in rows}


def names_in(papers: Iterable[FullPaper]) -> dict[str, str]:
    ids = (m.concept for paper in papers if paper.annotation for m in paper.annotation.mentions)
    return {concept.id: concept.name for concept in mentioned(ids).values()}


def annotated(paper: FullPaper) -> Annotated:
    citation, names, known = paper.citation, names_in([paper]), vocabulary.of_library()
    return Annotated(
        Document.of_paper(citation.pmid or f"litrec:{paper.id}", citation.title, citation.abstract),
        paper.annotation or Annotation(),
        names,
        {concept_id: known.categories(concept_id) for concept_id in names} if known else {},
    )
