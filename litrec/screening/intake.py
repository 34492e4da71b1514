"""Taking a source's records into its review: wholly, in one transaction, or not at all."""

import io
import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone

from corpus import citation, papers
from corpus.batches import batched, insert
from corpus.citation import Citation
from corpus.derive import LABELS, PUBMED, Statement
from corpus.errors import NotFound, Refusal
from corpus.likeness import Verdict
from corpus.locks import Busy, library_lock
from ingest import readers
from ingest.pubmed import eutils, listing, records
from ingest.readers.fields import DATABASES
from litrec.screening import duplicates, earlier, enrichment, texts
from litrec.screening.decisions import LONGEST_REASON, changing, settle
from litrec.screening.earlier import Earlier
from litrec.screening.models import (
    Decision,
    Member,
    Record,
    Remark,
    Source,
    Stage,
    State,
    Text,
    Way,
)
from litrec.screening.sources import MOST_RECORDS, TOO_MANY

logger = logging.getLogger(__name__)

MOST_PROBLEMS = 50


@dataclass
class Haul:
    citations: list[Citation] = field(default_factory=list)
    # By a record's place: its earlier decisions, and the library's paper that it is a copy of.
    earlier: dict[int, Earlier] = field(default_factory=dict)
    originals: dict[int, papers.FullPaper] = field(default_factory=dict)
    databases: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def add_entries(self, entries: Iterable[readers.Entry], takes_labels: bool = False) -> None:
        unknown: Counter[str] = Counter()
        for entry in entries:
            if isinstance(entry, readers.Unread):
                raise Refusal(f"{entry.where}: {entry.why}")
            if not isinstance(entry, Statement):
                left_out = ". It is not counted" * isinstance(entry, readers.Rejected)
                self.problems.append(f"{entry.where}: {entry.why}{left_out}")
            elif not entry.is_deletion:
                if takes_labels:
                    found = self.earlier[len(self.citations)] = earlier.read(entry.marks)
                    unknown[found.unknown[:40]] += bool(found.unknown)
                self.citations.append(entry.citation)
                self.databases[entry.source] += 1
            if len(self.citations) > MOST_RECORDS:
                raise Refusal(TOO_MANY)
        self.problems += [
            f"The label “{label}” is no decision, so its records are unscreened ({count:,})"
            for label, count in (+unknown).most_common(3)
        ]

    def add_papers(self, paper_ids: list[int]) -> None:
        for paper in papers.load_unchecked(paper_ids):
            self.originals[len(self.citations)] = paper
            self.citations.append(paper.citation)


def pubmed_entries(source: Source, haul: Haul) -> Iterator[readers.Entry]:
    """For an update, only the records that the search has not found before."""
    if (total := eutils.search(source.query, 0).total) > MOST_RECORDS:
        raise Refusal(f"PubMed finds {total:,} records. {TOO_MANY}")
    found = listing.everything(source.query)
    haul.problems += found.warnings
    first = source.update_of_id or source.pk
    before = source.review.records.filter(
        source__in=[first, *Source.objects.filter(update_of=first).values_list("pk", flat=True)]
    )
    had = {said.pmid for said in texts.as_given(before).values()}
    for page in batched(
        (each for each in dict.fromkeys(found.pmids) if each not in had), records.PMIDS_PER_REQUEST
    ):
        yield from records.by_pmid(page, were_listed=True)


def fetched(source: Source) -> Haul:
    haul, content = Haul(problems=list(source.problems)), bytes(source.content)
    if source.kind == Source.Kind.FILE:
        haul.add_entries(readers.read(io.BufferedReader(io.BytesIO(content))), source.takes_labels)
    elif source.kind == Source.Kind.PUBMED:
        haul.add_entries(pubmed_entries(source, haul))
    elif source.kind == Source.Kind.LIBRARY:
        haul.add_papers(msgspec.json.decode(content))
    else:
        ids, pmids, dois = msgspec.json.decode(content)
        haul.add_papers(ids)
        haul.add_entries(records.by_pmid(pmids, were_listed=False) if pmids else [])
        haul.add_entries(records.by_doi(dois) if dois else [])
        haul.earlier = dict.fromkeys(range(len(haul.citations)), Earlier({"": State.INCLUDE}))
    return haul


def name_for(source: Source, haul: Haul) -> str:
    [(database, count)] = haul.databases.most_common(1) or [("", 0)]
    is_one_database = database in (PUBMED, *DATABASES) and count == len(haul.citations)
    return source.name or (LABELS[database] if is_one_database else source.scope)


def import_decisions(source: Source, haul: Haul, ids: list[int]) -> int:
    members: dict[str, Member] = {}
    log, remarks = [], {}
    for place, found in haul.earlier.items():
        for name, verdict in found.verdicts.items():
            name = f"{name or source.scope or source.name} (imported)"
            if name not in members:
                fields: dict[str, Any] = {"name": name, "user": None, "is_active": False}
                members[name] = source.review.members.get_or_create(**fields)[0]
            who = {"record_id": ids[place], "member": members[name], "stage": Stage.ABSTRACT}
            reason = " ".join(found.reason.split())[:LONGEST_REASON] * (verdict == State.EXCLUDE)
            log.append(
                Decision(key="imported", verdict=verdict, reason=reason, way=Way.IMPORTED, **who)
            )
            if found.note or found.tags:
                remarks[place] = Remark(note=found.note, tags=list(found.tags), **who)
    Decision.objects.bulk_create(log, 500)
    Remark.objects.bulk_create(remarks.values(), 500)
    return len({each.record_id for each in log})


def store(source: Source, haul: Haul) -> bool:
    """False if the review's records changed while these were compared with them."""
    review = source.review
    review.refresh_from_db()
    compared_with, groups = review.records_version, duplicates.Groups(review)
    # Until they are saved, new records go by the complement of their place.
    matches = [groups.place(said, ~place) for place, said in enumerate(haul.citations)]
    contents = [
        (citation.encode(said).decode(), "", texts.words_in(said)) for said in haul.citations
    ]
    with changing(review):
        if review.records_version != compared_with:
            return False
        if not Source.objects.filter(pk=source.pk, status=Source.Status.WAITING).exists():
            return True
        if review.records.count() + len(matches) > MOST_RECORDS:
            raise Refusal(TOO_MANY)
        is_late = bool(source.update_of_id and review.served)
        rows = [
            Record(review=review, source=source, lot=random.getrandbits(30), is_late=is_late)
            for _ in matches
        ]
        ids = [each.pk for each in Record.objects.bulk_create(rows, 500)]
        insert(
            Text,
            ("record_id", "given", "combined", "words"),
            ((pk, *c) for pk, c in zip(ids, contents, strict=True)),
        )
        mains, joined = [], set()
        for pk, (verdict, group) in zip(ids, matches, strict=True):
            first = ids[~group] if group < 0 else group
            mains.append(first if verdict == Verdict.SAME else pk)
            if verdict:
                link = "duplicate_of" if verdict == Verdict.SAME else "resembles"
                Record.objects.filter(pk=pk).update(**{link: first})
            if verdict == Verdict.SAME:
                joined.add(first)
        new = {pk: haul.originals.get(place) for place, pk in enumerate(ids) if mains[place] == pk}
        enrichment.queue(new)
        duplicates.recombine(joined)
        labels = import_decisions(source, haul, ids)
        settle(review, {mains[place] for place, found in haul.earlier.items() if found.verdicts})
        is_unscreened = review.records.filter(
            source=source, duplicate_of=None, state_1=State.OPEN
        ).exists()
        if is_unscreened and not is_late:
            Source.objects.filter(pk=source.pk).update(served_before=review.served)
        review.touch(records_version=F("records_version") + 1)
        conclude(source, haul, labels)
    return True


def conclude(source: Source, haul: Haul, labels: int) -> None:
    today, row = timezone.now().date(), Source.objects.filter(pk=source.pk)
    more = len(haul.problems) - MOST_PROBLEMS
    row.update(
        status=Source.Status.DONE,
        name=name_for(source, haul),
        searched=today if source.kind == Source.Kind.PUBMED else source.searched,
        found=len(haul.citations),
        labels=labels,
        problems=haul.problems[:MOST_PROBLEMS] + [f"And {more:,} more"] * (more > 0),
        content=b"",
    )
    if source.update_of_id:
        Source.objects.filter(pk=source.update_of_id).update(checked=today)
        row.filter(found=0).delete()


def take(source: Source) -> None:
    try:
        haul = fetched(source)
        while not store(source, haul):
            pass
        return
    except OperationalError, InterfaceError:
        raise
    except NotFound:
        return
    except (Refusal, readers.BadFile) as error:
        why = str(error).removesuffix(".")
    except Exception:
        logger.exception("A review's source could not be read.")
        why = "It met an unexpected error; an admin can see it in the log"
    Source.objects.filter(pk=source.pk).update(status=Source.Status.FAILED, problems=[why])


def take_waiting() -> None:
    waiting = Source.objects.filter(status=Source.Status.WAITING)
    for review_id in set(waiting.values_list("review", flat=True)):
        with suppress(Busy), library_lock(f"review-{review_id}-sources", wait=False):
            while source := waiting.filter(review=review_id).first():
                take(source)
