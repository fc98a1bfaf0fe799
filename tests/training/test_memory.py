"""A lack of memory is explained. All errors but the CPU's are stand-ins with the real wording."""

import numpy as np
import pytest
import torch

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import RunError
from bbshare_core.progress import ignore_progress
from bbshare_core.simulation.tasks import Task
from bbshare_core.training import engine, stacked

GPU, PERHAPS, COMPUTER = (
    "GPU ran out of memory while training 2 models.*BBSHARE_STACK",
    "GPU failed, probably for lack of memory",
    "computer ran out of memory",
)


class PagingFileError(OSError):
    winerror = 1455


def train(monkeypatch, step, device="meta"):
    monkeypatch.setattr(stacked, "logits", step)
    data = Dataset(np.eye(4, dtype=np.float32), np.arange(4) % 2, ("a", "b"))
    tasks = [Task(Network((4,), 2), (seed,), (1,), np.arange(4)) for seed in range(2)]
    list(engine.train(data, tasks, device, ignore_progress))


def raising(error):
    def step(*_):
        raise error

    return step


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError("CUDA"), GPU),
        (RuntimeError("MPS backend out of memory"), GPU),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate`"), GPU),
        (RuntimeError("cuDNN error: CUDNN_STATUS_ALLOC_FAILED"), GPU),
        (RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"), GPU),
        (RuntimeError("CUDA error: CUBLAS_STATUS_NOT_INITIALIZED"), PERHAPS),
        (RuntimeError("GET was unable to find an engine to execute this computation"), PERHAPS),
        (RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED"), COMPUTER),
        (RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate"), COMPUTER),
        (RuntimeError("bad allocation"), COMPUTER),
        (PagingFileError("Die Auslagerungsdatei ist zu klein"), COMPUTER),
        (MemoryError(), COMPUTER),
    ],
)
def test_the_memory_that_ran_out_is_named(monkeypatch, error, message):
    with pytest.raises(RunError, match=message):
        train(monkeypatch, raising(error))


def test_a_real_refusal_of_the_cpus_allocator_is_recognised(monkeypatch):
    with pytest.raises(RunError, match=COMPUTER):
        train(monkeypatch, lambda *_: torch.empty(2**60), "cpu")


def test_another_error_is_not_blamed_on_memory(monkeypatch):
    with pytest.raises(RuntimeError, match="illegal memory access"):
        train(monkeypatch, raising(RuntimeError("CUDA error: an illegal memory access")))
