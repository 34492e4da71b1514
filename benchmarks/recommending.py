"""nDCG@20 of recommendations from a review's included papers, beside two well-known methods."""

import json
import random
import time
from collections import defaultdict

import numpy as np
import requests
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks import harness, reviews

SHOWN = 20
DISCOUNTS = 1 / np.log2(np.arange(2, SHOWN + 2))
LIKES = (5, 1, 20)
DISLIKES = 5
# A review must have this many included papers besides the liked ones.
LEAST_LEFT = 3


def ndcg(ranked: list[str], relevant: set[str]) -> float:
    gains = [each in relevant for each in ranked[:SHOWN]]
    return float(DISCOUNTS[: len(gains)] @ gains / DISCOUNTS[: len(relevant)].sum())


class Peers:
    def __init__(self, papers: list[dict], vectors: np.ndarray) -> None:
        self.ids, self.vectors = [paper["source_id"] for paper in papers], vectors
        self.rows = {each: row for row, each in enumerate(self.ids)}
        # arxiv-sanity-lite's settings.
        self.words = TfidfVectorizer(
            strip_accents="unicode",
            stop_words="english",
            token_pattern=r"(?u)\b[a-zA-Z_][a-zA-Z0-9_]+\b",
            ngram_range=(1, 2),
            max_features=20_000,
            sublinear_tf=True,
            max_df=0.1,
            min_df=5,
        ).fit_transform(f"{paper['title']} {paper['abstract']}" for paper in papers)

    def best(self, scores: np.ndarray, liked: list[str]) -> list[str]:
        order = (self.ids[row] for row in np.argsort(-scores)[: SHOWN + len(liked)])
        return [each for each in order if each not in liked]

    def mean_vector(self, liked: list[str]) -> list[str]:
        centre = self.vectors[[self.rows[each] for each in liked]].mean(axis=0)
        return self.best(self.vectors @ centre, liked)

    def svm(self, liked: list[str]) -> list[str]:
        model = LinearSVC(class_weight="balanced", C=0.01, tol=1e-6, max_iter=10_000)
        model.fit(self.words, np.isin(self.ids, liked))
        return self.best(model.decision_function(self.words), liked)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--reuse", action="store_true", help="keep the library of the last run")
    parser.add_argument("--draws", type=int, default=10)
    options = parser.parse_args()
    library, _, pooled = reviews.library_of(options.work, options.data, options.reuse)
    peers, session = Peers(*library.stored()), requests.Session()
    session.headers.update(library.token())
    questions = json.loads((options.data / "screening" / "questions.json").read_text())
    scores, seconds = defaultdict(lambda: defaultdict(list)), defaultdict(list)

    with library.serving("--no-workers") as url:

        def litrec(liked: list[str], **more: object) -> list[str]:
            asked = {"like": liked, "limit": SHOWN, **more}
            reply = session.get(f"{url}/api/v1/recommend", params=asked)
            return [each["source_id"] for each in reply.json()["results"]]

        methods = {"litrec": litrec, "mean MiniLM": peers.mean_vector, "tf-idf SVM": peers.svm}
        for review in pooled:
            if question := questions.get(review.name):
                found = litrec([], sentence=question)
                scores["the title alone, litrec"][review.name] = [ndcg(found, {*review.included})]
            for count in (each for each in LIKES if len(review.included) >= each + LEAST_LEFT):
                for draw in range(options.draws):
                    liked = random.Random(draw).sample(review.included, count)
                    relevant, found = set(review.included) - set(liked), {}
                    for name, method in methods.items():
                        start = time.perf_counter()
                        found[name] = method(liked)
                        seconds[name].append(time.perf_counter() - start)
                    if count == LIKES[0]:
                        disliked = [e for e in found["litrec"] if e in review.excluded][:DISLIKES]
                        longer = litrec(liked, limit=SHOWN + DISLIKES)
                        found["litrec, 5 hidden"] = [e for e in longer if e not in disliked]
                        found["litrec, 5 disliked"] = litrec(liked, dislike=disliked)
                    for name, ranked in found.items():
                        scores[f"{count:2} liked, {name}"][review.name].append(
                            ndcg(ranked, relevant)
                        )

    # Every other review, from the first, was tuned on.
    held_out = {review.name for review in pooled[1::2]}
    print(f"{len(peers.ids):,} papers{'':22} all   held out   reviews")
    for name, by_review in sorted(scores.items()):
        means = {review: np.mean(each) for review, each in by_review.items()}
        untouched = np.mean([means[each] for each in held_out & means.keys()])
        print(f"{name:32} {np.mean([*means.values()]):.3f}   {untouched:.3f} {len(means):8}")
    for name, each in seconds.items():
        harness.report_times(name, each)


if __name__ == "__main__":
    main()
