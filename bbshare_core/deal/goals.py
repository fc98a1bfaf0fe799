"""Answers to a negotiator's questions about one party, with all other payments held fixed."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from math import ceil, floor, log10

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import SLACK, allocate
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import InputError


def row_prices(settlement: Settlement) -> Floats:
    """Return what one more row costs each party. A party does not pay for its own contribution."""
    return (1 - settlement.shares) * (settlement.terms.price / settlement.contributions.cases)


def exchange_rate(settlement: Settlement, party: int) -> str:
    """Say what a round amount within the party's maximum buys, as in "$1,000 buys 52 rows"."""
    cap, money = float(settlement.max_payments[party]), settlement.terms.money
    if cap < 10.0**-money.decimals:
        return ""
    exponent = floor(log10(cap))
    rows = 10.0**exponent / row_prices(settlement)[party]
    amount = replace(money, decimals=max(0, -exponent))(10.0**exponent)
    return f"{amount} buys {rows:,.0f} rows" if rows >= 9.5 else f"{amount} buys {rows:.2g} rows"


def rows_for_payment(settlement: Settlement, party: int, amount: float) -> int:
    """Return the party's rows if it pays `amount` of its own money, whatever its budget."""
    return int(_paying(settlement, party, amount).reward_rows[party])


def payment_for_rows(settlement: Settlement, party: int, rows: int) -> float:
    """Return the own money, in whole minor units, that brings the party's reward to `rows`.

    It buys more only if one minor unit buys more than a row. While parties reinvest, it is what
    the party adds to its income. The party's budget is disregarded.
    """
    cases, terms = settlement.contributions.cases, settlement.terms
    if not 0 <= rows <= cases:
        raise InputError("rows", f"the ensemble has {cases:,}.", f"Ask for 0 to {cases:,}.")
    if rows <= rows_for_payment(settlement, party, 0):
        return 0.0
    unit, cap = 10**terms.money.decimals, float(settlement.max_payments[party])
    if terms.derives_payments:

        def reaches(units: int) -> bool:
            return bool(
                _paying(settlement, party, units / unit).rewards[party] * cases > rows - 1e-9
            )

        units = bisect_left(range(ceil(cap * unit)), True, key=reaches)
    else:
        missing = rows - settlement.allocation.base_rewards[party] * cases
        units = ceil(missing * row_prices(settlement)[party] * unit - 1e-6)
    amount, lower = min(units / unit, cap), (units - 1) / unit
    overshoots = rows_for_payment(settlement, party, amount) > rows
    return lower if overshoots and rows_for_payment(settlement, party, lower) >= rows else amount


def _paying(settlement: Settlement, party: int, amount: float) -> Settlement:
    terms, own = settlement.terms, {settlement.parties[party]: amount}
    if terms.derives_payments:
        return settle(settlement.contributions, replace(terms, budgets={**terms.budgets, **own}))
    return settle(settlement.contributions, replace(terms, payments=own, budgets={}))


def break_even(settlement: Settlement, party: int) -> float | None:
    """Return the own money at which the net payoff is 0, or None if the party is always ahead."""
    if settlement.terms.derives_payments:
        return None if _paying(settlement, party, 0).allocation.net_payoffs[party] > SLACK else 0.0
    income = float(settlement.flow[:, party].sum())
    return income if income <= settlement.max_payments[party] else None


def utility_lines(settlement: Settlement, party: int) -> tuple[Floats, Floats]:
    """Return the party's smallest and largest payment (2,), and all utilities (2, parties) at each.

    Utility is linear in between.
    """
    now, price = settlement.allocation, settlement.terms.price
    ends = np.array([0, now.max_payments[party]])
    payments = np.tile(now.payments, (2, 1))
    payments[:, party] = ends
    utilities = [allocate(now.shares, row, settlement.terms.free).utilities for row in payments]
    return ends * price, np.array(utilities) * price


@dataclass(frozen=True)
class PairGap:
    """Semi-symmetry for unequal shares: the utility gap is the share gap times a common ratio."""

    share_gap: float
    utility_gap: float
    ratio: float | None  # None where the shares are equal
    lowest_ratio: float | None  # over all pairs with unequal shares
    highest_ratio: float | None


def pair_gap(settlement: Settlement, first: int, second: int) -> PairGap:
    """Compare the shares and utilities of the parties at two positions."""
    share_gaps = np.subtract.outer(settlement.shares, settlement.shares)
    utility_gaps = np.subtract.outer(settlement.utilities, settlement.utilities)
    unequal = np.abs(share_gaps) > 1e-7  # a smaller gap would only magnify rounding noise
    ratios = utility_gaps[unequal] / share_gaps[unequal]
    share_gap, utility_gap = float(share_gaps[first, second]), float(utility_gaps[first, second])
    return PairGap(
        share_gap,
        utility_gap,
        utility_gap / share_gap if unequal[first, second] else None,
        float(ratios.min()) if len(ratios) else None,
        float(ratios.max()) if len(ratios) else None,
    )


def utility_per_share(settlement: Settlement) -> Floats:
    """Return each utility divided by its share (NaN for 0). A fair allocation makes them equal."""
    shares = settlement.shares
    return settlement.utilities / np.where(shares > 0, shares, np.nan)


def both_schemes(settlement: Settlement) -> tuple[Settlement, Settlement]:
    """Settle under this mechanism and under the baseline, both reinvesting the same budgets.

    If the parties do not reinvest yet, a party without a budget adds what it now pays. Both
    schemes need the whole free part.
    """
    terms = replace(settlement.terms, payments={}, reinvest=True, free=1.0)
    if not settlement.terms.derives_payments:
        payments = zip(settlement.parties, settlement.payments.tolist(), strict=True)
        budgets = {name: paid for name, paid in payments if paid > 0}
        terms = replace(terms, budgets={**budgets, **terms.budgets})
    return (
        settle(settlement.contributions, replace(terms, scheme="fair")),
        settle(settlement.contributions, replace(terms, scheme="baseline")),
    )
