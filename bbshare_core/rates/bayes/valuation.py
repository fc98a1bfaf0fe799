"""The value of the actual rows: v(S) = KL(the posterior of coalition S ‖ the prior), in nats.

Where parties' data conflict, this game's Shapley values can be negative, so they cannot serve as
shares.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.rates.bayes.logistic import laplace
from bbshare_core.rates.bayes.normal import Normal, information_gain
from bbshare_core.rates.bayes.samples import Estimator, PartySample, fisher_information
from bbshare_core.shapley import coalitions, shapley_values


@dataclass(frozen=True, eq=False)
class Valuation:
    """The information gain of every coalition, and each party's Shapley value, in nats."""

    gains: Floats  # (2ⁿ,), by bitmask
    shapley: Floats  # (parties,)
    own_posteriors: tuple[Normal, ...]  # of each party alone
    joint_posterior: Normal

    @property
    def own_gains(self) -> Floats:
        """The information gain (parties,) of each party alone."""
        return self.gains[[1 << party for party in range(len(self.shapley))]]


def value_samples(samples: Sequence[PartySample], prior: Normal) -> Valuation:
    """Fit the model to every coalition's rows, and return what each has learned beyond `prior`."""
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


def joint_posterior(samples: Sequence[PartySample], prior: Normal) -> Normal:
    """Return the posterior given all parties' rows."""
    everyone = np.ones((1, len(samples)), dtype=bool)
    if samples[0].model == "logistic":
        return laplace(samples, prior, everyone, prior.mean)[0]
    return _conjugate(samples, prior, everyone)[0]


def estimate_fisher(
    samples: Sequence[PartySample], prior: Normal, estimator: Estimator = "model"
) -> Floats:
    """Return each party's information in one row (parties, k, k), at the joint estimate of θ."""
    theta = joint_posterior(samples, prior).mean
    return np.array([fisher_information(sample, theta, estimator) for sample in samples])


def _conjugate(samples: Sequence[PartySample], prior: Normal, members: Bools) -> Normal:
    """Return the exact posterior of each coalition, for a mean or a linear regression."""
    matrices = np.array([sample.evidence[0] for sample in samples])
    vectors = np.array([sample.evidence[1] for sample in samples])
    weights = members.astype(np.float64)
    precision = prior.precision + np.tensordot(weights, matrices, axes=1)
    pull = weights @ (vectors - matrices @ prior.mean)
    move = np.einsum("cij,cj->ci", Normal(pull, precision).covariance, pull)
    return Normal(prior.mean + move, precision)
