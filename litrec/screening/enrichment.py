"""Entities and vectors for a review's records. Screening begins without them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from django.db.models import F

from biotext.annotation import Annotation
from biotext.encoders import Article
from biotext.errors import Unavailable
from corpus import concepts, engines, names, stages, vectors
from corpus.batches import batched, insert
from corpus.locks import Busy, library_lock, sole_writer
from corpus.models import Stage
from corpus.papers import FullPaper
from ingest import stage_models
from litrec.screening import meaning, texts
from litrec.screening.models import Reading, Review
from litrec.screening.serving import ranked_ids

BATCH = 128
# The records that are about to be read get their entities before any others.
SOON = 256


class Entities(msgspec.Struct):
    annotation: Annotation
    names: dict[str, str]


def packed(annotation: Annotation, known: Mapping[str, str]) -> str:
    own = {
        each.concept: known[each.concept] for each in annotation.mentions if each.concept in known
    }
    return msgspec.json.encode(Entities(annotation, own)).decode()


def entities_of(record_id: int) -> Entities | None:
    stored = Reading.objects.filter(pk=record_id).values_list("annotation", flat=True).first()
    return msgspec.json.decode(stored, type=Entities) if stored else None


def queue(records: Mapping[int, FullPaper | None]) -> None:
    """A copy of a library's paper brings along what the models have made of that."""
    space = stages.active_id(Stage.ENCODED)
    for ids in batched(records):
        papers = [paper for pk in ids if (paper := records[pk])]
        known, encoded = concepts.names_in(papers), vectors.load([p.id for p in papers], space)
        rows = []
        for pk in ids:
            paper = records[pk]
            entities = packed(paper.annotation, known) if paper and paper.annotation else ""
            has_vector = paper is not None and paper.id in encoded
            vector = (
                encoded[paper.id].astype(vectors.STORED_AS).tobytes()
                if paper and has_vector
                else b""
            )
            rows.append((pk, entities, bool(entities), vector, space * has_vector))
        insert(Reading, ("record_id", "annotation", "is_annotated", "vector", "space"), rows)


def save(before: dict[int, Any], values: list[dict[str, Any]]) -> None:
    """Less the records whose text has changed meanwhile."""
    with sole_writer("readings"):
        now = texts.citations_of(before)
        for (pk, said), fields in zip(before.items(), values, strict=True):
            if pk in now and now[pk].text == said.text:
                Reading.objects.filter(pk=pk).update(**fields)


def annotate(record_ids: list[int]) -> None:
    annotator, said = (
        engines.annotator_of(stage_models.ready(Stage.ANNOTATED)),
        texts.citations_of(record_ids),
    )
    articles = [Article(each.title, each.abstract) for each in said.values()]
    annotations, found = annotator.annotate(articles, names.corrections())
    known = {each.id: each.name for each in found}
    save(said, [{"annotation": packed(each, known), "is_annotated": True} for each in annotations])


def encode(record_ids: list[int]) -> None:
    version, said = stage_models.ready(Stage.ENCODED), texts.citations_of(record_ids)
    rows = meaning.of_records(engines.encoder_of(version), list(said.values())).astype(
        vectors.STORED_AS
    )
    save(said, [{"vector": row.tobytes(), "space": version.pk} for row in rows])
    waiting = Reading.objects.filter(space__in=stages.outdated_ids(Stage.ENCODED))
    for review in Review.objects.filter(records__in=record_ids).distinct():
        if not waiting.filter(record__review=review).exists():
            review.touch(records_version=F("records_version") + 1)


def soon_to_be_read() -> list[int]:
    plain = Reading.objects.filter(is_annotated=False).values_list("pk", flat=True)
    if plain.exists():
        for review in Review.objects.filter(pk__in=plain.values("record__review")):
            if ids := list(plain.filter(pk__in=ranked_ids(review)[:SOON].tolist())):
                return ids
    return []


def do_a_batch(blocked: set[Stage], **_: Any) -> bool:
    """Whether there was one."""
    ids = Reading.objects.values_list("pk", flat=True)
    steps = [
        (Stage.ANNOTATED, annotate, soon_to_be_read),
        (
            Stage.ENCODED,
            encode,
            lambda: ids.filter(space__in=stages.outdated_ids(Stage.ENCODED))[:BATCH],
        ),
        (Stage.ANNOTATED, annotate, lambda: ids.filter(is_annotated=False)[: 2 * BATCH]),
    ]
    with suppress(Busy), library_lock("readings", wait=False):
        for stage, step, waiting in steps:
            if stage not in blocked and (batch := list(waiting())):
                try:
                    step(batch)
                    return True
                except Unavailable:
                    blocked.add(stage)
    return False
