"""Which known paper a record is about."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Count, Q
from msgspec.structs import replace

from biotext.words import stems
from corpus.derive import CORRECTION, Statement
from corpus.drafts import Draft, drafts_of
from corpus.likeness import Features, Verdict, compare
from corpus.models import Paper, Record

# Of the shorter title's words, for two records with one DOI to be one paper.
LEAST_SHARED_TITLE = 0.5
# A key that more papers share than this tells nothing.
MOST_CANDIDATES = 50
MOST_RECORDS_COMPARED = 5
KEY_COLUMNS = ("title_key", "place_key", "opening_key")


class Match(NamedTuple):
    draft: Draft
    verdict: Verdict
    by: str


def digest_of(statement: Statement, content: bytes) -> str:
    key = f"{statement.source} {statement.is_deletion}".encode()
    return hashlib.blake2b(content, digest_size=16, key=key).hexdigest()


def may_share_doi(record: Features, other: Features) -> bool:
    """Publishers give one DOI to a whole supplement of abstracts, or to a letter and its reply."""
    if record.letters and other.letters and record.kinds != other.kinds:
        return False
    if record.parts and other.parts and record.parts != other.parts:
        return False
    own, theirs = set(stems(record.title)), set(stems(other.title))
    return len(own & theirs) >= LEAST_SHARED_TITLE * min(len(own), len(theirs))


def ids_under(column: str, keys: set, **conditions: object) -> list[int]:
    if not keys:
        return []
    papers = Paper.objects.filter(**{f"{column}__in": keys}, **conditions)
    sizes = papers.values_list(column).annotate(Count("pk"))
    telling = [key for key, size in sizes if size <= MOST_CANDIDATES]
    return list(
        Paper.objects.filter(**{f"{column}__in": telling}, **conditions).values_list(
            "pk", flat=True
        )
    )


def lookalike_ids(records: Sequence[Features]) -> set[int]:
    """Two papers with a PMID each are never one, which spares PubMed's own records most of this."""
    found: set[int] = set()
    with_pmid = [each.keys for each in records if each.citation.pmid]
    without = [each.keys for each in records if not each.citation.pmid]
    for place, column in enumerate(KEY_COLUMNS):
        found.update(ids_under(column, {keys[place] for keys in with_pmid} - {None}, pmid=None))
        found.update(ids_under(column, {keys[place] for keys in without} - {None}))
    dois = {each.citation.doi.lower() for each in records if each.citation.doi}
    return found.union(ids_under("doi", dois))


class Known:
    """The papers that a batch may be about."""

    def __init__(self, records: Sequence[Features], digests: Sequence[str]) -> None:
        pmids = {int(each.citation.pmid) for each in records if each.citation.pmid}
        seen = Record.objects.filter(digest__in=digests).values_list(
            "digest", "paper_id", "pk", "import_id"
        )
        self.records = {(digest, paper_id): rest for digest, paper_id, *rest in seen}
        ids = lookalike_ids(records).union(paper_id for _, paper_id in self.records)
        self.stored = drafts_of(
            Paper.objects.filter(Q(pmid__in=pmids) | Q(pk__in=ids)).order_by("pk")
        )
        self.by_key: dict[str | int, list[Draft]] = defaultdict(list)
        for draft in self.stored.values():
            self.file(draft)
        for digest, paper_id in self.records:
            self.file(self.stored[paper_id], digest)

    def file(self, draft: Draft, digest: str = "") -> None:
        """A PMID, a DOI, a digest and a hash never look alike, so one table holds them all."""
        keys: Iterable[str | int] = [
            digest,
            str(draft.row.pmid or ""),
            draft.row.doi,
            *draft.like_keys,
        ]
        for key in filter(None, keys):
            if draft not in self.by_key[key]:
                self.by_key[key].append(draft)

    def under(self, key: str | int | None) -> list[Draft]:
        return self.by_key.get(key or "", [])

    def exactly(self, record: Features, digest: str, owner_id: int | None) -> Draft | None:
        """Among the papers of one owner, or with None among the library's."""
        same = [*self.under(digest), *self.under(record.citation.pmid)]
        return next((draft for draft in same if draft.row.owner_id == owner_id), None)

    def alike(self, record: Features, owner_id: int | None) -> list[Match]:
        """The likeliest first."""
        doi, has_pmid = (record.citation.doi or "").lower(), bool(record.citation.pmid)
        candidates = dict.fromkeys(
            draft
            for key in (doi, *record.keys)
            for draft in self.under(key)[-MOST_CANDIDATES:]
            if draft.now and draft.row.owner_id == owner_id and not (has_pmid and draft.row.pmid)
        )
        matches = []
        for draft in candidates:
            if (
                doi
                and doi == draft.row.doi
                and draft.now
                and may_share_doi(record, Features(draft.now))
            ):
                matches.append(Match(draft, Verdict.SAME, "doi"))
            elif verdict := verdict_on(record, draft, doi):
                matches.append(Match(draft, verdict, "title"))
        return sorted(matches, key=lambda match: (-match.verdict, match.by))


def verdict_on(record: Features, draft: Draft, doi: str) -> Verdict:
    """A record may be worded like any of a paper's, but must not contradict the whole."""
    assert draft.now
    whole = compare(record, Features(draft.now))
    if (
        whole == Verdict.SAME
        or len(draft.statements) == 1
        or (doi and draft.row.doi not in ("", doi))
    ):
        return whole
    said = [
        s.citation
        for s in draft.statements
        if not (s.is_deletion or s.source.startswith(CORRECTION))
    ]
    filled = (
        replace(each, volume=each.volume or draft.now.volume, pages=each.pages or draft.now.pages)
        for each in said[-MOST_RECORDS_COMPARED:]
    )
    return max(whole, *(compare(record, Features(each)) for each in filled))
