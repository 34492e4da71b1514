import random

import numpy as np
import pytest
from buscarpy import calculate_h0
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.metrics import cohen_kappa_score

from corpus.citation import Citation
from litrec.screening.agreement import share_and_kappa
from litrec.screening.learning import learner, simulation, stopping
from litrec.screening.learning.features import Features
from tests.litrec.screening.records import QUESTION, as_csv, made_up

DRAWS = st.tuples(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(0, 150)).map(
    lambda pair: pair[0] + [False] * pair[1]
)


def features_of(rows):
    return Features([Citation(title=row["title"], abstract=row["abstract"]) for row in rows])


@given(DRAWS, st.integers(10, 400), st.sampled_from([80, 90, 95, 99]))
def test_p_values_are_buscarpys(labels, left, recall):
    # There, floating point can put a whole quotient on either side.
    assume(sum(labels) * 100 % recall)
    theirs = calculate_h0(np.array(labels, int), len(labels) + left, recall / 100)
    ours = stopping.p_value(labels, len(labels) + left, recall)
    assert ours == pytest.approx(np.nan_to_num(theirs), abs=1e-9)


@given(DRAWS, st.integers(0, 30))
def test_the_first_stop_is_that_of_a_test_after_every_record(labels, left):
    goal, total = stopping.Goal(80, 80), len(labels) + left
    stops = (
        n for n in range(1, len(labels)) if goal.is_met(stopping.p_value(labels[:n], total, 80))
    )
    assert stopping.first_stop(labels, total, goal) == next(stops, len(labels))


@given(st.lists(st.tuples(*[st.sampled_from("iem")] * 2), min_size=2))
def test_kappa_is_scikit_learns(pairs):
    assume(len({each for pair in pairs for each in pair}) > 1)
    assert share_and_kappa(pairs)[1] == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_loss_and_work_saved_at_the_extremes():
    assert simulation.loss_and_wss95([True] * 20 + [False] * 80) == pytest.approx((0, 0.76))
    assert simulation.loss_and_wss95([False] * 80 + [True] * 20) == pytest.approx((1, -0.04))
    assert simulation.loss_and_wss95([False] * 3) == (None, None)


def test_the_scores_are_those_of_weighted_ridge_regression():
    features, rows = features_of(made_up(80)), np.arange(40)
    included = np.array([random.Random(int(n)).random() < 0.2 for n in rows])
    weights = learner.WEIGHT * np.where(included, (~included).sum() / included.sum(), 1)
    model = Ridge().fit(features.terms[rows].toarray(), 2 * included - 1, weights)
    ours = learner.ridge_scores(features, rows, included)
    assert np.corrcoef(ours, model.predict(features.terms.toarray()))[0, 1] > 0.99


def test_the_question_alone_ranks_and_a_record_without_an_abstract_is_not_buried():
    rows = made_up(100)
    for row in rows[50:60]:
        row["abstract"] = ""
    features, relevant = features_of(rows), set(range(9, 100, 10))
    assert {*learner.order(features, {}, features.likeness_to(QUESTION, None))[:5]} < relevant
    assert {
        *learner.order(features, {9: True, 19: True, 0: False, 1: False}, None)[:10]
    } == relevant
    assert sorted(
        learner.order(features_of([{"title": "", "abstract": ""}] * 3), {0: True, 1: False}, None)
    ) == [0, 1, 2]


def test_a_record_with_no_text_comes_before_most_that_look_irrelevant():
    rows = made_up(100)
    rows[50] |= {"title": "", "abstract": ""}
    order = learner.order(features_of(rows), {9: True, 19: True, 0: False, 1: False}, None)
    assert 10 <= order.tolist().index(50) <= 30


def test_simulate_keeps_every_row(shell):
    rows = made_up(120)
    rows[5] |= {"pmid": "", "title": "", "abstract": ""}
    rows[7] = rows[6]
    path = shell.write("review.csv", as_csv(rows))
    result = shell.json("simulate", path, "--priors", "9,0", "--question", QUESTION)
    assert (result["order"][:2], sorted(result["order"])) == ([9, 0], list(range(120)))
    assert (result["loss"], result["wss95"]) == (0, pytest.approx(0.95 - 11 / 118))
    served = [row % 10 == 9 for row in result["order"][2 : result["stopped_at"]]]
    assert stopping.p_value(served, 120, 95) < 0.025 <= stopping.p_value(served[:-1], 120, 95)
    assert "no row 120" in shell.run("simulate", path, "--priors", "120", status=1).stderr
    rows[3]["label_included"] = "perhaps"
    assert (
        "Row 3 has the label"
        in shell.run("simulate", shell.write("bad.csv", as_csv(rows)), status=1).stderr
    )
