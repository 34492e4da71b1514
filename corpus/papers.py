"""Reading papers: their derived text, their annotations, and finding them by an identifier."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.urls import reverse

from biotext.annotation import Annotation
from corpus import citation
from corpus.access import Scope
from corpus.batches import batched
from corpus.citation import Citation, as_doi, as_pmid
from corpus.derive import CORRECTION, Statement, derive, source_label
from corpus.errors import NotFound, Refusal
from corpus.models import Membership, Paper, PaperAnnotation, Record

decode_annotation = msgspec.json.Decoder(Annotation).decode


@dataclass(frozen=True)
class FullPaper:
    id: int
    citation: Citation
    annotation: Annotation | None
    corpus_ids: Sequence[int]
    sources: Sequence[str] = ()
    # What people wrote of it in the list that is being exported.
    note: str = ""

    @property
    def url(self) -> str:
        return reverse("paper", args=[self.id])

    @property
    def key_terms(self) -> list[str]:
        return self.annotation.key_terms if self.annotation else []

    def as_json(self) -> dict[str, Any]:
        """The public form of a paper: every field is present, empty or not."""
        fields = msgspec.to_builtins(msgspec.structs.asdict(self.citation))
        return {
            "id": self.id,
            **fields,
            "sources": list(self.sources),
            "annotated": self.annotation is not None,
            "key_terms": self.key_terms,
            **({"note": self.note} if self.note else {}),
        }


def statements_of(paper_ids: Collection[int]) -> dict[int, list[Statement]]:
    statements = defaultdict(list)
    records = Record.objects.filter(paper__in=paper_ids)
    rows = records.values_list("pk", "paper_id", "source", "content", "is_deletion")
    for _, paper_id, source, content, is_deletion in sorted(rows):
        statements[paper_id].append(Statement(source, citation.decode(content), is_deletion))
    return statements


def load_unchecked(paper_ids: Iterable[int]) -> list[FullPaper]:
    """These papers in order, less the deleted ones. For workers: people get `load`."""
    papers = []
    for ids in batched(paper_ids):
        statements = statements_of(ids)
        annotations = dict(
            PaperAnnotation.objects.filter(paper__in=ids).values_list("paper_id", "content")
        )
        corpora = corpora_of(ids)
        for paper_id in ids:
            if paper_id in statements and (derived := derive(statements[paper_id])):
                sources = list(dict.fromkeys(source_label(s.source) for s in statements[paper_id]))
                packed = annotations.get(paper_id)
                annotation = decode_annotation(packed) if packed else None
                papers.append(FullPaper(paper_id, derived, annotation, corpora[paper_id], sources))
    return papers


def corpora_of(paper_ids: Collection[int]) -> dict[int, list[int]]:
    corpora = defaultdict(list)
    memberships = Membership.objects.filter(paper__in=paper_ids)
    for paper_id, corpus_id in memberships.values_list("paper_id", "corpus_id"):
        corpora[paper_id].append(corpus_id)
    return corpora


def load(scope: Scope, paper_ids: Iterable[int]) -> list[FullPaper]:
    """Those of the papers that are in scope, whatever an index may still believe."""
    allowed = set(scope.corpus_ids)
    return [paper for paper in load_unchecked(paper_ids) if allowed.intersection(paper.corpus_ids)]


def successor_of(paper_id: int) -> int:
    """The paper that this one was merged into, or else itself."""
    return (
        Paper.objects.filter(pk=paper_id).values_list("merged_into", flat=True).first() or paper_id
    )


def get(scope: Scope, paper_id: int) -> FullPaper:
    for paper in load(
        scope, scope.papers.filter(pk=successor_of(paper_id)).values_list("pk", flat=True)
    ):
        return paper
    raise NotFound(f"There is no paper {paper_id}.")


def identified_by(scope: Scope, typed: str, by_source_id: bool = True) -> set[int]:
    return identified_among(scope.papers, typed, by_source_id)


def identified_among(rows: QuerySet[Paper], typed: str, by_source_id: bool = True) -> set[int]:
    """The papers that have this as their PMID, their DOI, or the id of one of their records."""
    papers = rows.values_list("pk", flat=True)
    found: set[int] = set()
    if pmid := as_pmid(typed):
        found.update(papers.filter(pmid=int(pmid)))
    if doi := as_doi(typed):
        found.update(papers.filter(doi=doi.lower()))
    if own := re.fullmatch(r"litrec:([0-9]{1,15})", typed):
        found.update(papers.filter(pk=successor_of(int(own[1]))))
    if by_source_id and typed.strip() and "\0" not in typed:
        found.update(papers.filter(records__source_id=typed.strip()))
    return found


def resolve(scope: Scope, typed: str) -> int:
    found = identified_by(scope, typed)
    if not found:
        raise NotFound(f"No paper has the PMID, DOI or source id “{typed}”.")
    if len(found) > 1:
        titles = "; ".join(f"“{p.citation.title[:60]}”" for p in load(scope, sorted(found)[:3]))
        raise Refusal(f"“{typed}” is ambiguous: it names {len(found)} papers ({titles}).")
    return found.pop()


def records_of(paper_id: int) -> list[dict[str, Any]]:
    """What each source said, oldest first."""
    return [
        {
            "id": record.pk,
            "source": source_label(record.source),
            "corrects": record.source.partition(CORRECTION)[2],
            "import": record.import_id or None,
            "joined_by": record.joined_by or None,
            "is_deletion": record.is_deletion,
            "said": citation.decode(record.content),
        }
        for record in Record.objects.filter(paper=paper_id).order_by("pk")
    ]
