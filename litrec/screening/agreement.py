"""Cohen's kappa, for each two people who have screened the same records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from django.db.models import Q

from litrec.screening.models import UNDO, Decision, Member, Review, Way


class Agreement(NamedTuple):
    first: Member
    second: Member
    records: int
    share: float
    # None where both gave one and the same answer throughout.
    kappa: float | None


def share_and_kappa(pairs: Sequence[tuple[str, str]]) -> tuple[float, float | None]:
    share = sum(one == other for one, other in pairs) / len(pairs)
    firsts, seconds = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(firsts[verdict] * seconds[verdict] for verdict in firsts) / len(pairs) ** 2
    return share, (share - by_chance) / (1 - by_chance) if by_chance < 1 else None


def agreements(review: Review, stage: int) -> list[Agreement]:
    """On their decisions as the blind was lifted; for records screened later, on their first."""
    if review.is_blind(stage):
        return []
    members = review.members.select_related("user").in_bulk()
    _, last_blind = review.unblinded.get(str(stage), ("", 0))
    made = Decision.objects.filter(member__in=members, stage=stage, is_final=False)
    made = (
        made.exclude(verdict=UNDO)
        .exclude(way=Way.BULK)
        .filter(Q(undone_by=None) | Q(pk__lte=last_blind, undone_by__gt=last_blind))
    )
    said: dict[int, dict[int, str]] = defaultdict(dict)
    columns = "pk", "member", "record", "record__duplicate_of", "verdict"
    for pk, member, record, main, verdict in made.order_by("pk").values_list(*columns):
        if pk <= last_blind or (main or record) not in said[member]:
            said[member][main or record] = verdict
    found = []
    for first, second in combinations(sorted(said), 2):
        if pairs := [
            (said[first][pk], said[second][pk]) for pk in said[first].keys() & said[second]
        ]:
            found.append(
                Agreement(members[first], members[second], len(pairs), *share_and_kappa(pairs))
            )
    return found
