"""Limits on guessing passwords and on asking for mail, counted over all web nodes."""

import ipaddress
import math
from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec.models import Attempt, hashed

WINDOW = timedelta(minutes=15)


class Throttled(Refusal):
    pass


def network_of(request: HttpRequest) -> str:
    """One IPv6 subscriber has a whole /64."""
    given = request.META.get("REMOTE_ADDR", "")
    try:
        address = ipaddress.IPv6Address(given)
    except ValueError:
        return given
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def count(limits: dict[str, int]) -> list[int]:
    """Count one attempt against each limit, before it is tried, so that a burst gains nothing."""
    start = timezone.now() - WINDOW
    with sole_writer("attempts"):
        for key, most in limits.items():
            recent = Attempt.objects.filter(key=hashed(key), at__gt=start).order_by("-at")
            if blocking := recent[most - 1 : most].first():
                minutes = math.ceil((blocking.at - start) / timedelta(minutes=1))
                raise Throttled(f"Too many attempts. Try again in {minutes} min.")
        return [Attempt.objects.create(key=hashed(key)).pk for key in limits]


def guess(request: HttpRequest, account: str) -> list[int]:
    """The tightest limit is for one network, so that a stranger there cannot lock the owner out."""
    network = network_of(request)
    return count(
        {f"guess {account} {network}": 5, f"account {account}": 50, f"from {network}": 100}
    )


def forgive(attempt_ids: list[int]) -> None:
    """A right guess does not count, and clears those for its account from its network."""
    own = Attempt.objects.filter(pk__in=attempt_ids)
    Attempt.objects.filter(key__in=own.filter(pk=attempt_ids[0]).values("key")).delete()
    own.delete()


def ask_for_mail(request: HttpRequest, address: str) -> None:
    count({f"mail to {address.lower()}": 3, f"mail from {network_of(request)}": 30})


def prune() -> None:
    Attempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
