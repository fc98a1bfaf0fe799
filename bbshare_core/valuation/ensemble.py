"""The host's combined prediction, and each party's share of it.

A coalition is worth the mean over cases of its members' weights. That game is additive, so a
party's Shapley value is simply its own mean weight (the paper's Appendix C.5).
"""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, read_only
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.methods.choice import Method, usable_methods
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits

_CACHE_BYTES = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    predictions: Predictions
    method: Method
    weights: Floats  # (parties, cases)
    probabilities: Floats  # (cases, classes)
    shares: Floats  # (parties,)

    @cached_property
    def accuracy(self) -> float | None:
        """The accuracy on labelled cases, of the method's `accuracy_kind`; None without any."""
        if not self.predictions.label_count:
            return None
        return float(np.nanmean(self.case_hits))

    @cached_property
    def case_hits(self) -> Floats:
        """What each case adds to `accuracy`, from 0 to 1: (cases,); NaN where it does not count."""
        predictions, cases = self.predictions, np.flatnonzero(self.predictions.labelled)
        if validation := self.method.definition.validation_weights(predictions):
            cases, weights = validation
            rows = blend(weights, predictions.probabilities[:, cases])
        else:
            rows = self.probabilities[cases]
        scored = np.full(predictions.cases, np.nan)
        scored[cases] = hits(rows, predictions.labels[cases])
        return read_only(scored)


def blend(weights: Floats, probabilities: Floats) -> Floats:
    """The ensemble's rows (cases, classes) under `weights` (parties, cases)."""
    rows: Floats = np.einsum("pc,pck->ck", weights, probabilities)
    return rows


def _bytes_held(ensemble: Ensemble) -> int:
    held = ensemble.predictions.probabilities, ensemble.weights, ensemble.probabilities
    return sum(array.nbytes for array in held)


@cached(
    LRUCache(_CACHE_BYTES, getsizeof=_bytes_held),
    key=lambda predictions, method: (predictions.digest, method),
    lock=Lock(),
)
def combine(predictions: Predictions, method: Method) -> Ensemble:
    """Weigh the parties on every case. This is the one costly step, so it is cached by digest."""
    return weigh(predictions, method)


def weigh(predictions: Predictions, method: Method) -> Ensemble:
    """`combine` without the cache, for predictions that will not be seen again."""
    if method.name not in usable_methods(predictions):
        raise InputError(
            f"method '{method.name}'",
            "it needs true labels, and no case has one.",
            f"Add labels, or choose from {listing(usable_methods(predictions))}.",
        )
    weights = method.definition.weights(predictions, method.settings)
    return Ensemble(
        predictions,
        method,
        read_only(weights),
        read_only(blend(weights, predictions.probabilities)),
        read_only(weights.mean(axis=1)),
    )
