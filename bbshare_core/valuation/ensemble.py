"""The host's combined prediction, and each party's share of it.

The value of a coalition is the sum of its members' weights, averaged over the cases. That game is
additive, so a party's Shapley value is its own mean weight (the paper's Appendix C.5).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Floats, read_only
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.methods.choice import Method, usable_methods
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import blend, hits

_CACHE_BYTES = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The parties' predictions combined by one method, with the weights and the shares."""

    predictions: Predictions
    method: Method
    weights: Floats  # (parties, cases)
    probabilities: Floats  # (cases, classes)
    shares: Floats  # (parties,)

    @property
    def digest(self) -> tuple[str, Method]:
        """What identifies this ensemble in a cache: the predictions' digest and the method."""
        return self.predictions.digest, self.method

    @cached_property
    def accuracy(self) -> float | None:
        """The accuracy on labelled cases, or None without labels. See `accuracy_kind`."""
        if not self.predictions.label_count:
            return None
        return float(np.nanmean(self.case_hits))

    @cached_property
    def case_hits(self) -> Floats:
        """Each case's score from 0 to 1 in `accuracy`, or NaN if it is not scored: (cases,)."""
        predictions, cases = self.predictions, np.flatnonzero(self.predictions.labelled)
        if validation := self.method.definition.validation_weights(predictions):
            cases, weights = validation
            rows = blend(weights, predictions.probabilities[:, cases])
        else:
            rows = self.probabilities[cases]
        scored = np.full(predictions.cases, np.nan)
        scored[cases] = hits(rows, predictions.labels[cases])
        return read_only(scored)


def _bytes_held(ensemble: Ensemble) -> int:
    held = ensemble.predictions.probabilities, ensemble.weights, ensemble.probabilities
    return sum(array.nbytes for array in held)


@cached_by_digest(_CACHE_BYTES, _bytes_held)
def combine(predictions: Predictions, method: Method) -> Ensemble:
    """Return the ensemble of `predictions` under `method`. The result is cached."""
    return weigh(predictions, method)


def weigh(predictions: Predictions, method: Method) -> Ensemble:
    """Return the same as `combine` without caching it, for predictions that are used only once."""
    if method.name not in (usable := usable_methods(predictions)):
        raise InputError(
            f"method '{method.name}'",
            "it needs true labels, and no case has one.",
            f"Add labels, or choose from {listing(usable, most=len(usable))}.",
        )
    weights = method.definition.weights(predictions, method.settings)
    rows, shares = blend(weights, predictions.probabilities), weights.mean(axis=1)
    return Ensemble(predictions, method, read_only(weights), read_only(rows), read_only(shares))
