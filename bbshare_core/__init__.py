"""bbshare: value shared predictions, and plan the rewards and payments for them.

The names in `__all__` are the public API, described in docs/python.md. Everything in the
submodules may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bbshare_core.errors import BBShareError, InputError, RunError
from bbshare_core.version import __version__

if TYPE_CHECKING:
    from bbshare_core.reading.api import read_predictions
    from bbshare_core.sharing.bound import Bound
    from bbshare_core.sharing.contributions import typed_shares
    from bbshare_core.sharing.deal import new_deal
    from bbshare_core.sharing.methods import Method
    from bbshare_core.sharing.predictions import make_predictions
    from bbshare_core.sharing.settlement import settle
    from bbshare_core.sharing.terms import Terms
    from bbshare_core.storage.deal_file import open_deal, save_deal

__all__ = [
    "BBShareError",
    "Bound",
    "InputError",
    "Method",
    "RunError",
    "Terms",
    "__version__",
    "make_predictions",
    "new_deal",
    "open_deal",
    "read_predictions",
    "save_deal",
    "settle",
    "typed_shares",
]

# Imported on first use, so that a worker or a command loads only what it needs.
_HOMES = {
    "Bound": "sharing.bound",
    "Method": "sharing.methods",
    "Terms": "sharing.terms",
    "make_predictions": "sharing.predictions",
    "new_deal": "sharing.deal",
    "open_deal": "storage.deal_file",
    "read_predictions": "reading.api",
    "save_deal": "storage.deal_file",
    "settle": "sharing.settlement",
    "typed_shares": "sharing.contributions",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
