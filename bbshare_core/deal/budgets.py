"""Reinvesting under net budgets, in this mechanism and in the paper's baseline.

When every party spends its budget b and all that it receives, the rewards w are the largest
solution of w_i = min(1, b_i + phi_i W), W = Σw. In this additive game the baseline of Nguyen, Low
and Jaillet (NeurIPS 2022) reduces to the same w and the same net payoffs, but adds phi_i (1 − w_i)
to each reward, so its utilities are not proportional to shares.
"""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import Allocation, allocate, base_rewards, with_flow
from bbshare_core.valuation.votes import is_top

_ROUNDING = 1e-14


def _reward_levels(shares: Floats, budgets: Floats) -> Floats:
    """Return the rewards w. A budget may be infinite."""
    top = is_top(shares)
    full = np.ones(len(shares), dtype=bool)  # shrink this set: growing it fails on large budgets
    while True:
        total = (full.sum() + budgets[~full].sum()) / shares[full].sum()
        levels = budgets + shares * total
        not_full = full & ~top & (levels < 1)
        if not not_full.any():
            return np.where(full, 1.0, levels)
        full &= ~not_full


def reinvest(shares: Floats, budgets: Floats) -> Allocation:
    """Return the allocation in which every party spends its budget and all that it receives."""
    bought = np.maximum(_reward_levels(shares, budgets) - base_rewards(shares), 0.0)
    bought[bought < _ROUNDING] = 0  # or a party without money would be said to pay
    return allocate(shares, bought * (1 - shares))


def baseline(shares: Floats, budgets: Floats) -> Allocation:
    """Return the allocation under the baseline scheme, with budgets as fractions of the price.

    Each party starts with only its own contribution, and buys the fraction w of the others'.
    """
    levels = _reward_levels(shares, budgets)
    payments = levels * (1 - shares)
    return with_flow(shares, 1 - shares, payments, shares, payments, levels)
