"""Background work for the next pages, done while a browser loads or its visitor reads."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from threading import Timer
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bbshare_core.deal.settlement import Settlement

_SLOW_IMPORTS = ("pandas", "pyarrow", "bbshare_core.ui.retraining.latest")
_PAUSE_SECONDS = 1.5
_MAX_PROBABILITIES = 2_000_000  # larger deals would slow the current page for too long

BACKGROUND = ThreadPoolExecutor(1, thread_name_prefix="warmup")
_first_page: list[Future[object]] = []
_imports: list[Future[object]] = []


def prepare_first_page() -> None:
    """Start loading the code and the deal of the first page, before a browser asks for them."""
    _first_page.append(BACKGROUND.submit(_open_first_sample))


def _open_first_sample() -> object:
    from bbshare_core.storage.samples import sample_deal

    return sample_deal()


def prepare_soon(settlement: "Settlement") -> None:
    """Call `prepare` after a pause, which lets a browser on the same machine finish drawing."""
    timer = Timer(_PAUSE_SECONDS, prepare, [settlement])
    timer.daemon = True
    timer.start()


def prepare(settlement: "Settlement") -> None:
    """Start slow imports, the ensemble's cross-validation and intervals, and the audit's flags."""
    from bbshare_core.assurance.flags import flags
    from bbshare_core.assurance.intervals import intervals

    with suppress(RuntimeError):  # the pool takes no work once the server is shutting down
        if not _imports:
            _imports.extend(BACKGROUND.submit(import_module, name) for name in _SLOW_IMPORTS)
        ensemble = settlement.contributions.ensemble
        if ensemble and ensemble.predictions.probabilities.size <= _MAX_PROBABILITIES:
            BACKGROUND.submit(lambda: ensemble.accuracy)  # the cached ensemble keeps it
            if not settlement.payments.any():  # later, every slider move would start this again
                BACKGROUND.submit(intervals, settlement)
            BACKGROUND.submit(flags, ensemble.predictions)


def wait_for_imports() -> None:
    """Wait until the background imports have finished.

    Libraries look each other up in `sys.modules`, and fail on one that is only half imported.
    """
    wait([*_first_page, *_imports])
