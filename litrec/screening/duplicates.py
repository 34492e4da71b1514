"""A review's own duplicates, by the rules that the library uses, and the team's say on them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import F, Q

from corpus import citation
from corpus.batches import batched
from corpus.citation import Citation
from corpus.errors import NotFound
from corpus.likeness import Features, Verdict, authors_agree, compare, contradicts
from corpus.matching import MOST_CANDIDATES, MOST_RECORDS_COMPARED, may_share_doi
from litrec.screening import texts
from litrec.screening.decisions import changing, main_record, settle
from litrec.screening.models import Reading, Record, Review, Text, Vote


class Match(NamedTuple):
    verdict: Verdict
    group: int


def verdict_on(record: Features, group: list[Features]) -> Verdict:
    said = record.citation
    if said.pmid and (pmids := {each.citation.pmid for each in group} - {None}):
        if said.pmid not in pmids:
            return Verdict.DISTINCT
        return Verdict.DOUBTFUL if contradicts(record, group[0]) else Verdict.SAME
    dois = {each.citation.doi.lower() for each in group if each.citation.doi}
    if said.doi and said.doi.lower() in dois and may_share_doi(record, group[0]):
        # A supplement's abstracts can share a DOI, and much of a title.
        is_by_others = authors_agree(record, group[0]) is False
        return (
            Verdict.DOUBTFUL
            if is_by_others and record.letters != group[0].letters
            else Verdict.SAME
        )
    verdict = max(compare(record, each) for each in group[:MOST_RECORDS_COMPARED])
    is_other_doi = said.doi and dois and said.doi.lower() not in dois
    return min(verdict, Verdict.DOUBTFUL) if is_other_doi else verdict


class Groups:
    """Records by the one that stands for them."""

    def __init__(self, review: Review) -> None:
        self.members: dict[int, list[Features]] = defaultdict(list)
        self.by_key: dict[object, dict[int, None]] = defaultdict(dict)
        firsts = dict(review.records.values_list("pk", "duplicate_of"))
        for pk, said in texts.as_given(review.records.all()).items():
            self.file(Features(said), firsts.get(pk) or pk)

    def keys_of(self, record: Features) -> list[object]:
        said = record.citation
        return list(filter(None, [said.pmid, (said.doi or "").lower(), *record.keys]))

    def file(self, record: Features, group: int) -> None:
        self.members[group].append(record)
        for key in self.keys_of(record):
            if len(self.by_key[key]) < MOST_CANDIDATES:
                self.by_key[key][group] = None

    def place(self, said: Citation, own: int) -> Match:
        """File it with the group that it is a duplicate of, or else as the group `own`."""
        record, best = Features(said), Match(Verdict.DISTINCT, own)
        for group in {g: None for key in self.keys_of(record) for g in self.by_key.get(key, ())}:
            if (verdict := verdict_on(record, self.members[group])) > best.verdict:
                best = Match(verdict, group)
            if verdict == Verdict.SAME:
                break
        self.file(record, best.group if best.verdict == Verdict.SAME else own)
        return best


def recombine(record_ids: Collection[int]) -> None:
    """After their duplicates have changed. Where that changes the text, the models read it anew."""
    for ids in batched(record_ids):
        group = Record.objects.filter(Q(pk__in=ids) | Q(duplicate_of__in=ids))
        given, before = texts.as_given(group), texts.citations_of(ids)
        copies = {pk: [given[pk]] for pk in ids}
        for pk, first in group.exclude(pk__in=ids).order_by("pk").values_list("pk", "duplicate_of"):
            copies[first].append(given[pk])
        after = {pk: texts.together(each) for pk, each in copies.items()}
        for pk in (pk for pk in ids if after[pk] != before[pk]):
            combined = "" if after[pk] == given[pk] else citation.encode(after[pk]).decode()
            Text.objects.filter(pk=pk).update(combined=combined, words=texts.words_in(after[pk]))
        Reading.objects.filter(
            pk__in=[pk for pk in ids if after[pk].text != before[pk].text]
        ).delete()
        Reading.objects.bulk_create([Reading(record_id=pk) for pk in ids], ignore_conflicts=True)


def regrouped(review: Review, record_ids: Iterable[int]) -> None:
    ids = list(record_ids)
    recombine(ids)
    for some in batched(ids):
        Vote.objects.filter(record__in=some).delete()
    settle(review, ids)
    review.touch(records_version=F("records_version") + 1)


def merge(review: Review, one: int, other: int) -> None:
    with changing(review):
        pair = {main_record(review, one), main_record(review, other)}
        if len(pair) == 1:
            return
        kept, gone = sorted(pair, key=lambda each: (each.position is None, each.position, each.pk))
        review.records.filter(Q(pk=gone.pk) | Q(duplicate_of=gone)).update(
            duplicate_of=kept, resembles=None
        )
        review.records.filter(resembles=gone).update(resembles=kept)
        review.records.filter(pk=kept.pk, resembles=kept).update(resembles=None)
        Vote.objects.filter(record=gone).delete()
        Reading.objects.filter(record=gone).delete()
        regrouped(review, [kept.pk])


def keep_apart(review: Review, record_id: int) -> None:
    """A duplicate becomes a record again, with the decisions that were made on it alone."""
    with changing(review):
        if not (record := review.records.filter(pk=record_id).first()):
            raise NotFound("This review has no such record.")
        row = review.records.filter(pk=record.pk)
        row.update(resembles=None)
        if first := record.duplicate_of_id:
            row.update(duplicate_of=None, is_late=review.served > 0 and record.position is None)
            regrouped(review, [first, record.pk])
