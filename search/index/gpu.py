"""A copy of the base segment on the GPU, where faiss-gpu finds one.

A GPU index takes no filter and cannot remove a vector. So it only nominates rows, and the segment
filters them and scores them exactly.
"""

import logging
import math
import threading
from functools import cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from biotext.encoders import Vectors

logger = logging.getLogger(__name__)

MOST_NOMINATED = 2048  # FAISS's limit on a GPU.
MOST_FLAT = 1_000_000
TRAINING_VECTORS_A_LIST = 40
SHARE_OF_LISTS_PROBED = 1 / 16
ADDED_AT_ONCE = 100_000
FAILED = "Vectors are searched on the CPU, since the GPU failed: %s"

# A GPU index is not safe for threads even to read, and all share one set of resources.
turn = threading.Lock()


def is_available() -> bool:
    return hasattr(faiss, "StandardGpuResources") and faiss.get_num_gpus() > 0


@cache
def resources() -> Any:
    return faiss.StandardGpuResources()


def to_gpu(index: Any) -> Any:
    options = faiss.GpuClonerOptions()
    options.useFloat16 = True
    return faiss.index_cpu_to_gpu(resources(), 0, index, options)


def empty_index(dimension: int, size: int) -> Any:
    """Flat and IVFSQ are forms that the GPU supports. The second takes half the memory."""
    if size <= MOST_FLAT:
        return faiss.IndexFlatIP(dimension)
    lists = math.isqrt(size)
    index = faiss.index_factory(dimension, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.nprobe = math.ceil(lists * SHARE_OF_LISTS_PROBED)
    return index


class GpuCopy:
    def __init__(self, source: Any) -> None:
        size, self.works = source.ntotal, True
        with turn:
            self.index = to_gpu(empty_index(source.d, size))
            if not self.index.is_trained:
                count = min(size, TRAINING_VECTORS_A_LIST * math.isqrt(size))
                sample = np.random.default_rng(0).choice(size, count, replace=False)
                self.index.train(source.reconstruct_batch(np.sort(sample)))
        for start in range(0, size, ADDED_AT_ONCE):
            vectors = source.reconstruct_n(start, min(ADDED_AT_ONCE, size - start))
            with turn:
                self.index.add(vectors)

    def nominate(self, query: Vectors) -> NDArray[np.int64]:
        try:
            with turn:
                _, [places] = self.index.search(query[None], MOST_NOMINATED)
        except RuntimeError as error:
            logger.warning(FAILED, error)
            self.works = False
            return np.empty(0, np.int64)
        return places[places >= 0]


def copy_of(source: Any) -> GpuCopy | None:
    try:
        return GpuCopy(source)
    except RuntimeError as error:
        logger.warning(FAILED, error)
        return None
