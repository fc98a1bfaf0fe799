"""What the rows at hand are worth: v(S) = KL(the posterior of coalition S ‖ the prior), in nats.

Shapley values of this game can be negative, where parties' data conflict, so they are no shares.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.rates.bayes.logistic import laplace
from bbshare_core.rates.bayes.normal import Normal, information_gain
from bbshare_core.rates.bayes.samples import Estimator, Sample, fisher_information
from bbshare_core.shapley import coalitions, shapley_values


@dataclass(frozen=True, eq=False)
class Valuation:
    gains: Floats  # (2ⁿ,), by bitmask
    shapley: Floats  # (parties,)
    own_posteriors: tuple[Normal, ...]  # of each party alone
    joint_posterior: Normal

    @property
    def own_gains(self) -> Floats:
        return self.gains[[1 << party for party in range(len(self.shapley))]]


def value_samples(samples: Sequence[Sample], prior: Normal) -> Valuation:
    members = coalitions(len(samples))
    if samples[0].model == "logistic":
        stack = laplace(samples, prior, members, joint_posterior(samples, prior).mean)
    else:
        stack = _conjugate(samples, prior, members)
    gains = information_gain(stack, prior)
    gains[0] = 0
    kept = [*(1 << party for party in range(len(samples))), -1]
    *own, joint = map(Normal, stack.mean[kept], stack.precision[kept])
    return Valuation(gains, shapley_values(gains), tuple(own), joint)


def joint_posterior(samples: Sequence[Sample], prior: Normal) -> Normal:
    everyone = np.ones((1, len(samples)), dtype=bool)
    if samples[0].model == "logistic":
        return laplace(samples, prior, everyone, prior.mean)[0]
    return _conjugate(samples, prior, everyone)[0]


def estimate_fisher(
    samples: Sequence[Sample], prior: Normal, estimator: Estimator = "model"
) -> Floats:
    """Each party's information in one row (parties, k, k), at the all-party estimate of θ."""
    theta = joint_posterior(samples, prior).mean
    return np.array([fisher_information(sample, theta, estimator) for sample in samples])


def _conjugate(samples: Sequence[Sample], prior: Normal, members: Bools) -> Normal:
    matrices, vectors = (
        np.array(part) for part in zip(*(s.evidence for s in samples), strict=True)
    )
    weights = members.astype(np.float64)
    precision = prior.precision + np.tensordot(weights, matrices, axes=1)
    pull = weights @ (vectors - matrices @ prior.mean)
    move = np.einsum("cij,cj->ci", Normal(pull, precision).covariance, pull)
    return Normal(prior.mean + move, precision)
