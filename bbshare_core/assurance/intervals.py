"""How far the shares, and the money that follows from them, could be off.

A share is a mean weight over T cases, so it has two sources of error: other cases would have
given other weights, and the labels that are missing would have too. With L labels,

    Cov(shares) = Cov(weights) / T  +  Cov(residuals) (1/L − 1/T)

where a residual is a labelled case's weight with its label minus its weight without. Shares are
drawn from that law and each draw is settled under the deal's own terms. It assumes that the
labelled cases were picked at random.
"""

from dataclasses import dataclass
from math import ceil
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, read_only
from bbshare_core.assurance.repricing import measured, resettle
from bbshare_core.deal.settlement import Settlement
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.votes import is_top, normalised

_DRAWS = 20_000
_SETTLED_DRAWS = 1_000
_ENDS = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class ShareIntervals:
    shares: Floats  # (parties, 2): the low and the high end of a 95% interval
    top_chance: Floats  # (parties,), summing to 1
    labels_to_halve: int | None  # further labels; None where labels alone cannot halve them
    draws: Floats  # (draws, parties): shares that could as well have come out


@dataclass(frozen=True, eq=False)
class Intervals:
    """95% intervals, each (parties, 2). Money is in the units of the price."""

    shares: Floats
    rewards: Floats
    net_payoffs: Floats
    top_chance: Floats  # (parties,)
    labels_to_halve: int | None


def intervals(settlement: Settlement) -> Intervals:
    ensemble = measured(settlement, "intervals")
    spread = share_intervals(ensemble)
    rewards, net_payoffs = [], []
    for shares in spread.draws:
        outcome = resettle(settlement.parties, shares, settlement.terms, ensemble.predictions.cases)
        rewards.append(outcome.rewards)
        net_payoffs.append(outcome.net_payoffs)
    return Intervals(
        spread.shares,
        _ends(np.array(rewards), settlement.rewards),
        _ends(np.array(net_payoffs), settlement.net_payoffs),
        spread.top_chance,
        spread.labels_to_halve,
    )


@cached(
    LRUCache(32), key=lambda ensemble: (ensemble.predictions.digest, ensemble.method), lock=Lock()
)
def share_intervals(ensemble: Ensemble) -> ShareIntervals:
    """The part of `intervals` that does not depend on the terms."""
    cases, labels = ensemble.predictions.cases, ensemble.predictions.label_count
    from_cases, per_label = _covariances(ensemble)
    covariance = from_cases + per_label * (1 / max(labels, 1) - 1 / cases)
    draws = _draw(ensemble.shares, covariance)
    # Halving the width quarters the variance, of which labels can remove only their own part.
    room = float(np.trace(covariance) / 4 - np.trace(from_cases))
    more = ceil(1 / (1 / cases + room / np.trace(per_label))) - labels if room > 0 else None
    return ShareIntervals(
        read_only(_ends(draws, ensemble.shares)),
        read_only(normalised(is_top(draws), axis=1).mean(axis=0)),
        more,
        read_only(draws[:_SETTLED_DRAWS].copy()),
    )


def _covariances(ensemble: Ensemble) -> tuple[Floats, Floats]:
    """The shares' covariance from the choice of cases, and that of one label's residual."""
    predictions, parties = ensemble.predictions, len(ensemble.shares)
    cases, labels = predictions.cases, predictions.label_count
    uses_labels = ensemble.method.definition.needs_labels
    known = ensemble.weights[:, predictions.labelled] if uses_labels else ensemble.weights
    centred = known - ensemble.shares[:, None]
    from_cases = centred @ centred.T / known.shape[1] / cases
    if not uses_labels or labels == cases:
        return from_cases, np.zeros((parties, parties))
    residuals = centred
    if validation := ensemble.method.definition.validation_weights(predictions):
        checked, without_labels = validation
        residuals = ensemble.weights[:, checked] - without_labels
    # A few labels can miss every surprising case, so one is added: a case that one party won alone.
    surprise = (np.eye(parties) - 1 / parties) / parties
    return from_cases, (residuals @ residuals.T + surprise) / residuals.shape[1]


def _draw(shares: Floats, covariance: Floats) -> Floats:
    """Normal draws in mirrored pairs. Noise goes by rank, so the order of parties is immaterial."""
    variances, axes = np.linalg.eigh(covariance)
    variances[variances < max(1e-12 * variances[-1], 1e-24)] = 0
    root = (axes * np.sqrt(variances)) @ axes.T
    noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, len(shares)))
    steps = noise @ root[np.argsort(shares.round(12), kind="stable")]
    mirrored = np.stack([steps, -steps], axis=1).reshape(_DRAWS, -1)
    return normalised(np.maximum(shares + mirrored, 0), axis=1)


def _ends(draws: Floats, point: Floats) -> Floats:
    """The middle 95% of `draws` (draws, parties), widened where needed to hold `point`."""
    low, high = np.quantile(draws, _ENDS, axis=0)
    return np.column_stack([np.minimum(low, point), np.maximum(high, point)])
