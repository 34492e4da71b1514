"""Static vectors of roots, made by `training/term_vectors.py`. A phrase's vector is their sum."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from biotext.weights import WEIGHTS

SHIPPED = WEIGHTS / "term-vectors.npz"


class TermVectors(NamedTuple):
    roots: list[str]
    vectors: np.ndarray


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def save_vectors(table: TermVectors, path: Path) -> None:
    scales = np.abs(table.vectors).max(axis=1, keepdims=True) / 127
    np.savez_compressed(
        path,
        roots=np.frombuffer("\n".join(table.roots).encode(), np.uint8),
        codes=np.round(table.vectors / scales).astype(np.int8),
        scales=scales.astype(np.float32),
    )


def load_vectors(path: Path = SHIPPED) -> TermVectors:
    with np.load(path) as file:
        return TermVectors(
            file["roots"].tobytes().decode().split("\n"), file["codes"] * file["scales"]
        )
