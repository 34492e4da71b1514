"""Encoding with sentence-transformers models.

Papers go to a GPU where there is one. All else runs as an int8 graph where possible, else on torch.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biotext import hardware
from biotext.encoders.base import Article, Text, Vectors, unit_length
from biotext.errors import Unavailable
from biotext.files import build_once, content_digest, fingerprint, open_built

GRAPH_FORMAT = 1
GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
TORCH_FOLDER = "torch"


class Source(NamedTuple):
    """Where a model comes from. `cls_tokens` marks a bare BERT, read at CLS up to that length."""

    name: str
    cls_tokens: int = 0

    def version(self, cache: Path) -> str:
        if not (folder := Path(self.name)).is_dir():
            return fingerprint(*self)
        files = sorted(filter(Path.is_file, folder.glob("[!.]*")))
        return fingerprint(content_digest(files, cache), self.cls_tokens)


class GraphModel:
    """Runs one text per core at a time: no padding, and no vector depends on its batch."""

    def __init__(self, folder: Path) -> None:
        # Once it is imported, it has already reported to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            folder / GRAPH_FILE, options, providers=["CPUExecutionProvider"]
        )
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))

    def encode_one(self, text: Text) -> Vectors:
        tokens = self.tokenizer.encode(*([text] if isinstance(text, str) else text))
        inputs = {"tokens": np.int32([tokens.ids]), "types": np.int32([tokens.type_ids])}
        return self.session.run(None, inputs)[0][0]

    def encode_document(self, texts: Sequence[Text]) -> Vectors:
        if len(texts) == 1:
            return self.encode_one(texts[0])[None]
        with ThreadPoolExecutor(hardware.threads()) as threads:
            return np.stack(list(threads.map(self.encode_one, texts)))

    encode_query = encode_document


def prepare(source: Source, cache: Path, form: str = "encoder") -> Path:
    """Download and convert the model once, in a process of its own so that torch stays there.

    The form "original" keeps the weights as they are.
    """

    def convert(folder: Path) -> None:
        command = [sys.executable, "-P", "-m", "biotext.encoders.convert"]
        done = subprocess.run(
            [*command, json.dumps(source), str(folder), form],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise Unavailable(f"the encoder {source.name} could not be loaded: {cause}")

    return build_once(cache / f"{form}-{GRAPH_FORMAT}-{source.version(cache)}", convert)


def open_model(folder: Path) -> Any:
    if (folder / GRAPH_FILE).exists():
        return GraphModel(folder)
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder / TORCH_FOLDER), device="cpu")


def in_half_precision(source: Source, cache: Path, device: str = "cuda") -> Any:
    from biotext.encoders.half_precision import HalfPrecisionModel

    converted = prepare(source, cache)
    if not (converted / GRAPH_FILE).exists():
        return HalfPrecisionModel(converted / TORCH_FOLDER, None, device)
    original = prepare(source, cache, "original")
    return HalfPrecisionModel(original / TORCH_FOLDER, converted / TOKENIZER_FILE, device)


class TransformerEncoder:
    def __init__(self, articles: Source, queries: Source, cache: Path) -> None:
        models = {
            source: open_built(partial(prepare, source, cache), open_model)
            for source in {articles, queries}
        }
        self.on_cpu, self.query_model = models[articles], models[queries]
        self.on_gpu = partial(in_half_precision, articles, cache)
        self.version = fingerprint(articles.version(cache), queries.version(cache))
        # MedCPT was trained on (title, abstract) pairs, and for the plain inner product.
        self.is_dual = articles != queries

    @classmethod
    def from_name(cls, name: str, cache: Path) -> TransformerEncoder:
        return cls(Source(name), Source(name), cache)

    @cached_property
    def article_model(self) -> Any:
        """Chosen late, so that a process that only answers queries never starts CUDA."""
        return self.on_gpu() if hardware.cuda_device() else self.on_cpu

    @property
    def batch_size(self) -> int:
        return 128 if self.article_model is self.on_cpu else 2048

    def encode_articles(self, articles: Sequence[Article]) -> Vectors:
        if self.is_dual:
            return self.article_model.encode_document([(a.title, a.abstract) for a in articles])
        return unit_length(self.article_model.encode_document([a.text for a in articles]))

    def encode_queries(self, queries: Sequence[str]) -> Vectors:
        vectors = self.query_model.encode_query(list(queries))
        return vectors if self.is_dual else unit_length(vectors)

    def knows(self, word: str) -> bool:
        pieces = self.query_model.tokenizer.encode(word, add_special_tokens=False)
        return len(pieces) == 1


def medcpt(articles: str, queries: str, cache: Path) -> TransformerEncoder:
    return TransformerEncoder(Source(articles, 512), Source(queries, 64), cache)
