"""The vectors of a review's records and of its question."""

from collections.abc import Sequence

import numpy as np

from biotext.encoders import Article, Encoder, Vectors
from biotext.words import spelled_out
from corpus.batches import batched
from corpus.citation import Citation
from corpus.vectors import STORED_AS


def of_records(encoder: Encoder, citations: Sequence[Citation]) -> Vectors:
    batches = batched(
        (Article(each.title, each.abstract) for each in citations), encoder.batch_size
    )
    vectors = np.concatenate(list(map(encoder.encode_articles, batches)))
    return vectors.astype(STORED_AS).astype(np.float32)


def of_question(encoder: Encoder | None, question: str) -> Vectors | None:
    return (
        encoder.encode_queries([spelled_out(question)])[0] if encoder and question.strip() else None
    )
