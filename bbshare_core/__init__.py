"""bbshare: value shared predictions, and plan the rewards and payments for them.

The names in `__all__` are the public API, described in docs/python.md. Everything in the
submodules may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bbshare_core.errors import BBShareError, InputError, RunError
from bbshare_core.version import __version__

if TYPE_CHECKING:
    from bbshare_core.deal.bound import Bound as Bound
    from bbshare_core.deal.deal import new_deal as new_deal
    from bbshare_core.deal.settlement import settle as settle
    from bbshare_core.deal.terms import Terms as Terms
    from bbshare_core.importing.api import read_predictions as read_predictions
    from bbshare_core.storage.deal_file import open_deal as open_deal
    from bbshare_core.storage.deal_file import save_deal as save_deal
    from bbshare_core.valuation.contributions import typed_shares as typed_shares
    from bbshare_core.valuation.methods.choice import Method as Method
    from bbshare_core.valuation.predictions import make_predictions as make_predictions

# Imported on first use, so that a worker or a command loads only what it needs.
_HOMES = {
    "Bound": "deal.bound",
    "Method": "valuation.methods.choice",
    "Terms": "deal.terms",
    "make_predictions": "valuation.predictions",
    "new_deal": "deal.deal",
    "open_deal": "storage.deal_file",
    "read_predictions": "importing.api",
    "save_deal": "storage.deal_file",
    "settle": "deal.settlement",
    "typed_shares": "valuation.contributions",
}
__all__ = ["BBShareError", "InputError", "RunError", "__version__", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
