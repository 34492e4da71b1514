"""Screening a review whose decisions are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litrec.screening.learning import learner, schedule, stopping
from litrec.screening.learning.features import Features, Scores


class Simulation(NamedTuple):
    order: list[int]
    # Over the rows besides the priors. None if those are all included, or none is.
    loss: float | None
    wss95: float | None
    stopped_at: int


def screened(
    features: Features, labels: Sequence[bool], priors: Sequence[int], question: Scores | None
) -> list[int]:
    known = {row: labels[row] for row in priors}
    while len(known) < len(labels):
        trained_on = len(known)
        ranked = learner.order(features, known, question)
        for row in ranked[~np.isin(ranked, list(known))].tolist():
            known[row] = labels[row]
            if schedule.is_due(trained_on, len(known) - trained_on, labels[row]):
                break
    return list(known)


def loss_and_wss95(labels: Sequence[bool]) -> tuple[float | None, float | None]:
    """As ASReview defines the loss; Cohen et al. 2006 for the work saved."""
    found, total = np.cumsum(labels), len(labels)
    if not 0 < (included := sum(labels)) < total:
        return None, None
    best = included * (total - (included - 1) / 2)
    needed = np.searchsorted(100 * found, 95 * included) + 1
    return float((best - found.sum()) / (included * (total - included))), float(
        0.95 - needed / total
    )


def simulate(
    features: Features,
    labels: Sequence[bool],
    priors: Sequence[int],
    question: Scores | None,
    goal: stopping.Goal,
) -> Simulation:
    """As on the page, the priors are no evidence for stopping."""
    order = screened(features, labels, priors, question)
    served = [labels[row] for row in order[len(priors) :]]
    stop = stopping.first_stop(served, len(labels), goal)
    return Simulation(order, *loss_and_wss95(served), len(priors) + stop)
