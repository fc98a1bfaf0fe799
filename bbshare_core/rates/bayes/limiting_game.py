"""The limiting game V(S) = ½ logdet Σ r_i I_i, and the rates r that make it fair.

As the rows grow at rates r, differences of Shapley values tend to those of V. Only these
differences are meaningful, and only if no party's Fisher information I_i is singular. Throughout,
`fisher` is (parties, k, k) and rates are (parties,).
"""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.rates.bayes.matrices import coalition_sums, is_singular, log_determinants
from bbshare_core.shapley import shapley_values
from bbshare_core.valuation.votes import softmax


def has_limit(fisher: Floats) -> bool:
    """Return whether the limiting game exists, which needs every I_i to be non-singular."""
    return not any(map(is_singular, fisher))


def limiting_game(fisher: Floats, rates: Floats) -> Floats:
    """Return V (2ⁿ,), indexed by the coalition's bitmask."""
    sums = coalition_sums(rates[:, None, None] * fisher)
    return np.concatenate([[0.0], log_determinants(sums[1:]) / 2])


def gaps(shapley: Floats) -> Floats:
    """Return how far each Shapley value (..., parties) is above the average."""
    ahead: Floats = shapley - shapley.mean(axis=-1, keepdims=True)
    return ahead


def limiting_gaps(fisher: Floats, rates: Floats) -> Floats:
    """Return the gaps (parties,) that the Shapley values tend to at these rates."""
    return gaps(shapley_values(limiting_game(fisher, rates)))


def determinant_rule_rates(fisher: Floats) -> Floats:
    """Return r_i ∝ det(I_i)^(−1/k), which is exact for two parties and generally wrong for more."""
    return softmax(-log_determinants(fisher) / fisher.shape[-1])


def equalising_rates(
    fisher: Floats, wanted_gaps: Floats | None = None, tolerance: float = 1e-12
) -> Floats:
    """Return the rates, summing to 1, that give equal limiting Shapley values or `wanted_gaps`.

    In exact arithmetic each step shrinks the range of the errors by a factor of 1 − 1/n or better.
    So the search also stops at a step that does not shrink it, which is due to rounding error.
    """
    wanted = np.zeros(len(fisher)) if wanted_gaps is None else gaps(wanted_gaps)
    log_rates = -log_determinants(fisher) / fisher.shape[-1]
    before = np.inf
    while True:
        error = wanted - limiting_gaps(fisher, np.exp(log_rates))
        if np.abs(error).max() < tolerance or not np.ptp(error) < before:
            return softmax(log_rates)
        before = np.ptp(error)
        log_rates += 2 / fisher.shape[-1] * error
