"""The screening learner and stopping rule on the labelled reviews, beside ASReview's results."""

import json
import os
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

import django
import numpy as np

from benchmarks import harness
from biotext import encoders
from litrec.screening.learning import features, learner
from litrec.screening.learning.simulation import Simulation, simulate
from litrec.screening.learning.stopping import Goal, first_stop

RUNS = 3
# Gains that count the same: a tenth of ASReview's loss, and a twentieth of the work.
LOSS_STEP, WSS_STEP = 0.0085, 0.05
# What `--choose` tries beside the defaults.
ALTERNATIVES = {
    "no vectors": patch.object(features, "MEANING_WEIGHT", 0),
    "vectors 0.3": patch.object(features, "MEANING_WEIGHT", 0.3),
    "no neighbours": patch.object(learner, "NEIGHBOURS_WEIGHT", 0),
    "no years": patch.object(features, "YEAR_WEIGHT", 0),
    "no authors": patch.dict(features.WEIGHTS, authors=0),
    "no headings": patch.dict(features.WEIGHTS, headings=0),
    "no pairs": patch.dict(features.WEIGHTS, pairs=0),
    "title 0.2": patch.dict(features.WEIGHTS, title=0.2),
    "weight 0.05": patch.object(learner, "WEIGHT", 0.05),
    "weight 0.5": patch.object(learner, "WEIGHT", 0.5),
}


def starts_of(labels: list[bool]) -> list[list[int]]:
    """Run k starts from the k-th included row and the k-th excluded one."""
    sides = np.flatnonzero(labels), np.flatnonzero(np.logical_not(labels))
    return [[int(side[k]) for side in sides] for k in range(RUNS)]


class Review:
    """The calls of `litrec simulate`, with one encoding for all runs."""

    def __init__(self, path: Path, encoder: encoders.Encoder, work: Path) -> None:
        from litrec.screening import labelled, meaning

        self.citations, self.labels = labelled.read(path)
        kept = work / f"{path.name}-{encoder.version}.npy"
        if not kept.exists():
            np.save(kept, meaning.of_records(encoder, self.citations))
        self.vectors, self.starts = np.load(kept), starts_of(self.labels)
        self.encode_question = lambda question: meaning.of_question(encoder, question)

    def runs(self, question: str = "", starts: list[list[int]] | None = None) -> list[Simulation]:
        matrix = features.Features(self.citations)
        matrix.use_vectors(self.vectors)
        asked = matrix.likeness_to(question, self.encode_question(question))
        return [
            simulate(matrix, self.labels, each, asked, Goal()) for each in starts or self.starts
        ]


def scores_of(runs: list[Simulation]) -> np.ndarray:
    return np.mean([[each.loss, each.wss95] for each in runs], axis=0)


def report(name: str, scores: list) -> None:
    loss, saved = np.mean(scores, axis=0)
    print(f"{name:44} loss {loss:.4f}  WSS@95 {saved:.3f}", flush=True)


def report_stopping(name: str, orders: list[list[bool]], priors: int) -> None:
    """With litrec's bar, and with the plain one of 0.05, which is that of 90% confidence here."""
    for goal in (Goal(), Goal(confidence=90)):
        stops = [priors + first_stop(each[priors:], len(each), goal) for each in orders]
        recalls = np.array([sum(e[:at]) / sum(e) for e, at in zip(orders, stops, strict=True)])
        saved = 1 - np.mean(np.divide(stops, list(map(len, orders))))
        print(f"{name}, p < {goal.bar}: 95% recall in {sum(recalls >= 0.95)} of {len(orders)}")
        print(f"  the least recall {recalls.min():.1%}, work saved {saved:.1%}", flush=True)


def report_places(runs: list[tuple[Review, Simulation]]) -> None:
    places = defaultdict(list)
    for review, run in runs:
        for place, row in enumerate(run.order[2:]):
            said = review.citations[row]
            kind = "an abstract" if said.abstract else "only a title" if said.title else "no text"
            places[kind] += [place / len(run.order)] * review.labels[row]
    for kind, each in places.items():
        print(f"{len(each) / RUNS:.0f} includes with {kind}: median place {np.median(each):.1%}")


def choose(reviews: dict[str, Review], defaults: list[np.ndarray]) -> None:
    """Each review is scored with the setting that does best on all the others."""
    table = {"the defaults": defaults}
    for name, change in ALTERNATIVES.items():
        with change:
            table[name] = [scores_of(each.runs()) for each in reviews.values()]
        report(name, table[name])
    scores = np.array(list(table.values()))
    costs = scores[:, :, 0] / LOSS_STEP - scores[:, :, 1] / WSS_STEP
    chosen = (costs.sum(axis=1, keepdims=True) - costs).argmin(axis=0)
    report("chosen with each review left out", scores[chosen, range(len(reviews))])
    print(f"  {dict(Counter(list(table)[each] for each in chosen))}")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--choose", action="store_true", help="also try other settings")
    options = parser.parse_args()
    folder, library = (
        options.data / "screening",
        harness.Library(options.work, options.data, "simulation"),
    )
    os.environ.update(library.env, DJANGO_SETTINGS_MODULE="litrec.settings")
    django.setup()
    theirs, questions = (
        json.loads((folder / f"{n}.json").read_text()) for n in ("asreview", "questions")
    )
    encoder = encoders.load_encoder(harness.MINILM, options.work / "models")
    reviews = {name: Review(folder / f"{name}.csv.gz", encoder, options.work) for name in theirs}
    runs = {name: review.runs() for name, review in reviews.items()}
    ours = {name: scores_of(each) for name, each in runs.items()}
    peers = [[each["loss"], each["wss95"]] for each in theirs.values()]
    for name, peer in zip(ours, peers, strict=True):
        print("{:30} {:.4f} {:.3f}   ASReview {:.4f} {:.3f}".format(name, *ours[name], *peer))
    report("litrec", list(ours.values()))
    report("ASReview", peers)
    report("those with a question, without it", [ours[name] for name in questions])
    for name, starts in {"with it": None, "with it, and no starting record": [[]]}.items():
        report(f"  {name}", [scores_of(reviews[n].runs(q, starts)) for n, q in questions.items()])
    pairs = [(reviews[name], run) for name, each in runs.items() for run in each]
    report_stopping("ranked", [np.take(r.labels, run.order).tolist() for r, run in pairs], 2)
    chance = np.random.default_rng(0)
    report_stopping("shuffled", [chance.permutation(r.labels).tolist() for r, _ in pairs * 4], 0)
    report_places(pairs)
    if options.choose:
        choose(reviews, list(ours.values()))


if __name__ == "__main__":
    main()
