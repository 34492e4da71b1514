from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db.models import QuerySet

Item = TypeVar("Item")

SIZE = 500


def batched(items: Iterable[Item], size: int = SIZE) -> Iterator[list[Item]]:
    source = iter(items)
    while batch := list(islice(source, size)):
        yield batch


def id_batches(rows: QuerySet) -> Iterator[list[int]]:
    """The rows' ids in order, with no cursor held open between batches."""
    ids = rows.order_by("pk").values_list("pk", flat=True)
    last = 0
    while batch := list(ids.filter(pk__gt=last)[:SIZE]):
        yield batch
        last = batch[-1]
