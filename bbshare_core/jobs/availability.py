"""Whether a run could train at all. The check is instant, and loads neither PyTorch nor Dask."""

import os
from importlib.util import find_spec

from bbshare_core.errors import RunError
from bbshare_core.training.availability import why_no_pytorch


def scheduler_address() -> str | None:
    """Return the address of the Dask scheduler to train on, or None to train on this machine."""
    return os.environ.get("BBSHARE_SCHEDULER") or None


def why_no_training() -> str | None:
    """Return the cause and the fix if a library is missing. A cluster brings its own PyTorch."""
    if not scheduler_address():
        return why_no_pytorch()
    if find_spec("distributed"):
        return None
    return (
        "BBSHARE_SCHEDULER is set, but Dask is not installed. Install bbshare with its extra "
        "`cluster`, or unset the variable to train on this machine."
    )


def check_training() -> None:
    """Raise a `RunError` if a library that training needs is missing."""
    if cause := why_no_training():
        raise RunError(cause)
