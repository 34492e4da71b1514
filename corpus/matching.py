"""Which known paper a record is about."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Q

from biotext.words import stems
from corpus.citation import Citation
from corpus.derive import Statement, derive
from corpus.models import Paper, Record
from corpus.papers import statements_of

# Of the shorter title's words, for two records with one DOI to be one paper.
LEAST_SHARED_TITLE = 0.5


@dataclass(eq=False)
class Draft:
    """A paper while a batch is being stored."""

    row: Paper
    statements: list[Statement] = field(default_factory=list)
    before: Citation | None = None
    now: Citation | None = None

    @property
    def is_changed(self) -> bool:
        return self.now != self.before


def digest_of(statement: Statement, content: bytes) -> str:
    key = f"{statement.source} {statement.is_deletion}".encode()
    return hashlib.blake2b(content, digest_size=16, key=key).hexdigest()


def keys_of(citation: Citation) -> list[str]:
    """A PMID, a DOI and a digest never look alike, so one table finds papers by all three."""
    return [key.lower() for key in (citation.pmid, citation.doi) if key]


def may_share_doi(citation: Citation, draft: Draft) -> bool:
    """Publishers give one DOI to a whole supplement of conference abstracts."""
    if draft.now is None or (citation.pmid and draft.row.pmid):
        return False
    if citation.source_id and citation.source_id == draft.now.source_id:
        return True
    one, other = set(stems(citation.title)), set(stems(draft.now.title))
    return len(one & other) >= LEAST_SHARED_TITLE * min(len(one), len(other))


class Known:
    """The papers that a batch may be about."""

    def __init__(self, statements: Sequence[Statement], digests: Sequence[str]) -> None:
        pmids = {int(s.citation.pmid) for s in statements if s.citation.pmid}
        dois = {s.citation.doi.lower() for s in statements if s.citation.doi}
        seen = list(Record.objects.filter(digest__in=digests).values_list("digest", "paper_id"))
        wanted = Q(pmid__in=pmids) | Q(doi__in=dois) | Q(pk__in=[pk for _, pk in seen])
        rows = {paper.pk: paper for paper in Paper.objects.filter(wanted)}
        self.stored: dict[int, Draft] = {}
        self.by_key: dict[str, list[Draft]] = defaultdict(list)
        for paper_id, history in statements_of(rows).items():
            current = derive(history)
            self.stored[paper_id] = draft = Draft(rows[paper_id], history, current, current)
            self.file_under(draft, [str(draft.row.pmid or ""), draft.row.doi])
        for digest, paper_id in seen:
            self.file_under(self.stored[paper_id], [digest])

    def file_under(self, draft: Draft, keys: Iterable[str]) -> None:
        for key in filter(None, keys):
            if draft not in self.by_key[key]:
                self.by_key[key].append(draft)

    def under(self, key: str | None) -> list[Draft]:
        return self.by_key.get((key or "").lower(), [])

    def paper_for(self, citation: Citation, digest: str, owner_id: int | None) -> Draft | None:
        """Among the papers of one owner, or with None among the library's."""

        def owned(key: str | None) -> list[Draft]:
            return [draft for draft in self.under(key) if draft.row.owner_id == owner_id]

        same = owned(digest) or owned(citation.pmid)
        same = same or [draft for draft in owned(citation.doi) if may_share_doi(citation, draft)]
        return same[0] if len(same) == 1 else None
