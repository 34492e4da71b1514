"""Encoding with sentence-transformers models: as an int8 graph where possible, else on torch."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biotext.encoders.base import Article, Vectors, unit_length
from biotext.errors import Unavailable
from biotext.files import build_once, fingerprint, open_built, stamp

Text = str | tuple[str, str]

GRAPH_FORMAT = 1
GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
TORCH_FOLDER = "torch"


class Source(NamedTuple):
    """Where a model comes from. `cls_tokens` marks a bare BERT, read at CLS up to that length."""

    name: str
    cls_tokens: int = 0

    @property
    def version(self) -> str:
        folder = Path(self.name)
        files = sorted(filter(Path.is_file, folder.iterdir())) if folder.is_dir() else []
        return fingerprint(*self, stamp(*files))


class GraphModel:
    """Runs one text per core at a time: no padding, and no vector depends on its batch."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            folder / GRAPH_FILE, options, providers=["CPUExecutionProvider"]
        )
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))

    def encode_one(self, text: Text) -> Vectors:
        tokens = self.tokenizer.encode(*([text] if isinstance(text, str) else text))
        inputs = {"tokens": np.int32([tokens.ids]), "types": np.int32([tokens.type_ids])}  # type: ignore[arg-type]
        return self.session.run(None, inputs)[0][0]

    def encode_document(self, texts: Sequence[Text]) -> Vectors:
        with ThreadPoolExecutor(usable_cores()) as threads:
            return np.stack(list(threads.map(self.encode_one, texts)))

    encode_query = encode_document


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def prepare(source: Source, cache: Path) -> Path:
    """Download and convert the model once, in a process of its own so that torch stays there."""

    def convert(folder: Path) -> None:
        command = [sys.executable, "-P", "-m", "biotext.encoders.convert"]
        done = subprocess.run(
            [*command, json.dumps(source), str(folder)],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise Unavailable(f"the encoder {source.name} could not be loaded: {cause}")

    return build_once(cache / f"encoder-{GRAPH_FORMAT}-{source.version}", convert)


def open_model(folder: Path) -> Any:
    if (folder / GRAPH_FILE).exists():
        return GraphModel(folder)
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder / TORCH_FOLDER))


class TransformerEncoder:
    def __init__(self, articles: Source, queries: Source, cache: Path) -> None:
        models = {
            source: open_built(partial(prepare, source, cache), open_model)
            for source in {articles, queries}
        }
        self.article_model, self.query_model = models[articles], models[queries]
        self.version = fingerprint(articles.version, queries.version)
        # MedCPT was trained on (title, abstract) pairs, and for the plain inner product.
        self.is_dual = articles != queries

    @classmethod
    def from_name(cls, name: str, cache: Path) -> "TransformerEncoder":
        return cls(Source(name), Source(name), cache)

    def encode_articles(self, articles: Sequence[Article]) -> Vectors:
        if self.is_dual:
            return self.article_model.encode_document([(a.title, a.abstract) for a in articles])
        return unit_length(self.article_model.encode_document([a.text for a in articles]))

    def encode_queries(self, queries: Sequence[str]) -> Vectors:
        vectors = self.query_model.encode_query(list(queries))
        return vectors if self.is_dual else unit_length(vectors)


def medcpt(articles: str, queries: str, cache: Path) -> TransformerEncoder:
    return TransformerEncoder(Source(articles, 512), Source(queries, 64), cache)
