"""A review's records as one matrix, in blocks of words, headings, authors, years and meaning."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from biotext.encoders.base import Vectors, unit_length
from biotext.words import stems
from corpus.citation import Citation

# Each block's share in the likeness of two records.
WEIGHTS = {"words": 0.5, "pairs": 0.5, "title": 0.05, "headings": 0.2, "authors": 0.1}
YEAR_WEIGHT, MEANING_WEIGHT = 0.03, 0.15
YEAR_STEP, YEAR_SPREAD = 3, 5
# Beside the question's words, which count 1.
QUESTION_MEANING = 1.0
MOST_AUTHORS = 30
# With fewer vectors than this, having one would itself move a record.
LEAST_ENCODED = 0.9
# The work of finding neighbours grows with the square, and those from a sample do not help.
NEIGHBOURS, MOST_COMPARED, ROWS_AT_ONCE = 10, 10_000, 500

Scores = NDArray[np.float32]


def weighted(
    documents: Sequence[list[str]], least: int
) -> tuple[sparse.csr_matrix, Callable[[list[str]], sparse.csr_matrix]]:
    """Unit-length tf-idf of the terms that so many records have, and the same for a new text."""
    counter = CountVectorizer(analyzer=list, min_df=least, dtype=np.float32)
    try:
        counts = counter.fit_transform(documents)
    except ValueError:  # No term is left.
        blank = sparse.csr_matrix((len(documents), 0), dtype=np.float32)
        return blank, lambda _: blank[:1]
    weigher = TfidfTransformer(sublinear_tf=True).fit(counts)
    return weigher.transform(counts), lambda terms: weigher.transform(counter.transform([terms]))


def pairs_in(*texts: list[str]) -> list[str]:
    """All numbers count as one, so that "n = 40" is like "n = 212"."""
    plain = (["0" if word.isdigit() else word for word in text] for text in texts)
    return [f"{first} {second}" for text in plain for first, second in pairwise(text)]


def headings_of(citation: Citation) -> list[str]:
    return [each.lower() for each in (*citation.mesh, *citation.publication_types)]


def near_years(years: Sequence[int | None]) -> sparse.csr_matrix:
    """Overlapping bands, so that close years are alike."""
    given = np.array([year or np.nan for year in years], np.float32)
    centres = np.arange(1900, 2100, YEAR_STEP)
    bands = np.nan_to_num(np.exp(-(((given[:, None] - centres) / YEAR_SPREAD) ** 2)))
    return sparse.csr_matrix(unit_length(np.where(bands > 0.01, bands, 0)))


class Features:
    def __init__(self, citations: Sequence[Citation]) -> None:
        titles, abstracts = (
            [stems(getattr(c, f)) for c in citations] for f in ("title", "abstract")
        )
        terms = {
            "words": [title + abstract for title, abstract in zip(titles, abstracts, strict=True)],
            "pairs": list(map(pairs_in, titles, abstracts, strict=True)),
            "title": titles,
            "headings": list(map(headings_of, citations)),
            "authors": [
                [name.lower() for name in c.short_authors[:MOST_AUTHORS]] for c in citations
            ],
        }
        blocks = {name: weighted(each, 1 if name == "words" else 2) for name, each in terms.items()}
        self.words, self.weigh_words = blocks["words"]
        scaled = [WEIGHTS[name] ** 0.5 * matrix for name, (matrix, _) in blocks.items()]
        scaled.append(YEAR_WEIGHT**0.5 * near_years([each.year for each in citations]))
        self.terms = sparse.hstack(scaled, "csr", np.float32)
        self.size = len(citations)
        self.has_text = np.array([bool(each.text.strip()) for each in citations])
        self.use_vectors(None)

    def use_vectors(self, vectors: Vectors | None) -> None:
        """A record without one has a row of zeros."""
        self.vectors = self.meaning = np.zeros((self.size, 0), np.float32)
        if vectors is None:
            return
        known = vectors.any(axis=1) & self.has_text
        if known.any() and known.sum() >= LEAST_ENCODED * self.has_text.sum():
            self.vectors = unit_length(known[:, None] * vectors)
            # What all the records share is the search that found them, and tells none apart.
            centred = known[:, None] * (self.vectors - self.vectors[known].mean(axis=0))
            self.meaning = np.float32(MEANING_WEIGHT**0.5) * unit_length(centred)

    @cached_property
    def neighbours(self) -> NDArray[np.intp] | None:
        """Each record's likest others. Ask only once the vectors are in."""
        if not 2 * NEIGHBOURS < self.size <= MOST_COMPARED:
            return None
        found, transposed = [], self.terms.T.tocsr()
        for start in range(0, self.size, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            by_terms = (self.terms[rows] @ transposed).toarray()
            likeness = by_terms + self.meaning[rows] @ self.meaning.T
            np.fill_diagonal(likeness[:, start:], -np.inf)
            found.append(np.argpartition(-likeness, NEIGHBOURS)[:, :NEIGHBOURS].copy())
        return np.concatenate(found)

    def likeness_to(self, question: str, vector: Vectors | None) -> Scores | None:
        """In standard deviations. None if it tells no records apart."""
        asked = self.weigh_words(stems(question))
        scores = standard((self.words @ asked.T).toarray().ravel())
        if vector is not None and self.vectors.shape[1]:
            scores += QUESTION_MEANING * standard(np.einsum("ik,k->i", self.vectors, vector))
        return standard(scores) if scores.any() else None


def standard(scores: Scores) -> Scores:
    spread = scores.std()
    return (scores - scores.mean()) / spread if spread > 1e-9 else np.zeros_like(scores)
