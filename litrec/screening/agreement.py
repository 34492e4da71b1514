"""Cohen's kappa, for each two people who have screened the same records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from litrec.screening.models import Member, Review, Vote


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
    """On their own decisions, which resolving a conflict leaves as they were."""
    if review.is_blind(stage):
        return []
    members = review.members.select_related("user").in_bulk()
    said: dict[int, dict[int, str]] = defaultdict(dict)
    votes = Vote.objects.filter(member__in=members, stage=stage, is_final=False).order_by("pk")
    for member, record, verdict in votes.values_list("member", "record", "verdict"):
        said[member][record] = verdict
    found = []
    for first, second in combinations(sorted(said), 2):
        if pairs := [
            (said[first][pk], said[second][pk]) for pk in said[first].keys() & said[second]
        ]:
            found.append(
                Agreement(members[first], members[second], len(pairs), *share_and_kappa(pairs))
            )
    return found
