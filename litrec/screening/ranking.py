"""Training the learner on a review, in a worker."""

from contextlib import suppress
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from corpus import stages
from corpus.errors import NotFound
from corpus.locks import Busy, library_lock
from corpus.models import ModelVersion
from corpus.models import Stage as ModelStage
from corpus.vectors import STORED_AS
from litrec.screening import meaning, texts
from litrec.screening.decisions import changing
from litrec.screening.learning import learner
from litrec.screening.learning.features import Features
from litrec.screening.models import WAITING, Ranking, Reading, Review, Stage, State, Text
from litrec.screening.serving import ORDER_AS
from search.meaning import encoder_for

MOST_RECORDS_KEPT = 150_000


class Prepared(NamedTuple):
    rows: dict[int, int]
    features: Features
    # The id of the encoder whose vectors it has, or 0.
    space: int


@cached(
    LRUCache(MOST_RECORDS_KEPT, lambda each: len(each.rows)),
    lambda review: (review.pk, review.created, review.records_version),
    Lock(),
)
def prepared(review: Review) -> Prepared:
    records, space = review.in_stage(Stage.ABSTRACT), stages.active_id(ModelStage.ENCODED)
    citations = dict(texts.citations_in(Text.objects.filter(record__in=records).order_by("pk")))
    features = Features(list(citations.values()))
    readings = Reading.objects.filter(record__in=records, space=space or -1)
    if stored := dict(readings.values_list("pk", "vector")):
        blank = bytes(len(next(iter(stored.values()))))
        joined = b"".join(stored.get(pk, blank) for pk in citations)
        features.use_vectors(
            np.frombuffer(joined, STORED_AS).reshape(len(citations), -1).astype(np.float32)
        )
    rows = {pk: row for row, pk in enumerate(citations)}
    return Prepared(rows, features, space if features.vectors.size else 0)


def labels_of(review: Review) -> dict[int, bool]:
    """A first reviewer's decision counts at once, unless the order could give it away."""
    records = review.in_stage(Stage.ABSTRACT)
    resolved = records.filter(state_1__in=[State.INCLUDE, State.EXCLUDE]).values_list(
        "pk", "state_1"
    )
    begun = records.filter(state_1=State.HALF, position__gt=0, votes__stage=Stage.ABSTRACT)
    verdicts = dict([*begun.values_list("pk", "votes__verdict"), *resolved])
    return {
        pk: each == State.INCLUDE for pk, each in sorted(verdicts.items()) if each != State.MAYBE
    }


def question_of(review: Review) -> str:
    return " ".join([review.question or review.title, *review.include_words])


def rank(review: Review) -> None:
    ids, trained_on, model = np.empty(0, np.int64), 0, ""
    if review.in_stage(Stage.ABSTRACT).exists():
        rows, features, space = prepared(review)
        labels = {rows[pk]: label for pk, label in labels_of(review).items() if pk in rows}
        question, trained_on = question_of(review), len(labels)
        vector = meaning.of_question(encoder_for(space) if space else None, question)
        order = learner.order(features, labels, features.likeness_to(question, vector))
        waiting = review.in_stage(Stage.ABSTRACT).filter(state_1__in=WAITING, position=None)
        ranked = np.fromiter(rows, np.int64)[order]
        ids = ranked[np.isin(ranked, list(waiting.values_list("pk", flat=True)))]
        model = ModelVersion.objects.get(pk=space).name if space else ""
    fields = {"version": review.version, "trained_on": trained_on, "encoder": model}
    with changing(review):
        Ranking(review=review, order=ids.astype(ORDER_AS).tobytes(), **fields).save()


def rank_outdated() -> None:
    """In turns, so that no busy review holds up another."""
    outdated, is_working = Review.to_rank(), True
    while is_working:
        is_working = False
        for review_id in outdated.values_list("pk", flat=True):
            with suppress(Busy, NotFound), library_lock(f"review-{review_id}-ranking", wait=False):
                for review in outdated.filter(pk=review_id):
                    rank(review)
                    is_working = True
