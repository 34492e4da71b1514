"""How a paper follows from its records."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from corpus.citation import Citation, encode

PUBMED = "pubmed"
# A correction's source is this and the name of its one field.
CORRECTION = "correction of "

LABELS = {
    name.lower(): name
    for name in "PubMed,Embase,Scopus,Web of Science,Cochrane,CINAHL,PsycInfo,MEDLINE".split(",")
} | {name.lower(): f"{name} file" for name in "RIS BibTeX EndNote CSV xlsx JSONL".split()}

# A field on the right only makes sense beside the one on the left.
COMPANIONS = {"abstract": ["sections"], "authors": ["group_authors"], "mesh": ["headings"]}
LEADING_FIELDS = [
    field
    for field in Citation.__struct_fields__
    if not any(field in companions for companions in COMPANIONS.values())
]


class Statement(NamedTuple):
    """A record, as far as derivation needs it."""

    source: str
    citation: Citation
    is_deletion: bool = False
    # What an earlier screening left on it in its file: label columns, and notes. It is not stored.
    marks: Mapping[str, str] | None = None


def combine(citations: Sequence[Citation], richest: bool = False) -> Citation:
    """Each field from the first citation that has it, or from the one that has most of it."""
    if len(citations) == 1:
        return citations[0]
    values = {}
    for field in LEADING_FIELDS:
        holders = [citation for citation in citations if getattr(citation, field)]
        if richest:
            holders.sort(key=lambda citation: -len(encode(getattr(citation, field))))
        for name in [field, *COMPANIONS.get(field, [])] if holders else []:
            values[name] = getattr(holders[0], name)
    return Citation(**values)


def current_in_pubmed(statements: Sequence[Statement]) -> Citation | None:
    """The newest revision of the highest version that PubMed has not deleted."""
    newest: dict[int, Citation] = {}
    deleted = set()
    for _, citation, is_deletion, _ in statements:
        known = newest.get(citation.version)
        if is_deletion:
            deleted.add(citation.version)
        elif known is None or citation.revised >= known.revised:
            if known is None or citation.revised > known.revised:
                deleted.discard(citation.version)
            newest[citation.version] = citation
    standing = newest.keys() - deleted
    return newest[max(standing)] if standing else None


def derive(statements: Sequence[Statement]) -> Citation | None:
    """The paper that these records describe, oldest record first; None once it is deleted."""
    said = [each for each in statements if not each.source.startswith(CORRECTION)]
    paper = from_sources(said) if said else None
    if paper is None or len(said) == len(statements):
        return paper
    corrected: dict[str, object] = {}
    for source, citation, *_ in statements:
        if (field := source.removeprefix(CORRECTION)) != source:
            names = [field, *COMPANIONS.get(field, []), *["date"] * (field == "year")]
            corrected |= {name: getattr(citation, name) for name in names}
    return msgspec.structs.replace(paper, **corrected)


def from_sources(statements: Sequence[Statement]) -> Citation | None:
    first = statements[0].citation
    if len(statements) == 1:
        return first
    from_pubmed = [statement for statement in statements if statement.source == PUBMED]
    revisions: dict[tuple[str, str | int], list[Citation]] = {}
    for place, (source, citation, *_) in enumerate(reversed(statements)):
        if source != PUBMED:
            # Only an id of the source's own tells a revision from another database's record.
            revisions.setdefault((source, citation.own_id or place), []).append(citation)
    # Files often leave fields out, so their older revisions fill the gaps. PubMed's do not.
    others = [combine(newest_first) for newest_first in reversed(revisions.values())]
    ranked = [combine(others, richest=True)] if others else []
    if from_pubmed:
        if (current := current_in_pubmed(from_pubmed)) is None:
            return None
        ranked.insert(0, current)
    paper = combine(ranked)
    return msgspec.structs.replace(paper, source_id=first.source_id or paper.pmid)


def source_label(source: str) -> str:
    return "a curator’s correction" if source.startswith(CORRECTION) else LABELS.get(source, source)
