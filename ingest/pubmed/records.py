"""Getting one part's records from the E-utilities."""

import io
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from corpus.batches import batched
from corpus.citation import Citation, Notice
from corpus.derive import PUBMED, Statement
from corpus.models import Paper
from corpus.papers import statements_of
from ingest import readers
from ingest.pubmed import eutils, listing
from ingest.readers.entries import Entry, Rejected, Remark

PMIDS_PER_REQUEST = 200
# PubMed's dates are American ones, and a record can show up days after its date.
OVERLAP = timedelta(days=5)
# More than this gone from one part at once is a fault of PubMed's, and no deletion.
MOST_VANISHED = 50


class Answer(NamedTuple):
    entries: list[Entry]
    # The PMIDs that need no further check today.
    checked: list[str]


def fetch(pmids: list[str]) -> tuple[list[Entry], list[str]]:
    """The records, and the PMIDs that PubMed left out of three answers."""
    records: dict[str, bytes] = {}
    for _ in range(3):
        for page in batched([each for each in pmids if each not in records], PMIDS_PER_REQUEST):
            records |= eutils.fetch(page)
    content = b"".join([b"<PubmedArticleSet>", *records.values(), b"</PubmedArticleSet>"])
    entries = list(readers.read(io.BufferedReader(io.BytesIO(content)))) if records else []
    return entries, [each for each in pmids if each not in records]


def by_pmid(pmids: list[str], were_listed: bool) -> list[Entry]:
    entries, missing = fetch(pmids)
    if were_listed and missing and (still := existing(missing)):
        if len(still) > 1:
            raise eutils.PubMedError(f"PubMed lists {len(still)} records that it does not send")
        return [*entries, Rejected(f"PMID {still.pop()}", "PubMed does not send it")]
    return entries + [Rejected(f"PMID {each}", "PubMed has no such record") for each in missing]


def by_doi(dois: list[str]) -> list[Entry]:
    quoted = ('"{}"[aid]'.format(doi.replace('"', " ")) for doi in dois)
    found, _ = fetch(eutils.search(" OR ".join(quoted), 2 * len(dois)).pmids)
    wanted = {doi.lower() for doi in dois}
    # The search is by words, and may find other papers too.
    entries = [
        e for e in found if not isinstance(e, Statement) or (e.citation.doi or "").lower() in wanted
    ]
    known = {(e.citation.doi or "").lower() for e in entries if isinstance(e, Statement)}
    unknown = [
        Rejected(doi, "PubMed has no paper with this DOI")
        for doi in dois
        if doi.lower() not in known
    ]
    return [*entries, *unknown]


def existing(pmids: list[str], condition: str = "") -> set[str]:
    if not pmids:
        return set()
    term = f"({' OR '.join(f'{each}[pmid]' for each in pmids)})"
    return set(eutils.search(f"{term} AND {condition}" if condition else term).pmids) & set(pmids)


def changes_to(pmids: list[str]) -> Answer:
    """The records that were revised since their papers' last check, and those that are gone."""
    papers = list(Paper.objects.filter(pmid__in=map(int, pmids), is_deleted=False))
    unchecked = {str(paper.pmid) for paper in papers if not paper.checked}
    known, wanted = [each for each in pmids if each not in unchecked], set(unchecked)
    if dates := [paper.checked for paper in papers if paper.checked]:
        wanted |= existing(known, listing.between("lr", min(dates) - OVERLAP))
        wanted |= set(known) - existing(known)
    entries, missing = fetch([each for each in pmids if each in wanted])
    unsent = existing(missing)
    gone = [paper for paper in papers if str(paper.pmid) in set(missing) - unsent]
    deletions: dict[int | None, Entry] = {}
    histories = statements_of([paper.pk for paper in gone])
    for paper in gone:
        if said := [each.citation for each in histories[paper.pk] if each.source == PUBMED]:
            notice = Notice("DeletedIn", f"PubMed, {timezone.now():%Y-%m-%d}")
            last = Citation(
                pmid=str(paper.pmid), version=max(c.version for c in said), notices=[notice]
            )
            deletions[paper.pmid] = Statement(PUBMED, last, is_deletion=True)
        elif not paper.checked:
            entries.append(
                Remark(f"PMID {paper.pmid}", "PubMed has no such record; the paper is kept")
            )
    if len(deletions) > MOST_VANISHED:
        why = "PubMed denies so many at once that it may be at fault; the paper is kept"
        deletions = {pmid: Remark(f"PMID {pmid}", why) for pmid in deletions}
        unsent |= set(map(str, deletions))
    return Answer([*entries, *deletions.values()], [each for each in pmids if each not in unsent])
