"""Reinvesting under net budgets, in this mechanism and in the baseline that the paper compares.

When every party spends its budget b and all that it receives, the rewards w are the largest
solution of w_i = min(1, b_i + phi_i W), W = Σw. In this additive game the baseline of Nguyen, Low
and Jaillet (NeurIPS 2022) reduces to the same w and the same net payoffs, but adds phi_i (1 − w_i)
to each reward, so its utilities are not proportional to shares.
"""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import Allocation, allocate, assemble, base_rewards
from bbshare_core.valuation.votes import is_top


def fill_levels(shares: Floats, budgets: Floats) -> Floats:
    """The rewards w. A budget may be infinite."""
    top = is_top(shares)
    served = np.ones(len(shares), dtype=bool)  # growing this set instead fails for large budgets
    while True:
        total = (served.sum() + budgets[~served].sum()) / shares[served].sum()
        levels = budgets + shares * total
        short = served & ~top & (levels < 1)
        if not short.any():
            return np.where(served, 1.0, levels)
        served &= ~short


def reinvest(shares: Floats, budgets: Floats) -> Allocation:
    bought = np.maximum(fill_levels(shares, budgets) - base_rewards(shares), 0.0)
    return allocate(shares, bought * (1 - shares))


def baseline(shares: Floats, budgets: Floats) -> Allocation:
    """A party starts with only its own contribution, and buys the fraction w of the others'."""
    levels = fill_levels(shares, budgets)
    payments = levels * (1 - shares)
    return assemble(shares, 1 - shares, payments, shares, payments, levels)
