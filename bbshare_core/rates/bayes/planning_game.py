"""The planning game g(S) = ½ [logdet(L0 + Σ m_i I_i) − logdet L0], and counts m for given shares.

g is the information gain to expect from m_i rows of each member. It needs no observations, is
monotone, and stays finite where an I_i is singular, so forecasts and shares come from it.
Throughout, `fisher` is (parties, k, k), and counts and shares are (parties,).
"""

from collections.abc import Callable

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.matrices import coalition_sums, log_determinants
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.shapley import coalitions, shapley_values

MAX_COUNT = 10**12

_STEPS = 120

# Takes the log counts and their slopes in log G, and returns the change of log G that is needed.
_Horizon = Callable[[Floats, Floats], float]


def planning_game(fisher: Floats, prior: Normal, counts: Floats | Ints) -> Floats:
    """Return g (2ⁿ,), indexed by the coalition's bitmask."""
    terms = counts[:, None, None] * _against_prior(fisher, prior)
    return log_determinants(np.eye(fisher.shape[-1]) + coalition_sums(terms)) / 2


def planning_values(fisher: Floats, prior: Normal, counts: Floats | Ints) -> Floats:
    """Return the Shapley values of g, in nats."""
    return shapley_values(planning_game(fisher, prior, counts))


def counts_for_total(fisher: Floats, prior: Normal, shares: Floats, total: float) -> Floats:
    """Return the real-valued counts that sum to `total` and earn `shares`, all of them above 0."""

    def horizon(log_counts: Floats, rise: Floats) -> float:
        log_total = np.logaddexp.reduce(log_counts)
        return float((np.log(total) - log_total) / (np.exp(log_counts - log_total) @ rise))

    return _solve(_against_prior(fisher, prior), shares, horizon)


def smallest_top_up(fisher: Floats, prior: Normal, shares: Floats, have: Floats) -> Floats:
    """Return the smallest real-valued counts that earn `shares` and are nowhere below `have`."""
    supplied = have > 0

    def horizon(log_counts: Floats, rise: Floats) -> float:
        return float(((np.log(have[supplied]) - log_counts[supplied]) / rise[supplied]).max())

    return np.maximum(_solve(_against_prior(fisher, prior), shares, horizon), have)


def marginal_rates(fisher: Floats, prior: Normal, counts: Floats) -> Floats:
    """Return the mix of further rows, summing to 1, that keeps the shares as at `counts`."""
    values, slopes = _shapley_and_slopes(_against_prior(fisher, prior), np.log(counts))
    growth: Floats = counts * np.linalg.solve(slopes, values)
    return growth / float(growth.sum())


def _against_prior(fisher: Floats, prior: Normal) -> Floats:
    """Return the same information in coordinates where the prior's precision is the identity."""
    root = np.linalg.inv(np.linalg.cholesky(prior.precision))
    return np.asarray(root @ fisher @ root.T, dtype=np.float64)


def _shapley_and_slopes(information: Floats, log_counts: Floats) -> tuple[Floats, Floats]:
    """Return φ and ∂φ_i/∂log m_j, from ∂g(S)/∂log m_j = ½ m_j trace(L_S⁻¹ I_j) for j in S."""
    terms = np.exp(log_counts)[:, None, None] * information
    precisions = np.eye(terms.shape[-1]) + coalition_sums(terms)
    values = shapley_values(log_determinants(precisions) / 2)
    traces = np.tensordot(np.linalg.inv(precisions), terms, axes=([1, 2], [1, 2]))
    return values, shapley_values(traces * coalitions(len(terms)) / 2)


def _solve(information: Floats, shares: Floats, horizon: _Horizon) -> Floats:
    """Solve log φ_i(m) = log s_i + log G by Newton's method, in log m and log G together.

    Every count rises with the total value G, so in each step `horizon` can pick the G that meets
    its condition: a given total, or no count below today's.
    """
    log_counts: Floats = -np.log(np.trace(information, axis1=1, axis2=2))
    for _ in range(3):
        log_counts += horizon(log_counts, np.ones(len(shares)))
    size = np.inf
    for _ in range(_STEPS):
        values, slopes = _shapley_and_slopes(information, log_counts)
        if not (values > 0).all():
            break
        miss = np.log(shares * values.sum() / values)
        towards, rise = np.linalg.solve(slopes, np.stack([values * miss, values], axis=1)).T
        if not (rise > 0).all():
            break
        step = towards + rise * horizon(log_counts + towards, rise)
        before, size = size, float(np.abs(step).max())
        log_counts += step / max(size, 1)
        solved = size < 1e-9 or before <= size < 1e-4  # or as near as rounding error allows
        if log_counts.max() > np.log(MAX_COUNT) and (solved or step[log_counts.argmax()] > 0):
            raise InputError(
                "target shares",
                "they are out of reach: some party would need more than a million million rows, "
                "because each further row adds less than the one before.",
                "Choose targets nearer to today's shares.",
            )
        if solved:
            return np.exp(log_counts)
    raise InputError(
        "target shares",
        "they are out of reach: the rows that they need are too extreme to work out reliably.",
        "Choose targets nearer to today's shares, a smaller total or a narrower prior.",
    )
