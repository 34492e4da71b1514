"""The numbers of a PRISMA 2020 flow diagram. Each box is the one before, less what left it."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from corpus.errors import Refusal
from litrec.screening.decisions import changing
from litrec.screening.models import Record, Review, Source, Stage, State, Way


@dataclass(frozen=True)
class Flow:
    sources: dict[str, int]
    identified: int
    duplicates: int
    # With no decision at all.
    unscreened: int
    screened: int
    excluded: int
    excluded_in_bulk: int
    # A conflict, a maybe, or one of two decisions.
    undecided: int
    sought: int
    not_retrieved: int
    not_assessed: int
    assessed: int
    excluded_by_reason: dict[str, int]
    undecided_in_full: int
    included: int


def tally(records: QuerySet[Record], column: str) -> Counter[str]:
    return Counter(dict(records.values_list(column).annotate(Count("pk")).order_by(column)))


def flow_of(review: Review) -> Flow:
    """Full texts count as not yet assessed while their stage is blind."""
    with changing(review):  # So that all the counts are of one moment.
        if review.is_blind(Stage.ABSTRACT):
            raise Refusal("The report would show colleagues’ decisions. Lift the blind first.")
        sources: Counter[str] = Counter()
        for name, found in review.sources.filter(status=Source.Status.DONE).values_list(
            "name", "found"
        ):
            sources[name] += found
        first, sought = (
            tally(review.in_stage(Stage.ABSTRACT), "state_1"),
            review.in_stage(Stage.FULL_TEXT),
        )
        shown = (
            sought.none()
            if review.is_blind(Stage.FULL_TEXT)
            else sought.exclude(state_2=State.OPEN)
        )
        second, reasons = (
            tally(shown, "state_2"),
            tally(shown.filter(state_2=State.EXCLUDE), "reason_2"),
        )
        in_bulk = (
            review.in_stage(Stage.ABSTRACT).filter(state_1=State.EXCLUDE, way=Way.BULK).count()
        )
        duplicates = review.records.exclude(duplicate_of=None).count()

    def undecided(states: Counter[str]) -> int:
        return states[State.CONFLICT] + states[State.MAYBE] + states[State.HALF]

    return Flow(
        sources=dict(sources),
        identified=sources.total(),
        duplicates=duplicates,
        unscreened=first[State.OPEN],
        screened=first.total() - first[State.OPEN],
        excluded=first[State.EXCLUDE],
        excluded_in_bulk=in_bulk,
        undecided=undecided(first),
        sought=first[State.INCLUDE],
        not_retrieved=second[State.MISSING],
        not_assessed=first[State.INCLUDE] - second.total(),
        assessed=second.total() - second[State.MISSING],
        excluded_by_reason=dict(reasons.most_common()),
        undecided_in_full=undecided(second),
        included=second[State.INCLUDE],
    )
