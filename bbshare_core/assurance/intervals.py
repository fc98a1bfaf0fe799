"""Confidence intervals for the shares, and for the rewards and payoffs that follow from them.

A share is a mean weight over T cases. It has two sources of error: other cases would have given
other weights, and so would the labels that are missing. With L labels,

    Cov(shares) = Cov(weights) / T  +  Cov(residuals) (1/L − 1/T)

where a residual is a labelled case's weight with its label minus its weight without it. A method
without weights states both parts itself. Shares are drawn from a normal distribution with that
covariance, and each draw is settled under the deal's terms. Labels that were chosen, and not
picked at random, count in both parts by their weights.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from math import ceil
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, read_only
from bbshare_core.assurance.repricing import require_ensemble, resettle
from bbshare_core.deal.settlement import Settlement
from bbshare_core.errors import listing
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.label_weights import labelled_cases, variance_factors
from bbshare_core.valuation.methods.base import WeightMethod
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import is_top, normalised

_DRAWS = 20_000
_SETTLED_DRAWS = 1_000
_QUANTILES = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class ShareIntervals:
    """The uncertainty of the shares, which does not depend on the terms."""

    shares: Floats  # (parties, 2): the low and the high end of a 95% interval
    top_chance: Floats  # (parties,): the probability of having the largest share
    labels_to_halve: int | None  # extra labels that would halve the widths; None if none would
    draws: Floats  # (draws, parties): plausible shares


@dataclass(frozen=True, eq=False)
class Intervals(ShareIntervals):
    """The uncertainty of the shares, and the 95% intervals that follow under a deal's terms."""

    rewards: Floats  # (parties, 2)
    net_payoffs: Floats  # (parties, 2), in the units of the price


def _ensemble_and_terms(settlement: Settlement) -> Hashable:
    return require_ensemble(settlement, "intervals").digest, repr(settlement.terms)


@cached(LRUCache(32), _ensemble_and_terms, Lock())
def intervals(settlement: Settlement) -> Intervals:
    """Return 95% intervals for a settlement. Typed shares have none, and raise an `InputError`."""
    ensemble = require_ensemble(settlement, "intervals")
    spread = share_intervals(ensemble)
    rewards, net_payoffs = [], []
    for shares in spread.draws:
        outcome = resettle(settlement.parties, shares, settlement.terms, ensemble.predictions.cases)
        rewards.append(outcome.rewards)
        net_payoffs.append(outcome.net_payoffs)
    return Intervals(
        **vars(spread),
        rewards=_interval(np.array(rewards), settlement.rewards),
        net_payoffs=_interval(np.array(net_payoffs), settlement.net_payoffs),
    )


@cached_by_digest(32)
def share_intervals(ensemble: Ensemble) -> ShareIntervals:
    """Return 95% intervals for the shares of an ensemble."""
    from_cases, from_labels, per_label = share_covariances(ensemble)
    covariance = from_cases + from_labels
    draws = draw_shares(ensemble.shares, covariance)
    # Half the width is a quarter of the variance. Labels cannot reduce the part due to the cases.
    allowance = float(np.trace(covariance) / 4 - np.trace(from_cases))
    more = labels_for(ensemble.predictions, per_label, allowance) if allowance > 0 else None
    return ShareIntervals(
        read_only(_interval(draws, ensemble.shares)),
        read_only(normalised(is_top(draws), axis=1).mean(axis=0)),
        more,
        read_only(draws[:_SETTLED_DRAWS].copy()),
    )


def share_covariances(ensemble: Ensemble) -> tuple[Floats, Floats, Floats]:
    """Return the shares' covariance from the cases, from the missing labels, and from one label."""
    if details := ensemble.details:
        return details.from_cases, details.from_labels, details.per_label
    cases, labels = ensemble.predictions.cases, ensemble.predictions.label_count
    from_cases, per_label = _covariances(ensemble)
    return from_cases, per_label * (1 / max(labels, 1) - 1 / cases), per_label


def labels_for(predictions: Predictions, per_label: Floats, variance: float) -> int:
    """Return how many more labels would leave this total `variance` from the missing ones."""
    wanted = ceil(1 / (1 / predictions.cases + variance / float(np.trace(per_label))))
    return wanted - predictions.label_count


def close_call(ensemble: Ensemble) -> str | None:
    """Return a sentence on the shares that cannot be told from the largest, if there are any."""
    names, shares = ensemble.predictions.parties, ensemble.shares
    if is_top(shares).all():
        return None
    draws, top = share_intervals(ensemble).draws, int(shares.argmax())
    leads = np.quantile(draws[:, [top]] - draws, 0.05, axis=0)
    rivals = [names[party] for party in np.flatnonzero(leads <= 0) if party != top]
    if not rivals:
        return None
    if len(rivals) == len(names) - 1:
        return "The shares cannot be told apart: the largest one's lead over each is within noise."
    return (
        f"The shares of {listing([names[top], *rivals], most=5)} cannot be told apart: the "
        "largest one's lead is within noise."
    )


def _covariances(ensemble: Ensemble) -> tuple[Floats, Floats]:
    """Return the shares' covariance due to the cases, and the covariance of one residual."""
    predictions, parties = ensemble.predictions, len(ensemble.shares)
    cases, labels = predictions.cases, predictions.label_count
    method = ensemble.method.definition
    assert ensemble.weights is not None and isinstance(method, WeightMethod)
    uses_labels = ensemble.method.definition.needs_labels
    known = labelled_cases(predictions)
    centred = (
        ensemble.weights[:, known.cases if uses_labels else slice(None)] - ensemble.shares[:, None]
    )
    weighted = centred * known.weights if uses_labels and known.weights is not None else centred
    from_cases = weighted @ centred.T / centred.shape[1] / cases
    if not uses_labels or labels == cases:
        return from_cases, np.zeros((parties, parties))
    validated, residuals = known.cases, centred
    if validation := method.validation_weights(predictions):
        validated, without_labels = validation
        residuals = ensemble.weights[:, validated] - without_labels
    if (factors := variance_factors(predictions, validated)) is not None:
        residuals = residuals * np.sqrt(factors)
    # A few labels may all have small residuals by luck, so add a case that one party won alone.
    pseudo_case = (np.eye(parties) - 1 / parties) / parties
    return from_cases, (residuals @ residuals.T + pseudo_case) / residuals.shape[1]


def draw_shares(shares: Floats, covariance: Floats) -> Floats:
    """Return normal draws of the shares (draws, parties), in antithetic pairs.

    Noise is assigned by the rank of each share, so the order of the parties does not matter.
    """
    variances, axes = np.linalg.eigh(covariance)
    variances[variances < max(1e-12 * variances[-1], 1e-24)] = 0
    root = (axes * np.sqrt(variances)) @ axes.T
    noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, len(shares)))
    steps = noise @ root[np.argsort(shares.round(12), kind="stable")]
    mirrored = np.stack([steps, -steps], axis=1).reshape(_DRAWS, -1)
    return normalised(np.maximum(shares + mirrored, 0), axis=1)


def _interval(draws: Floats, point: Floats) -> Floats:
    """Return the middle 95% of `draws` (draws, parties), widened if needed to contain `point`."""
    low, high = np.quantile(draws, _QUANTILES, axis=0)
    return np.column_stack([np.minimum(low, point), np.maximum(high, point)])
