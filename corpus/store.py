"""Writing records: finding the paper that each belongs to, and keeping that paper's row true."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import connection
from django.db.models import Model

from corpus import changes
from corpus.citation import Citation, encode
from corpus.derive import Statement, derive
from corpus.models import Corpus, Membership, Paper, PaperAnnotation, PaperVector, Record
from corpus.papers import statements_of

RECORD_COLUMNS = [
    "paper_id",
    "import_id",
    "source",
    "source_id",
    "digest",
    "is_deletion",
    "content",
]


@dataclass(eq=False)
class Draft:
    """A paper while a batch is being stored."""

    row: Paper
    statements: list[Statement] = field(default_factory=list)
    before: Citation | None = None
    now: Citation | None = None

    def hear(self, statement: Statement) -> None:
        self.statements.append(statement)
        self.now = derive(self.statements)


def digest_of(statement: Statement, content: bytes) -> str:
    key = f"{statement.source} {statement.is_deletion}".encode()
    return hashlib.blake2b(content, digest_size=16, key=key).hexdigest()


def insert(model: type[Model], columns: list[str], rows: Sequence[tuple]) -> None:
    """Without model instances, which cost several times what the database does."""
    marks = ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        sql = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({marks})"
        cursor.executemany(sql, rows)


class Known:
    """The papers that a batch may be about, by each thing that identifies a paper."""

    def __init__(self, statements: Sequence[Statement], digests: Sequence[str]) -> None:
        pmids = {int(s.citation.pmid) for s in statements if s.citation.pmid}
        dois = {s.citation.doi.lower() for s in statements if s.citation.doi}
        seen = dict(Record.objects.filter(digest__in=digests).values_list("digest", "paper_id"))
        rows = {
            paper.pk: paper
            for papers in (
                Paper.objects.filter(pmid__in=pmids),
                Paper.objects.filter(doi__in=dois),
                Paper.objects.filter(pk__in=seen.values()),
            )
            for paper in papers
        }
        self.drafts: dict[int, Draft] = {}
        self.by_pmid: dict[str, Draft] = {}
        self.by_doi: dict[str, set[Draft]] = {}
        for paper_id, history in statements_of(rows).items():
            current = derive(history)
            self.drafts[paper_id] = draft = Draft(rows[paper_id], history, current, current)
            self.register(draft)
        self.by_digest = {digest: self.drafts[paper_id] for digest, paper_id in seen.items()}

    def register(self, draft: Draft) -> None:
        """Bring the paper's row in line with what it now says, and make it findable by that."""
        row = draft.row
        self.by_doi.get(row.doi, set()).discard(draft)
        row.is_deleted = draft.now is None
        if draft.now:
            row.pmid = int(draft.now.pmid) if draft.now.pmid else None
            row.doi = (draft.now.doi or "").lower()
            row.year = draft.now.year or 0
        if row.pmid:
            self.by_pmid[str(row.pmid)] = draft
        if row.doi and draft.now:
            self.by_doi.setdefault(row.doi, set()).add(draft)

    def paper_for(self, citation: Citation) -> Draft | None:
        if citation.pmid in self.by_pmid:
            return self.by_pmid[citation.pmid]
        # Publishers reuse DOIs, so two PMIDs are two papers, and a shared DOI decides nothing.
        same_doi = self.by_doi.get((citation.doi or "").lower(), set())
        candidates = [draft for draft in same_doi if not (citation.pmid and draft.row.pmid)]
        return candidates[0] if len(candidates) == 1 else None


def store(statements: Sequence[Statement], corpus: Corpus, import_id: int) -> Counter[str]:
    """Store a batch and count it as added, updated, duplicates and deleted. Needs a transaction.

    The counts are the corpus's: a paper that only the library knew is added.
    """
    contents = [encode(statement.citation) for statement in statements]
    digests = list(map(digest_of, statements, contents))
    known = Known(statements, digests)
    members = set(
        Membership.objects.filter(corpus=corpus, paper__in=known.drafts).values_list(
            "paper_id", flat=True
        )
    )
    counts: Counter[str] = Counter()
    joining: dict[Draft, None] = {}
    records: list[tuple[Draft, Statement, str, bytes]] = []
    for statement, content, digest in zip(statements, contents, digests, strict=True):
        draft = known.by_digest.get(digest) or known.paper_for(statement.citation)
        earlier = draft.now if draft else None
        if statement.is_deletion and not earlier:
            continue
        draft = draft or Draft(Paper())
        if digest not in known.by_digest:
            known.by_digest[digest] = draft
            draft.hear(statement)
            known.register(draft)
            records.append((draft, statement, digest, content))
        if statement.is_deletion:
            counts["deleted"] += draft.now is None
            continue
        joins = draft.row.pk not in members and draft not in joining
        if joins:
            joining[draft] = None
        if draft.now and (joins or not earlier):
            counts["added"] += 1
        else:
            counts["duplicates" if draft.now == earlier else "updated"] += 1

    heard = list(dict.fromkeys(draft for draft, *_ in records))
    save_papers(heard)
    insert(
        Record,
        RECORD_COLUMNS,
        [
            (
                draft.row.pk,
                import_id,
                source,
                citation.source_id or "",
                digest,
                deletes,
                content.decode(),
            )
            for draft, (source, citation, deletes), digest, content in records
        ],
    )
    insert(
        Membership,
        ["corpus_id", "paper_id", "import_id"],
        [(corpus.pk, draft.row.pk, import_id) for draft in joining],
    )
    if changed := {
        draft.row.pk
        for draft in [*joining, *heard]
        if draft in joining or draft.now != draft.before
    }:
        changes.log(changed)
    return counts


def save_papers(drafts: Sequence[Draft]) -> None:
    changed = [draft for draft in drafts if draft.row.pk and draft.now != draft.before]
    Paper.objects.bulk_create([draft.row for draft in drafts if not draft.row.pk])
    reworded = []
    for draft in changed:
        row, before, now = draft.row, draft.before, draft.now
        if not (before and now and (before.title, before.abstract) == (now.title, now.abstract)):
            row.text_revision += 1
            row.annotated_with = row.pooled_with = row.encoded_with = 0
            reworded.append(row.pk)
        row.save()
    PaperAnnotation.objects.filter(paper__in=reworded).delete()
    PaperVector.objects.filter(paper__in=reworded).delete()
