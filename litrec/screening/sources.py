"""Asking for records. A worker then takes them in, so that no page waits."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.utils import timezone

from corpus import papers
from corpus.access import Scope, visible_to
from corpus.batches import batched
from corpus.errors import NotFound, Refusal
from corpus.models import Corpus
from corpus.typed import checked_line, checked_text
from ingest import submit
from ingest.pubmed import identifiers
from litrec.screening import duplicates
from litrec.screening.decisions import changing
from litrec.screening.models import Decision, Member, Record, Remark, Review, Source, Way
from search import index, restating
from search.asked import Asked
from search.results import Results

MOST_RECORDS, MOST_SOURCES, MOST_KNOWN = 100_000, 500, 200
MOST_BYTES = 200 << 20
TOO_MANY = f"A review holds up to {MOST_RECORDS:,} records."
LIVING_EVERY = timedelta(days=7)
LONGEST_NAME = 60


def add(review: Review, kind: Source.Kind, **fields: Any) -> Source:
    with changing(review):
        if review.sources.filter(update_of=None).count() >= MOST_SOURCES:
            raise Refusal(f"A review can have up to {MOST_SOURCES} sources.")
        return review.sources.create(kind=kind, **{"searched": timezone.now().date(), **fields})


def from_pubmed(review: Review, query: str, is_living: bool = False) -> Source:
    query = submit.clean_query(query)
    if re.search(r"#[0-9]", re.sub('"[^"]*"', "", query)):
        raise Refusal(
            "PubMed knows no #1 here. Write the lines out as one query; "
            "a search of the library offers that as its PubMed link."
        )
    with changing(review):
        # A second click would count every record twice.
        if (
            review.sources.filter(kind=Source.Kind.PUBMED, query=query)
            .exclude(status=Source.Status.FAILED)
            .exists()
        ):
            raise Refusal("This review has that search already. Use “Look for new records” there.")
        due = timezone.now() + LIVING_EVERY if is_living else None
        return add(review, Source.Kind.PUBMED, name="PubMed", query=query, next_due=due)


def origin(name: str, query: str, searched: date | None) -> dict[str, Any]:
    return {
        "name": checked_line(name, "database’s name", LONGEST_NAME),
        "query": checked_text(query, "search", submit.LONGEST_QUERY),
        "searched": searched,
    }


def describe(source: Source, name: str, query: str, searched: date | None) -> None:
    """Where a file came from. litrec knows that of the other kinds."""
    fields = origin(name, query, searched)
    fields["name"] = fields["name"] or source.scope
    Source.objects.filter(pk=source.pk, kind=Source.Kind.FILE).update(**fields)


def from_files(
    review: Review,
    files: Sequence[UploadedFile],
    name: str = "",
    query: str = "",
    searched: date | None = None,
    takes_labels: bool = True,
) -> list[Source]:
    if not files:
        raise Refusal("Choose a file.")
    if sum(each.size or 0 for each in files) > MOST_BYTES:
        raise Refusal(f"This is over the limit of {MOST_BYTES >> 20} MB. Upload it in parts.")
    shared = origin(name, query, searched) | {"takes_labels": takes_labels}
    with changing(review):
        return [
            add(
                review,
                Source.Kind.FILE,
                scope=checked_line(each.name or "", "file’s name", 255),
                content=each.read(),
                **shared,
            )
            for each in files
        ]


def closed_corpora_of(review: Review, scope: Scope, paper_ids: list[int]) -> list[int]:
    """The closed corpora that these papers come from. Everyone in the team must see each paper."""
    people = [each.user for each in review.members.filter(is_active=True, user__is_active=True)]
    sights = {person: set(visible_to(person).corpus_ids) for person in people}
    shared = set(scope.corpus_ids).intersection(*sights.values())
    closed = {each.pk for each in scope.corpora if each.visibility == Corpus.Visibility.GROUP}
    needed = set()
    for ids in batched(paper_ids if closed else []):
        for own in papers.corpora_of(ids).values():
            if not (usable := shared.intersection(own)):
                corpus = next(each for each in scope.corpora if each.pk in own)
                person = next(each for each, sight in sights.items() if corpus.pk not in sight)
                raise Refusal(
                    f"Some of these papers are in “{corpus}”, which is closed to {person}."
                )
            if usable <= closed:
                needed.add(min(usable))
    return sorted(needed)


def from_library(member: Member, asked: Asked) -> Source:
    """With no words, a whole corpus."""
    results = Results(index.current(), asked)
    if not 0 < results.total <= MOST_RECORDS:
        raise Refusal(TOO_MANY if results.total else "That search finds nothing in the library.")
    ids, entry = list(results.papers), restating.as_entry(results, [])
    kind = "; plain words, matched by their stems and by meaning" * (results.kind == "words")
    return add(
        member.review,
        Source.Kind.LIBRARY,
        name="Local library",
        query=entry["text"] if kind else entry["expression"],
        scope=entry["scope"].removeprefix("in ") + kind,
        content=msgspec.json.encode(ids),
        problems=results.warnings,
        closed_corpora=closed_corpora_of(member.review, visible_to(member.user), ids),
    )


def from_known(member: Member, typed: str) -> Source:
    """Papers that are known to belong. PubMed is asked for those that the library lacks."""
    pmids, dois = identifiers.parse(typed)
    if len(pmids) + len(dois) > MOST_KNOWN:
        raise Refusal(f"Give up to {MOST_KNOWN} papers here, or upload a file with a label column.")
    scope = visible_to(member.user)
    found = {each: papers.identified_by(scope, each, by_source_id=False) for each in pmids + dois}
    ids = [min(each) for each in found.values() if each]
    lacking = [[each for each in some if not found[each]] for some in (pmids, dois)]
    return add(
        member.review,
        Source.Kind.KNOWN,
        name="Known papers (other methods)",
        content=msgspec.json.encode([ids, *lacking]),
        closed_corpora=closed_corpora_of(member.review, scope, ids),
    )


def one(review: Review, source_id: int) -> Source:
    if not (source := review.sources.defer("content").filter(pk=source_id).first()):
        raise NotFound("This review has no such source.")
    return source


def look_again(source: Source) -> None:
    """Try a source that failed, or ask PubMed for what is new to a search."""
    with changing(source.review):
        if source.status == Source.Status.FAILED:
            Source.objects.filter(pk=source.pk).update(status=Source.Status.WAITING, problems=[])
        elif source.kind == Source.Kind.PUBMED and source.status == Source.Status.DONE:
            first = source.update_of or source
            first.updates.filter(status=Source.Status.FAILED).delete()
            if not first.updates.filter(status=Source.Status.WAITING).exists():
                same = {name: getattr(first, name) for name in ("review", "kind", "name", "query")}
                first.updates.create(searched=timezone.now().date(), **same)


def set_living(source: Source, is_living: bool) -> None:
    due = timezone.now() + LIVING_EVERY if is_living else None
    Source.objects.filter(pk=source.pk, kind=Source.Kind.PUBMED, update_of=None).update(
        next_due=due
    )


def start_due() -> None:
    for source in Source.objects.defer("content").filter(next_due__lte=timezone.now()):
        look_again(source)
        set_living(source, True)


def remove(source: Source) -> None:
    """Duplicates that other sources gave take its records' places."""
    review = source.review
    with changing(review):
        own = review.records.filter(Q(source=source) | Q(source__update_of=source))
        if Decision.objects.filter(record__in=own).exclude(way=Way.IMPORTED).exists():
            raise Refusal("Its records have been screened, so it stays part of the review.")
        others = review.records.exclude(pk__in=own)
        changed = set(own.filter(duplicate_of__in=others).values_list("duplicate_of", flat=True))
        heirs: dict[int, int] = {}
        for pk, first in (
            others.filter(duplicate_of__in=own).order_by("pk").values_list("pk", "duplicate_of")
        ):
            heir = heirs.setdefault(first, pk)
            Record.objects.filter(pk=pk).update(duplicate_of=None if heir == pk else heir)
        for remark in Remark.objects.filter(record__in=own).exclude(member__user=None):
            if heir := heirs.get(remark.record_id, 0):
                remark.member.remarks.get_or_create(
                    record_id=heir,
                    stage=remark.stage,
                    defaults={"note": remark.note, "tags": remark.tags},
                )
        others.filter(resembles__in=own).update(resembles=None)
        source.delete()
        duplicates.regrouped(review, {*changed, *heirs.values()})
