"""Ordering records by the decisions so far. The page and `litrec simulate` both use this."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from litrec.screening.learning.features import Features, Scores, standard

# An excluded record's weight against the penalty. The included together weigh as much as those.
WEIGHT = 0.15
INTERCEPT = 3.0
# An oddly worded include is often like other records that score well.
NEIGHBOURS_WEIGHT = 0.4
TOLERANCE, MOST_STEPS = 0.01, 40
# The question counts this much beside the model at first, and half of that after so many includes.
QUESTION_WEIGHT, QUESTION_HALVED_AFTER = 1.0, 10
# A record with no text is as likely as any, and so comes about where the yield falls to the mean.
PLACE_WITHOUT_TEXT = 0.25


def ridge_scores(features: Features, rows: NDArray[np.intp], included: NDArray[np.bool_]) -> Scores:
    """Weighted ridge regression on ±1, in its dual form, by conjugate gradients."""
    terms, meaning = features.terms[rows], features.meaning[rows]
    transposed = terms.T
    slack = np.float32(np.where(included, included.sum() / (~included).sum(), 1) / WEIGHT)

    # Not BLAS, whose threads cost more than they save here.
    def projected(duals: Scores, onto_terms: object, onto_meaning: Scores) -> Scores:
        by_meaning = np.einsum("ik,k->i", onto_meaning, np.einsum("i,ik->k", duals, meaning))
        return onto_terms @ (transposed @ duals) + by_meaning

    def system(duals: Scores) -> Scores:
        return projected(duals, terms, meaning) + INTERCEPT * duals.sum() + slack * duals

    def operator(function: object) -> LinearOperator:
        return LinearOperator((len(rows), len(rows)), function, dtype=np.float32)

    targets = np.where(included, 1, -1).astype(np.float32)
    rough = operator(lambda residual: residual / (1 + slack))
    duals, _ = cg(operator(system), targets, rtol=TOLERANCE, maxiter=MOST_STEPS, M=rough)
    return projected(duals, features.terms, features.meaning)


def order(
    features: Features, labels: Mapping[int, bool], question: Scores | None
) -> NDArray[np.intp]:
    """Every row, the most promising first. With nothing to go by, the order is by lot."""
    rows, included = np.fromiter(labels, np.intp), np.fromiter(labels.values(), bool)
    scores = np.zeros(features.size, np.float32)
    if included.all() and len(rows):
        scores = standard(features.terms @ features.terms[rows].mean(axis=0).A1)
    elif included.any():
        scores = standard(ridge_scores(features, rows, included))
        if features.neighbours is not None:
            scores = standard(scores + NEIGHBOURS_WEIGHT * scores[features.neighbours].mean(axis=1))
    if question is not None:
        fading = QUESTION_HALVED_AFTER / (QUESTION_HALVED_AFTER + included.sum())
        scores = scores + QUESTION_WEIGHT * fading * question
    if scores.any():
        scores[~features.has_text] = np.quantile(scores, 1 - PLACE_WITHOUT_TEXT)
    lots = np.random.default_rng(0).permutation(features.size)
    return lots[np.argsort(-scores[lots], kind="stable")]
