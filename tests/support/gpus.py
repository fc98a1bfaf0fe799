"""This machine's real GPUs, and stand-ins for those that it lacks."""

import pytest
import torch

from bbshare_core.training.probe import probe

NO_KERNEL = (
    "CUDA error: no kernel image is available for execution on the device\n"
    "CUDA kernel errors might be asynchronously reported at some other API call."
)

_REAL = [gpu.device for gpu in probe().gpus]
REAL_GPUS = _REAL or [pytest.param(None, marks=pytest.mark.skip(reason="there is no usable GPU"))]


def pretend_gpus(
    monkeypatch: pytest.MonkeyPatch, cards: dict[str, Exception | None], *, mps: bool = False
) -> None:
    """Make PyTorch report CUDA `cards` by name, each with the error that its kernels raise."""
    ones = torch.ones
    faults = {f"cuda:{index}": fault for index, fault in enumerate(cards.values())}

    def ones_on_the_cpu(*size: int, device: str = "cpu") -> torch.Tensor:
        if fault := faults.get(device):
            raise fault
        return ones(*size)

    monkeypatch.delenv("BBSHARE_DEVICE", raising=False)
    monkeypatch.delenv("BBSHARE_STACK", raising=False)
    monkeypatch.setattr(torch, "ones", ones_on_the_cpu)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: bool(cards))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cards))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
    monkeypatch.setattr(torch.cuda, "get_device_name", list(cards).__getitem__)
    monkeypatch.setattr(torch.backends.mps, "is_built", lambda: mps)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
