"""Pooled vectors: tf-idf-weighted means of term vectors that are fitted to imitate an encoder."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from biotext.encoders.base import Article, Encoder, Vectors, unit_length
from biotext.words import WORD, stems, word_stems

MOST_TERMS = 60_000
# The encoder reads only the start of a long abstract.
MOST_ABSTRACT_TERMS = 200
RIDGE = 0.5
SOLVER_STEPS = 10
# Regression pulls every vector towards the mean, where it is fairly close to every query and
# would crowd out the encoder's vectors. With this stretch each tier takes half of the top ten.
STRETCH = 1.5


def terms_of(article: Article) -> list[str]:
    return 2 * stems(article.title) + stems(article.abstract)[:MOST_ABSTRACT_TERMS]


@dataclass
class TermTable:
    terms: list[str]
    idf: Vectors
    vectors: Vectors
    mean: Vectors
    length: float

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def tf_idf(self, articles: Sequence[Article]) -> sparse.csr_array:
        columns: list[int] = []
        starts = [0]
        for article in articles:
            columns += [self.columns[term] for term in terms_of(article) if term in self.columns]
            starts.append(len(columns))
        ones = np.ones(len(columns), np.float32)
        matrix = sparse.csr_array((ones, columns, starts), (len(articles), len(self.terms)))
        matrix.sum_duplicates()
        matrix.data = (1 + np.log(matrix.data)) * self.idf[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        return matrix

    def pool(self, articles: Sequence[Article]) -> Vectors:
        """In the encoder's space and at its vectors' usual length."""
        pooled = self.mean + STRETCH * (self.tf_idf(articles) @ self.vectors)
        return self.length * unit_length(pooled)

    def pack(self) -> bytes:
        packed = io.BytesIO()
        np.savez(
            packed,
            terms=np.frombuffer("\n".join(self.terms).encode(), np.uint8),
            idf=self.idf,
            vectors=self.vectors.astype(np.float16),
            mean=self.mean,
            length=self.length,
        )
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> TermTable:
        with np.load(io.BytesIO(packed)) as arrays:
            terms = arrays["terms"].tobytes().decode().split()
            vectors = arrays["vectors"].astype(np.float32)
            return cls(terms, arrays["idf"], vectors, arrays["mean"], float(arrays["length"]))


def vocabulary(articles: Sequence[Article]) -> tuple[dict[str, str], Vectors]:
    """The commonest terms, each with its commonest spelling, and their idf."""
    papers_with: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    for article in articles:
        papers_with.update(dict.fromkeys(terms_of(article), 1))
        spellings.update(WORD.findall(article.text.lower()))
    spelling: dict[str, str] = {}
    for word, _ in spellings.most_common():
        if len(found := word_stems(word)) == 1 and not word.isdigit():
            spelling.setdefault(found[0], word)
    terms = [term for term, _ in papers_with.most_common() if term in spelling][:MOST_TERMS]
    idf = np.log((1 + len(articles)) / np.array([papers_with[term] for term in terms], np.float32))
    return {term: spelling[term] for term in terms}, idf.astype(np.float32)


def ridge(features: sparse.csr_array, targets: Vectors) -> Vectors:
    """Conjugate gradients for all targets at once; library solvers take them one at a time."""
    transposed = features.T.tocsr()
    residual = transposed @ targets
    weights, direction = np.zeros_like(residual), residual.copy()
    size = np.square(residual).sum(axis=0)
    tiny = np.finfo(np.float32).tiny
    for _ in range(SOLVER_STEPS):
        pushed = transposed @ (features @ direction) + RIDGE * direction
        step = size / ((direction * pushed).sum(axis=0) + tiny)
        weights += step * direction
        residual -= step * pushed
        before, size = size, np.square(residual).sum(axis=0)
        direction = residual + size / (before + tiny) * direction
    return weights


def fit(
    sample: Sequence[Article], targets: Vectors, others: Sequence[Article], encoder: Encoder
) -> TermTable:
    """Fit a table that reproduces the sample's vectors. `others` only lend their words.

    Each term starts at a linear map of the encoder's vector for that word alone, which serves the
    terms that the sample has seldom or never. Ridge regression then fits what is left over.
    """
    spellings, idf = vocabulary([*sample, *others])
    mean = targets.mean(axis=0)
    length = float(np.linalg.norm(targets, axis=1).mean())
    table = TermTable(list(spellings), idf, np.zeros((0, len(mean)), np.float32), mean, length)
    if not spellings:
        return table
    alone = unit_length(encoder.encode_articles([Article(word, "") for word in spellings.values()]))
    alone -= alone.mean(axis=0)
    features, centred = table.tf_idf(sample), targets - mean
    summed = features @ alone
    identity = np.eye(len(mean), dtype=np.float32)
    start = alone @ np.linalg.solve(summed.T @ summed + identity, summed.T @ centred)
    table.vectors = start + ridge(features, centred - features @ start)
    return table
