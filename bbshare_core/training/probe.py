"""Find the GPUs that really work, by running one kernel on each.

PyTorch calls a card available even if the installed build has no kernels for it.
"""

import os
import warnings

import torch

from bbshare_core.errors import InputError, listing
from bbshare_core.training.hardware import Gpu, Hardware
from bbshare_core.training.memory import exhausted_memory

_KINDS = ("cuda", "mps", "cpu")


def probe() -> Hardware:
    """Return the usable GPUs, of the kind that `BBSHARE_DEVICE` names if that is set."""
    wanted = os.environ.get("BBSHARE_DEVICE")
    if wanted == "cpu":
        return Hardware(is_chosen=True)
    # PyTorch only warns of a driver that is too old, and then finds no card.
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        present = _present()
        faults = {gpu: _fault(gpu) for gpu in present if wanted in (None, "", _kind(gpu))}
    usable = tuple(gpu for gpu, fault in faults.items() if not fault)
    notes = [f"The GPU ({gpu.name}) is not used: {fault}" for gpu, fault in faults.items() if fault]
    if warned and not present and torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        notes.append(f"No GPU is used: PyTorch reports “{_first_sentence(warned[0].message)}”.")
    if wanted and not usable:
        others = [kind for kind in _KINDS if kind != wanted]
        choices = [kind for kind in others if kind == "cpu" or kind in map(_kind, present)]
        what = f"usable '{wanted}'" if faults else f"'{wanted}'"
        raise InputError(
            "BBSHARE_DEVICE",
            " ".join([f"PyTorch finds no {what} on this machine.", *notes]),
            f"Unset it, or choose from {listing(choices)}.",
        )
    has_support = torch.backends.cuda.is_built() or torch.backends.mps.is_built()  # type: ignore[no-untyped-call]
    return Hardware(usable, bool(wanted), tuple(dict.fromkeys(notes)), not has_support)


def _present() -> list[Gpu]:
    if torch.cuda.is_available():
        return [Gpu(f"cuda:{index}", _name(index)) for index in range(torch.cuda.device_count())]
    return [Gpu("mps", "Apple MPS")] if torch.backends.mps.is_available() else []


def _name(index: int) -> str:
    try:
        return torch.cuda.get_device_name(index)
    except Exception:  # CUDA could not start, and the kernel will fail with the same reason
        return f"CUDA device {index}"


def _kind(gpu: Gpu) -> str:
    return gpu.device.partition(":")[0]


def _fault(gpu: Gpu) -> str:
    """Return why no kernel runs on `gpu`, or "" if one does."""
    try:
        torch.ones(1, device=gpu.device).item()  # kernels fail late, when their result is read
    except Exception as error:  # a failed start of CUDA raises classes with no common base
        if "no kernel image" in str(error):
            return (
                f"PyTorch {torch.__version__} was built without kernels for this card. Install a "
                "build that supports it, which for an older card is one for an older CUDA."
            )
        if exhausted_memory(error) == "gpu":
            return "its memory is full. Close the programs that use it."
        return f"a test on it failed with “{_first_sentence(error)}”."
    return ""


def _first_sentence(fault: object) -> str:
    return str(fault).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
