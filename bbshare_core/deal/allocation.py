"""Rewards and payoffs from shares and payments (the paper's Theorem 1).

All amounts are fractions of the price of the whole ensemble. With top = max phi, and the free
part f:

    base reward      r_i  = f phi_i / top
    maximal payment  p*_i = (1 − r_i)(1 − phi_i)
    bought reward    x_i  = p_i / (1 − phi_i)
    flow[i, j]            = x_i phi_j    for j ≠ i; the row pays the column
    utility               = r_i + x_i + net payoff  =  phi_i (f/top + Σx)
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.votes import is_top

SLACK = 1e-9  # amounts this close count as equal


@dataclass(frozen=True, eq=False)
class Allocation:
    """Rewards and money as fractions of the price. Arrays are (parties,), except `flow`."""

    shares: Floats
    max_payments: Floats
    payments: Floats
    base_rewards: Floats
    bought_rewards: Floats
    flow: Floats  # (parties, parties); the row pays the column
    net_payoffs: Floats
    utilities: Floats

    @property
    def rewards(self) -> Floats:
        """The fraction of the ensemble that each party gets, free and bought together."""
        return np.minimum(self.base_rewards + self.bought_rewards, 1.0)

    @property
    def reward_flow(self) -> Floats:
        """How much of the column party's contribution the row party bought: (parties, parties).

        A buyer pays full price for the other parties' contributions. Its own contribution, on the
        diagonal, is included for free, which is why a payment buys more reward than it costs.
        """
        own: Floats = np.diag(self.bought_rewards - self.flow.sum(axis=1))
        return self.flow + own


def base_rewards(shares: Floats, free: float | Floats = 1.0) -> Floats:
    """Return the fraction of the ensemble that each party gets without paying.

    A party that holds the whole share owes nobody for any row, so it gets them all.
    """
    scaled = free * np.where(is_top(shares), 1.0, shares / shares.max())
    return np.where(shares < 1, scaled, 1.0)


def max_payments(shares: Floats, free: float = 1.0) -> Floats:
    """Return the payment that gets each party the whole ensemble, as a fraction of the price."""
    return (1 - base_rewards(shares, free)) * (1 - shares)


def allocate(shares: Floats, payments: Floats, free: float = 1.0) -> Allocation:
    """Return the allocation for `payments`, which must be from 0 to the maximal payments."""
    bought = np.divide(payments, 1 - shares, out=np.zeros(len(shares)), where=shares < 1)
    caps, base = max_payments(shares, free), base_rewards(shares, free)
    return with_flow(shares, caps, payments, base, bought, bought)


def with_flow(
    shares: Floats, caps: Floats, payments: Floats, base: Floats, bought: Floats, charged: Floats
) -> Allocation:
    """Return an allocation with its flow of money, net payoffs and utilities filled in.

    Each party pays every other party for the fraction `charged` of that party's contribution.
    """
    flow = np.outer(charged, shares)
    np.fill_diagonal(flow, 0.0)
    net = flow.sum(axis=0) - flow.sum(axis=1)
    return Allocation(shares, caps, payments, base, bought, flow, net, base + bought + net)
