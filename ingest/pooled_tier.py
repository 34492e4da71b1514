"""The pooled tier: in a large library, a quick vector for each paper that waits for the encoder."""

import random
import secrets
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from corpus import changes, engines, stages, vectors
from corpus.batches import batched
from corpus.locks import Busy, library_lock
from corpus.models import ModelFile, ModelVersion, Paper, Stage
from ingest import claims
from ingest.work import Batch

if TYPE_CHECKING:
    from biotext.pooling import TermTable

POOL_BATCH = 1000


def encoded() -> QuerySet[Paper]:
    space = stages.active_id(Stage.ENCODED) or -1
    return Paper.objects.filter(is_deleted=False, encoded_with=space)


def at_least(papers: QuerySet[Paper], count: int) -> bool:
    return papers.order_by()[:count].count() >= count


def is_worth_fitting() -> bool:
    """A fit takes about as long as encoding a tenth to a quarter of the sample."""
    waiting = stages.pending(Stage.POOLED)
    return not stages.active(Stage.POOLED) and at_least(waiting, max(1, settings.POOL_SAMPLE // 10))


def at_random(papers: QuerySet[Paper], count: int) -> list[int]:
    """Up to `count` ids, by probing: sorting a large table at random takes too long."""
    ids = Paper.objects.order_by("pk").values_list("pk", flat=True)
    span = range(ids.first() or 1, (ids.last() or 0) + 1)
    found: list[int] = []
    for probes in batched(random.sample(span, min(len(span), 20 * count)), 5000):
        hits = set(papers.filter(pk__in=probes).values_list("pk", flat=True))
        found += [pk for pk in probes if pk in hits]
        if len(found) >= count:
            break
    return found[:count]


def next_of_sample(count: int, without: Collection[int]) -> list[int]:
    """A large library is first encoded at random, so that the table suits all of it."""
    is_large = at_least(Paper.objects.filter(is_deleted=False), settings.POOL_SAMPLE + 1)
    if not (is_large and is_worth_fitting()):
        return []
    sample = at_random(stages.pending(Stage.ENCODED), count + len(without))
    return [pk for pk in sample if pk not in without][:count]


def has_work() -> bool:
    if stages.active(Stage.POOLED):
        return stages.pending(Stage.POOLED).exists()
    return is_worth_fitting() and at_least(encoded(), settings.POOL_SAMPLE)


def work(space: ModelVersion) -> bool:
    if not (version := stages.active(Stage.POOLED)):
        try:
            with library_lock("fitting", wait=False):
                version = stages.active(Stage.POOLED) or fit(space)
        except Busy:
            return False

    def choose(taken: set[int]) -> list[int]:
        waiting = stages.pending(Stage.POOLED).values_list("pk", flat=True)
        return [pk for pk in waiting[: POOL_BATCH + len(taken)] if pk not in taken][:POOL_BATCH]

    with claims.claimed(choose) as paper_ids:
        if paper_ids:
            batch = Batch(paper_ids)
            pooled = table(version.fingerprint).pool(batch.articles)
            batch.save_vectors(pooled, space.pk, pooled_with=version.pk)
    return bool(paper_ids)


def fit(space: ModelVersion) -> ModelVersion:
    from biotext import pooling

    size = settings.POOL_SAMPLE
    sample, targets = [], []
    for ids in batched(encoded().values_list("pk", flat=True)[:size]):
        batch, stored = Batch(ids), vectors.load(ids, space.pk)
        for paper_id, article in zip(batch.ids, batch.articles, strict=True):
            if paper_id in stored:
                sample.append(article)
                targets.append(stored[paper_id])
    waiting = batched(at_random(stages.pending(Stage.POOLED), size))
    others = [article for ids in waiting for article in Batch(ids).articles]
    packed = pooling.fit(sample, np.stack(targets), others, engines.encoder_of(space)).pack()
    with changes.writing():
        if stages.active_id(Stage.ENCODED) != space.pk:
            raise Busy  # The encoder was changed meanwhile.
        name = f"fitted on {len(sample):,} papers"
        version = stages.activate(Stage.POOLED, name, secrets.token_hex(8))
        ModelFile.objects.filter(version__stage=Stage.POOLED).delete()
        ModelFile.objects.create(version=version, kind="term-table", content=packed)
    return version


@lru_cache(maxsize=1)
def table(fingerprint: str) -> TermTable:
    from biotext.pooling import TermTable

    return TermTable.unpack(bytes(ModelFile.objects.get(version__fingerprint=fingerprint).content))
