"""Work for the next pages, done while the visitor reads this one."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from threading import Timer

from bbshare_core.deal.settlement import Settlement

_SLOW_IMPORTS = ("pandas", "pyarrow", "bbshare_core.ui.retraining.latest")
_PAUSE_SECONDS = 1.5
_LARGEST_PREPARED = 2_000_000  # probabilities; more would slow the page in hand for too long

_background = ThreadPoolExecutor(1, thread_name_prefix="warmup")
_imports: list[Future[object]] = []


def prepare_soon(settlement: Settlement) -> None:
    """The pause lets a browser on the same machine finish drawing first."""
    timer = Timer(_PAUSE_SECONDS, _prepare, [settlement])
    timer.daemon = True
    timer.start()


def _prepare(settlement: Settlement) -> None:
    """Start on the ensemble's accuracy, which under `learned` is the slowest thing on any page."""
    with suppress(RuntimeError):  # the pool takes no work once the server is shutting down
        if not _imports:
            _imports.extend(_background.submit(import_module, name) for name in _SLOW_IMPORTS)
        ensemble = settlement.contributions.ensemble
        if ensemble and ensemble.predictions.probabilities.size <= _LARGEST_PREPARED:
            _background.submit(lambda: ensemble.accuracy)  # the cached ensemble keeps it


def wait_for_imports() -> None:
    """Libraries look each other up in `sys.modules`, and fail on one that is half imported."""
    wait(_imports)
