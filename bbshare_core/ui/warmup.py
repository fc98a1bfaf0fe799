"""Work done while the visitor's browser is busy anyway: loading the app, or showing a page."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bbshare_core.sharing.settlement import Settlement

_FIRST_PAGE = ("frame", "parties.overview", "parties.sources", "upload.panel")
_LARGEST_PREPARED = 2_000_000  # probabilities; more would slow the page in hand for too long

_background = ThreadPoolExecutor(1, thread_name_prefix="warmup")


@cache
def imports() -> Future[None]:
    """The slow imports, begun when the server starts.

    A script must wait for them: libraries look each other up in `sys.modules`, and fail on one
    that another thread is half-way through importing.
    """
    return _background.submit(_import)


def prepare(settlement: "Settlement") -> None:
    """Start on the ensemble's accuracy, which under `learned` is the slowest thing on any page."""
    ensemble = settlement.contributions.ensemble
    if ensemble and ensemble.predictions.probabilities.size <= _LARGEST_PREPARED:
        _background.submit(lambda: ensemble.accuracy)  # the cached ensemble keeps it


def _import() -> None:
    for name in ("pandas", "pyarrow", *(f"bbshare_core.ui.{name}" for name in _FIRST_PAGE)):
        import_module(name)
