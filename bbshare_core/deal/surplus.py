"""What a deal is worth to each party, and the payment that serves it best.

With a gain curve g, a point value v, a cost c, and the bought part x of the T rows:

    surplus_i = v_i g_i(T (r_i + x_i)) + net payoff_i − c_i − fee / n

A party's best payment does not depend on what the others pay, so all paying their best is an
equilibrium. Rows are not rounded here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np
from numpy.typing import ArrayLike

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import base_rewards
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.gain_curve import GainCurve, gain_curve
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import MAX_PRICE
from bbshare_core.errors import InputError, check_known

_TIE = 1e-12  # a row that is worth its price to within this fraction is bought


@dataclass(frozen=True, eq=False)
class Stakes:
    """What the parties stand to gain and lose, in their order. Values and costs are private."""

    curves: tuple[GainCurve, ...]
    point_values: Floats  # money for one point of the measure
    costs: Floats  # of taking part: work, risk, a lost lead
    budgets: Floats | float = np.inf  # those that are no part of the terms

    def worth(self, rows: Floats, host_fee: float) -> Floats:
        """Return each party's surplus with `rows` (..., parties), apart from its net payoff."""
        gains = np.stack([curve.at(rows[..., i]) for i, curve in enumerate(self.curves)], axis=-1)
        return self.point_values * gains - self.costs - host_fee / len(self.curves)

    def surpluses(self, settlement: Settlement) -> Floats:
        """Return each party's surplus under the settlement's own payments."""
        rows = settlement.rewards * settlement.contributions.cases
        return self.worth(rows, settlement.terms.host_fee) + settlement.net_payoffs


def stakes_of(
    parties: Sequence[str],
    curves: Mapping[str, GainCurve],
    point_values: Mapping[str, float],
    costs: Mapping[str, float],
    budgets: Mapping[str, float] | None = None,
) -> Stakes:
    """Return the stakes from values by party name. A missing value or cost counts as 0."""
    budgets = budgets or {}
    for what, amounts in (("point value", point_values), ("cost", costs), ("budget", budgets)):
        check_known(amounts, parties, what)
        check_amounts(what, amounts)
    return Stakes(
        tuple(curves.get(name) or gain_curve([]) for name in parties),
        np.array([point_values.get(name, 0.0) for name in parties], dtype=np.float64),
        np.array([costs.get(name, 0.0) for name in parties], dtype=np.float64),
        np.array([budgets.get(name, np.inf) for name in parties], dtype=np.float64),
    )


def check_amounts(what: str, amounts: Mapping[str, float]) -> None:
    """Raise an `InputError` unless each party's point value or cost is a usable amount."""
    for name, amount in amounts.items():
        if not (isfinite(amount) and 0 <= amount <= MAX_PRICE):
            fix = f"Give an amount from 0 to {MAX_PRICE:,}."
            raise InputError(f"{what} of '{name}'", f"it is {amount:g}.", fix)


@dataclass(frozen=True, eq=False)
class BestPlay:
    """The outcome when every party pays its best. Arrays are (..., parties)."""

    rows: Floats
    payments: Floats
    net_payoffs: Floats
    surpluses: Floats


@dataclass(frozen=True, eq=False)
class Market:
    """A deal whose price and free part are open. Its shares, budgets and fee are given."""

    settlement: Settlement  # under chosen payments
    stakes: Stakes

    @property
    def stated_play(self) -> BestPlay:
        """The outcome at the scenario's own price and free part."""
        return self.best_play(self.settlement.terms.price, self.settlement.terms.free)

    def highest_prices(self, party: int) -> Floats:
        """Return, for each stretch of the party's curve, the highest price at which it buys it."""
        unowned, curve = 1 - self.settlement.shares[party], self.stakes.curves[party]
        worth = self.stakes.point_values[party] * curve.slopes * self.settlement.contributions.cases
        return worth / unowned if unowned > 0 else np.empty(0)

    def best_play(self, price: ArrayLike, free: ArrayLike) -> BestPlay:
        """Return the outcome at each price and free part. The two broadcast against each other."""
        shares, cases = self.settlement.shares, self.settlement.contributions.cases
        prices = np.asarray(price, np.float64)[..., None]
        wanted = [
            curve.rows[(prices <= self.highest_prices(party) * (1 + _TIE)).sum(axis=-1)] / cases
            for party, curve in enumerate(self.stakes.curves)
        ]
        base = base_rewards(shares, np.asarray(free, np.float64)[..., None])
        whole_price = prices * (1 - shares)
        bought = np.maximum(np.minimum(np.stack(wanted, axis=-1), 1) - base, 0)
        budgets = np.minimum(self.settlement.budgets, self.stakes.budgets)
        payments = np.minimum(bought * whole_price, budgets)
        bought = payments / np.where(shares < 1, whole_price, 1)
        income = prices * shares * (bought.sum(axis=-1, keepdims=True) - bought)
        rows = cases * (base + bought)
        worth = self.stakes.worth(rows, self.settlement.terms.host_fee)
        return BestPlay(rows, payments, income - payments, worth + income - payments)


def market_of(deal: Deal, stakes: Stakes) -> Market:
    """Return the active scenario's market, in which each party chooses its payment freely."""
    budgets = {name: x for name, x in deal.chosen.budgets.items() if name in deal.source.parties}
    terms = replace(
        deal.terms,
        payments={},
        budgets=budgets,
        reinvest=False,
        scheme="fair",
        free=deal.chosen.free,
    )
    return Market(settle(deal.source, terms), stakes)
