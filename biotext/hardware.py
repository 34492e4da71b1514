"""What this process can compute on."""

import ctypes
import os
from functools import cache


@cache
def has_nvidia_driver() -> bool:
    """Asked first, since torch and FAISS take seconds to import only to say no."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


@cache
def cuda_device() -> str | None:
    """The name of the GPU that torch would use."""
    if not has_nvidia_driver():
        return None
    import torch

    return torch.cuda.get_device_name() if torch.cuda.is_available() else None


def threads() -> int:
    """OMP_NUM_THREADS, as in torch and FAISS; else the cores that a container's limit leaves."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    import joblib

    return joblib.cpu_count()
