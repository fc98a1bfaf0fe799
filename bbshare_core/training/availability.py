"""Say why this Python cannot train, without loading PyTorch."""

import platform
from importlib.util import find_spec

INSTALL_PAGE = "https://pytorch.org/get-started/locally/"


def why_no_pytorch() -> str | None:
    """Return the cause and the fix if PyTorch is not installed."""
    if find_spec("torch"):
        return None
    python = ".".join(platform.python_version_tuple()[:2])
    system = {"Darwin": "macOS"}.get(platform.system(), platform.system())
    return (
        f"Training needs PyTorch, which is not installed (Python {python} on {system}, "
        f"{platform.machine()}). bbshare brings it only with Python 3.11 to 3.14, on Linux, x64 "
        "Windows, and Apple silicon with macOS 14 or later. Install it yourself from "
        f"{INSTALL_PAGE} and start bbshare again, or set BBSHARE_SCHEDULER to train on another "
        "machine."
    )
