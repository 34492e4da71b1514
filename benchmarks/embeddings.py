"""Ways to embed an abstract, compared by citations, MeSH headings and topic classification."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
from fasttext import train_unsupervised
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from benchmarks import harness, ranking, reviews
from benchmarks.harness import Library
from biotext import encoders, pooling
from biotext.encoders import Article
from biotext.words import WORD, stems

NEIGHBOURS = 10
TOPICS = 20
# As in `search.similar.comparison`, which needs a library to be imported.
MEANING_WEIGHT = 0.6


def article_of(paper: dict) -> Article:
    return Article(paper["title"], paper["abstract"], paper["key_terms"])


class Judge:
    def __init__(self, papers: list[dict]) -> None:
        self.ids = [paper["pmid"] for paper in papers]
        self.cited = ranking.cited_by_each(papers)
        self.indexed = np.flatnonzero([bool(paper["mesh"]) for paper in papers])
        indexed = [papers[row] for row in self.indexed]
        self.headings = MultiLabelBinarizer().fit_transform([p["mesh"] for p in indexed]) > 0
        major = [{each["name"] for each in p["headings"] if each.get("major")} for p in indexed]
        counts = Counter(name for each in major for name in sorted(each)).most_common()
        topics = [name for name, count in counts if count < len(indexed) / 2][:TOPICS]
        self.topics = np.array([[name in each for name in topics] for each in major])

    def nearest(self, likeness: np.ndarray) -> np.ndarray:
        return np.argsort(-likeness + 1e9 * np.eye(len(likeness)), axis=1)[:, :NEIGHBOURS]

    def report(self, name: str, vectors: np.ndarray | sparse.spmatrix, note: str = "") -> None:
        vectors = normalize(vectors)
        likeness = vectors @ vectors.T
        likeness = likeness.toarray() if sparse.issparse(likeness) else likeness
        rows = zip(self.ids, self.nearest(likeness), strict=True)
        cited = ranking.ndcg({pmid: [self.ids[r] for r in each] for pmid, each in rows}, self.cited)
        likeness = likeness[np.ix_(self.indexed, self.indexed)].astype(float)
        agreement = np.mean(
            [
                (own & self.headings[near]).sum(axis=1) / (own | self.headings[near]).sum(axis=1)
                for own, near in zip(self.headings, self.nearest(likeness), strict=True)
            ]
        )
        # Ridge regression on the vectors, scaled to the same spread so that one penalty suits all.
        centred = (
            likeness - likeness.mean(axis=0) - likeness.mean(axis=1)[:, None] + likeness.mean()
        )
        predicted = cross_val_predict(
            KernelRidge(kernel="precomputed"),
            centred / centred.diagonal().mean(),
            self.topics - self.topics.mean(axis=0),
            cv=KFold(5, shuffle=True, random_state=0),
        )
        precision = average_precision_score(self.topics, predicted)
        print(f"{name:48} {cited:.3f}  {agreement:.3f}  {precision:.3f}  {note}", flush=True)


def train_fasttext(articles: list[Article], path: Path) -> str:
    lines = (" ".join(WORD.findall(each.text.lower())) for each in articles)
    (text := path.with_suffix(".txt")).write_text("\n".join(lines))
    # Each thread initialises a tenth of the vectors.
    train_unsupervised(str(text), bucket=200_000, thread=11, verbose=0).save_model(str(path))
    return str(path)


def encoded(name: str, articles: list[Article], cache: Path) -> tuple[np.ndarray, str]:
    encoder = encoders.load_encoder(encoders.canonical_name(name), cache)
    start, size = time.perf_counter(), encoder.batch_size
    batches = (articles[first : first + size] for first in range(0, len(articles), size))
    vectors = np.concatenate(list(map(encoder.encode_articles, batches)))
    return vectors, f"{len(articles) / (time.perf_counter() - start):.0f} abstracts/s"


def standard_rows(
    judge: Judge, articles: list[Article], minilm: np.ndarray, others: Library
) -> None:
    other_papers, other_vectors = others.stored()
    sample, cache = list(map(article_of, other_papers)), others.folder / "models"
    by_terms = TfidfVectorizer(analyzer=lambda each: stems(" ".join(each.key_terms)))
    judge.report("key terms, tf-idf", by_terms.fit_transform(articles))
    fasttext = train_fasttext(sample + articles, others.folder / "fasttext.bin")
    judge.report("key terms, fastText", encoded(fasttext, articles, cache)[0])
    whole = [each._replace(key_terms=()) for each in articles]
    judge.report("all words, fastText", encoded(fasttext, whole, cache)[0])
    encoder = encoders.load_encoder(harness.MINILM, cache)
    judge.report(
        "pooled vectors", pooling.fit(sample, other_vectors, articles, encoder).pool(articles)
    )
    judge.report("BERT (MiniLM)", minilm)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument(
        "--encoder",
        action="append",
        default=[],
        help="any value of LITREC_ENCODER; then only its rows are measured",
    )
    parser.add_argument("--reuse", action="store_true", help="keep the libraries of the last run")
    options = parser.parse_args()
    full = ranking.alzheimer_papers(options.work, options.data)
    library = ranking.plain_library(options.work, options.data, full, options.reuse)
    stored, minilm = library.stored()
    by_pmid = {paper["pmid"]: paper for paper in full}
    judge = Judge([by_pmid[paper["source_id"]] for paper in stored])
    articles = list(map(article_of, stored))
    print(
        f"{len(articles):,} abstracts, {len(judge.indexed):,} with MeSH{'':17} cited  MeSH   topics"
    )
    by_words = TfidfVectorizer(
        analyzer=lambda a: 2 * stems(a.title) + stems(a.abstract), sublinear_tf=True
    )
    words = by_words.fit_transform(articles)

    def with_words(vectors: np.ndarray) -> sparse.spmatrix:
        return sparse.hstack([words, MEANING_WEIGHT**0.5 * normalize(vectors)], "csr")

    if not options.encoder:
        others = reviews.library_of(options.work, options.data, options.reuse)[0]
        standard_rows(judge, articles, minilm, others)
        judge.report("all words, tf-idf", words)
        judge.report("the default: all words, tf-idf + MiniLM", with_words(minilm))
    for name in options.encoder:
        vectors, speed = encoded(name, articles, library.folder / "models")
        judge.report(name, vectors, speed)
        judge.report("  with all words, tf-idf", with_words(vectors))


if __name__ == "__main__":
    main()
