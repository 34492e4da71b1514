"""Listing the parts of an import from PubMed."""

from django.db.models import F

from corpus.access import Scope
from corpus.batches import batched
from ingest.models import BulkFile, Import, Part
from ingest.pubmed import bulk, eutils, listing
from ingest.pubmed.records import OVERLAP, PMIDS_PER_REQUEST

PMIDS_PER_CHECK = 400
# A bulk file's size is not known beforehand, and they are all much alike.
BULK_FILE_SIZE = 1000


def pages_of(pmids: list[str], size: int = PMIDS_PER_REQUEST, is_check: bool = False) -> list[Part]:
    return [
        Part(name="PubMed", size=len(page), pmids=page, is_check=is_check)
        for page in batched(pmids, size)
    ]


def hits_of(job: Import) -> list[str]:
    if job.follow and job.follow.covered_until and job.is_routine:
        since = job.follow.covered_until - OVERLAP
        window = f"({listing.between('crdt', since)} OR {listing.between('lr', since)})"
        found = listing.everything(f"({job.query}) AND {window}")._replace(warnings=[])
    else:
        found = eutils.search(job.query, job.limit) if job.limit else listing.everything(job.query)
    job.found_in_pubmed = found.total
    job.problems += [{"where": "PubMed", "why": warning} for warning in found.warnings]
    return list(dict.fromkeys(found.pmids))


def due_for_check(job: Import, without: set[str]) -> list[str]:
    papers = (
        Scope((job.corpus,))
        .papers.exclude(pmid=None)
        .order_by(F("checked").asc(nulls_first=True), "pk")
    )
    pmids = dict.fromkeys(map(str, papers.values_list("pmid", flat=True)))
    return [each for each in pmids if each not in without]


def parts_of(job: Import) -> list[Part]:
    if job.kind == Import.Kind.BULK:
        loaded = set(BulkFile.objects.filter(job__corpus=job.corpus).values_list("name", flat=True))
        named = {url.rpartition("/")[2]: url for url in bulk.file_urls()}
        return [
            Part(name=name, url=url, size=BULK_FILE_SIZE)
            for name, url in named.items()
            if name not in loaded
        ]
    hits = hits_of(job) if job.query else []
    checks = job.follow or job.kind == Import.Kind.CHECK
    return pages_of(hits) + pages_of(
        due_for_check(job, set(hits)) if checks else [], PMIDS_PER_CHECK, True
    )
