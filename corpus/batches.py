from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet

SIZE = 500


def batched[Item](items: Iterable[Item], size: int = SIZE) -> Iterator[list[Item]]:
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


def insert(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence],
    using: str = DEFAULT_DB_ALIAS,
) -> None:
    """Without model instances, which cost several times what the database does."""
    database = connections[using]
    target = f"{model._meta.db_table} ({', '.join(map(database.ops.quote_name, columns))})"
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            with database.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join("%s" for _ in columns)
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", list(rows))
