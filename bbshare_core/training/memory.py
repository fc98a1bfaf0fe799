"""Recognise a lack of memory. Only PyTorch's own CUDA allocator has an error class for it."""

from typing import Literal

import torch

_WINDOWS_CODES = (8, 14, 1455)  # Windows translates the messages of these
_COMPUTER = (
    "can't allocate memory",  # PyTorch on Linux and macOS
    "not enough memory",  # PyTorch on Windows
    "std::bad_alloc",
    "bad allocation",  # the same from Microsoft's C++ library
    "paging file is too small",
    "host_allocation_failed",  # cuDNN
)
_GPU = (
    "out of memory",  # CUDA and MPS
    "status_alloc_failed",  # cuBLAS and cuDNN
    "device_allocation_failed",  # cuDNN 9
)
# cuBLAS and cuDNN say this if they have no room to start or to work in, but for other reasons too.
_PERHAPS_GPU = (
    "cublas_status_not_initialized",
    "cudnn_status_not_initialized",
    "unable to find an engine",
    "unable to find a valid cudnn algorithm",
)


def exhausted_memory(error: Exception) -> Literal["computer", "gpu", "perhaps gpu"] | None:
    """Return whose memory ran out, or None if `error` is about something else."""
    if isinstance(error, torch.OutOfMemoryError):
        return "gpu"
    if isinstance(error, MemoryError) or getattr(error, "winerror", None) in _WINDOWS_CODES:
        return "computer"
    message = str(error).lower()
    if any(words in message for words in _COMPUTER):
        return "computer"
    if any(words in message for words in _GPU):
        return "gpu"
    return "perhaps gpu" if any(words in message for words in _PERHAPS_GPU) else None
