"""Abstracts a second on a GPU, beside sentence-transformers as it comes on the same one."""

import sys
import time
from collections.abc import Callable

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks import harness
from biotext import encoders, hardware


def timed(encode: Callable[[list], np.ndarray], texts: list) -> tuple[np.ndarray, float]:
    encode(texts[:256])  # CUDA starts, and picks its kernels.
    start = time.perf_counter()
    return encode(texts), len(texts) / (time.perf_counter() - start)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    if not hardware.cuda_device():
        sys.exit("torch finds no CUDA device.")
    papers = harness.screening_abstracts(options.data)
    articles = [encoders.Article(paper["title"], paper["text"]) for paper in papers]
    encoder = encoders.load_encoder(harness.MINILM, options.work / "models")

    def in_batches(articles: list[encoders.Article]) -> np.ndarray:
        size = encoder.batch_size
        starts = range(0, len(articles), size)
        return np.concatenate([encoder.encode_articles(articles[n : n + size]) for n in starts])

    theirs, their_rate = timed(
        SentenceTransformer(harness.MINILM).encode, [a.text for a in articles]
    )
    ours, rate = timed(in_batches, articles)
    print(
        f"{encoders.device()}: {rate:,.0f}/s, sentence-transformers {their_rate:,.0f}/s, "
        f"{rate / their_rate:.1f}x; least cosine {(ours * theirs).sum(axis=1).min():.4f}"
    )


if __name__ == "__main__":
    main()
