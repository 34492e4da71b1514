"""A review's records as one member may see them. All that shows a decision goes through here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec
from django.db.models import Q

from corpus.batches import batched
from corpus.citation import Citation
from litrec.screening import texts
from litrec.screening.decisions import logs_of
from litrec.screening.models import Decision, Member, Record, Remark, Stage, State
from litrec.screening.serving import ranked_ids
from litrec.screening.standing import votes_in


@dataclass
class View:
    """One stage of one record."""

    stage: Stage
    # None while the stage is blind.
    state: State | None
    reason: str
    log: list[Decision]
    votes: list[Decision]
    own: Decision | None

    @property
    def verdict(self) -> str:
        """The team's, or under the blind one's own."""
        if self.state is None:
            return self.own.verdict if self.own else State.OPEN.value
        return self.state.value

    @property
    def label(self) -> str:
        return State(self.verdict).label

    def as_json(self) -> dict[str, Any]:
        names = ("verdict", "reason", "way", "is_final", "at")
        votes = [{"by": str(v.member), **{n: getattr(v, n) for n in names}} for v in self.votes]
        return {"state": self.state and self.state.value, "reason": self.reason, "decisions": votes}


@dataclass
class Row:
    record: Record
    citation: Citation
    views: dict[int, View]
    remarks: list[Remark] = field(default_factory=list)

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(tag for each in self.remarks for tag in each.tags))

    @property
    def notes(self) -> str:
        return "\n".join(f"{each.member}: {each.note}" for each in self.remarks if each.note)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.record.pk,
            **msgspec.to_builtins(msgspec.structs.asdict(self.citation)),
            "stages": {str(stage): view.as_json() for stage, view in self.views.items()},
            "notes": self.notes,
            "tags": self.tags,
        }


class Sight:
    def __init__(self, member: Member) -> None:
        self.member, self.review = member, member.review

    @cached_property
    def members(self) -> dict[int, Member]:
        return self.review.members.select_related("user").in_bulk()

    def may_see(self, made: Decision | Remark) -> bool:
        return made.member_id == self.member.pk or not self.review.is_blind(made.stage)

    @property
    def visible(self) -> Q:
        """The same for rows of votes or remarks."""
        return Q(member=self.member) | Q(
            member__review=self.review, stage__lt=self.review.blind_from
        )

    def view(self, record: Record, stage: Stage, whole_log: list[Decision]) -> View:
        log = [each for each in whole_log if each.stage == stage]
        is_blind = self.review.is_blind(stage)
        votes = list(filter(self.may_see, votes_in(log)))
        own = next(
            (v for v in votes[::-1] if v.member_id == self.member.pk and not v.is_final), None
        )
        reason = (own.reason if own else "") if is_blind else record.reason(stage)
        state = None if is_blind else record.state(stage)
        return View(stage, state, reason, list(filter(self.may_see, log)), votes, own)

    def stages_of(self, record: Record) -> list[Stage]:
        goes_on = record.state_1 == State.INCLUDE and not self.review.is_blind(Stage.ABSTRACT)
        return list(Stage)[: 1 + goes_on]

    def rows(self, record_ids: Sequence[int]) -> Iterator[Row]:
        for ids in batched(record_ids):
            records, said, logs = (
                self.review.records.in_bulk(ids),
                texts.citations_of(ids),
                logs_of(ids),
            )
            group = Record.objects.filter(Q(pk__in=ids) | Q(duplicate_of__in=ids))
            remarks = defaultdict(list)
            for remark in (
                Remark.objects.filter(record__in=group).select_related("record").order_by("pk")
            ):
                if self.may_see(remark):
                    remark.member = self.members[remark.member_id]
                    remarks[remark.record.duplicate_of_id or remark.record_id].append(remark)
            for pk in filter(records.__contains__, ids):
                for made in logs[pk]:
                    made.member = self.members[made.member_id]
                views = {
                    s.value: self.view(records[pk], s, logs[pk])
                    for s in self.stages_of(records[pk])
                }
                yield Row(records[pk], said[pk], views, remarks[pk])

    def row(self, record: Record) -> Row:
        return next(self.rows([record.pk]))

    @cached_property
    def ranks(self) -> dict[int, int]:
        """The order in which records were served, and then that in which they would be."""
        served = self.review.in_stage(Stage.ABSTRACT).filter(position__gt=0).order_by("position")
        if self.review.is_blind(Stage.ABSTRACT):  # The rest moves with a colleague's decisions.
            ids = dict.fromkeys(
                served.filter(votes__member=self.member).values_list("pk", flat=True)
            )
        else:
            ids = dict.fromkeys(
                [*served.values_list("pk", flat=True), *ranked_ids(self.review).tolist()]
            )
        return {pk: rank for rank, pk in enumerate(ids, 1)}
