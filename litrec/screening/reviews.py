"""Starting a review, its protocol and its team."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from corpus.access import visible_to
from corpus.errors import NotFound, Refusal
from corpus.locks import sole_writer
from corpus.models import Corpus
from corpus.typed import checked_line, checked_text
from litrec.people.naming import people_named
from litrec.screening.decisions import LONGEST_REASON, changing, settle
from litrec.screening.learning.stopping import PER_CENTS, Goal
from litrec.screening.models import (
    NO_STAGE,
    Decision,
    Member,
    Review,
    Stage,
    State,
    Way,
    usual_reasons,
)

MOST_REVIEWS, MOST_WORDS, MOST_REASONS = 200, 200, 30
LONGEST_TITLE, LONGEST_TEXT = 300, 10_000


@dataclass
class Protocol:
    title: str = ""
    question: str = ""
    inclusion: str = ""
    exclusion: str = ""
    include_words: list[str] = field(default_factory=list)
    exclude_words: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=usual_reasons)
    reviewers_needed: int = 1
    recall: int = Goal().recall
    confidence: int = Goal().confidence

    @classmethod
    def of(cls, review: Review) -> Protocol:
        return cls(**{name: getattr(review, name) for name in cls.__dataclass_fields__})


def items(typed: list[str], what: str, most: int) -> list[str]:
    found = list(
        dict.fromkeys(filter(None, (checked_line(e, what, LONGEST_REASON) for e in typed)))
    )
    if len(found) > most:
        raise Refusal(f"Give up to {most} {what}s.")
    return found


def fields_of(protocol: Protocol) -> dict[str, Any]:
    fields = asdict(protocol)
    for name in ("question", "inclusion", "exclusion"):
        fields[name] = checked_text(fields[name], f"{name} text", LONGEST_TEXT)
    for name in ("include_words", "exclude_words"):
        fields[name] = items([w for w in fields[name] if re.search(r"\w", w)], "word", MOST_WORDS)
    fields["reasons"] = items(protocol.reasons, "reason", MOST_REASONS) or usual_reasons()
    from_question = Truncator(" ".join(fields["question"].split())).chars(100)
    fields["title"] = checked_line(protocol.title, "title", LONGEST_TITLE) or from_question
    if not fields["title"]:
        raise Refusal("Give the review a question or a title.")
    if protocol.reviewers_needed not in (1, 2):
        raise Refusal("Each record is screened by 1 or 2 people.")
    if protocol.recall not in PER_CENTS or protocol.confidence not in PER_CENTS:
        raise Refusal("The recall target and the confidence are whole numbers from 50 to 99.")
    return fields


def blind_from(protocol: Protocol) -> int:
    return Stage.ABSTRACT if protocol.reviewers_needed > 1 else NO_STAGE


def memberships(user: Any) -> QuerySet[Member]:
    return Member.objects.filter(user=user, is_active=True).select_related("review", "user")


def member_of(user: Any, review_id: int) -> Member:
    named = Review.objects.filter(pk=review_id)
    if user.is_authenticated and (member := memberships(user).filter(review__in=named).first()):
        return member
    raise NotFound("There is no such review.")


def team_of(review: Review) -> QuerySet[Member]:
    return review.members.filter(is_active=True, user__is_active=True).select_related("user")


def may_lead(member: Member) -> bool:
    """When no lead is left, everyone may."""
    return member.is_lead or not team_of(member.review).filter(is_lead=True).exists()


def require_lead(member: Member) -> None:
    if not may_lead(member):
        raise Refusal("Only a lead of this review can do that.")


def start(user: Any, protocol: Protocol, colleagues: str = "") -> Member:
    with sole_writer("reviews"):
        if memberships(user).filter(is_lead=True).count() >= MOST_REVIEWS:
            raise Refusal(f"You lead the most reviews that one can, {MOST_REVIEWS}.")
        review = Review.objects.create(blind_from=blind_from(protocol), **fields_of(protocol))
        lead = review.members.create(user=user, is_lead=True)
        invite(lead, colleagues)
    return lead


def revise(lead: Member, protocol: Protocol) -> None:
    require_lead(lead)
    review, fields = lead.review, fields_of(protocol)
    with changing(review):
        is_other_mode = protocol.reviewers_needed != review.reviewers_needed
        review.touch(**fields, **({"blind_from": blind_from(protocol)} if is_other_mode else {}))
        review.refresh_from_db()
        if is_other_mode:
            # In single screening, everyone sees what has been decided.
            made = Decision.objects.filter(member__review=review).exclude(way=Way.IMPORTED)
            note_opened(review, set(made.values_list("stage", flat=True)))
            decided = review.in_stage(Stage.ABSTRACT).exclude(
                state_1=State.OPEN, state_2=State.OPEN
            )
            settle(review, list(decided.values_list("pk", flat=True)))


def set_blind(lead: Member, first_blind_stage: int) -> None:
    require_lead(lead)
    review = lead.review
    with changing(review):
        if review.reviewers_needed == 1 or not 1 <= first_blind_stage <= NO_STAGE:
            raise Refusal("Only double screening is blind.")
        review.touch(blind_from=first_blind_stage)
        note_opened(review, range(1, first_blind_stage))


def note_opened(review: Review, stages: Iterable[int]) -> None:
    last = Decision.objects.filter(member__review=review).aggregate(id=Max("pk", default=0))["id"]
    opened = {str(stage): [f"{timezone.now():%Y-%m-%d}", last] for stage in stages}
    review.touch(unblinded=opened | review.unblinded)


def invite(lead: Member, names: str) -> None:
    require_lead(lead)
    review = lead.review
    with changing(review):
        needed = {
            pk for ids in review.sources.values_list("closed_corpora", flat=True) for pk in ids
        }
        for person in people_named(names):
            closed = Corpus.objects.filter(pk__in=needed).exclude(
                pk__in=visible_to(person, archived=True).corpus_ids
            )
            if closed.exists():
                raise Refusal(f"This review has records of a corpus that is closed to {person}.")
            review.members.update_or_create(user=person, defaults={"is_active": True})


def change_member(by: Member, member_id: int, action: str) -> None:
    """The decisions of whoever goes stay, under their name."""
    if not (action == "remove" and member_id == by.pk):
        require_lead(by)
    with changing(by.review):
        member = by.review.members.filter(pk=member_id, is_active=True)
        member.update(is_lead=action == "lead", is_active=action != "remove")
        if not team_of(by.review).exists():
            raise Refusal("You are the last of the team. Delete the review instead.")


def delete(lead: Member) -> None:
    require_lead(lead)
    with changing(lead.review):
        lead.review.delete()


def forget(user: Any) -> None:
    """Reviews that are theirs alone go. In others, their decisions stay without a name."""
    for member in Member.objects.filter(user=user).select_related("review"):
        with changing(review := member.review):
            if (
                review.members.filter(is_active=True)
                .exclude(pk=member.pk)
                .exclude(user=None)
                .exists()
            ):
                member.remarks.all().delete()
                Member.objects.filter(pk=member.pk).update(
                    user=None, is_active=False, is_lead=False
                )
            else:
                review.delete()


def as_json(review: Review) -> dict[str, Any]:
    return {
        "id": review.pk,
        **asdict(Protocol.of(review)),
        "blind_stages": [stage for stage in Stage.values if review.is_blind(stage)],
        "team": [{"name": str(each), "is_lead": each.is_lead} for each in team_of(review)],
    }
