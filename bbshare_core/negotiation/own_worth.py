"""What a scenario is worth to one party, from the entries that only it knows."""

from dataclasses import dataclass

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.gain_curve import GainCurve
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.surplus import market_of, stakes_of
from bbshare_core.storage.negotiation import Entries


@dataclass(frozen=True)
class OwnWorth:
    """The party's surplus now, and if it alone changed to its best payment."""

    gain_worth: float  # its gain times its point value
    surplus: float
    best_payment: float | None  # None while payments follow from budgets
    best_surplus: float


def own_worth(deal: Deal, party: str, curve: GainCurve, entries: Entries) -> OwnWorth | None:
    """Return what the active scenario is worth to `party`, once it has given a point value."""
    if entries.point_value is None:
        return None
    settlement = settle(deal.source, deal.terms)
    own, cost = settlement.parties.index(party), entries.cost or 0.0
    budgets = {} if entries.budget is None else {party: entries.budget}
    stakes = stakes_of(
        settlement.parties, {party: curve}, {party: entries.point_value}, {party: cost}, budgets
    )
    surplus = float(stakes.surpluses(settlement)[own])
    gain_worth = entries.point_value * float(curve.at(settlement.rewards[own] * deal.source.cases))
    if deal.terms.derives_payments:
        return OwnWorth(gain_worth, surplus, None, surplus)
    # In this market nobody else has a reason to buy, so the party's present income is added.
    best = market_of(deal, stakes).stated_play
    income = settlement.net_payoffs[own] + settlement.payments[own]
    return OwnWorth(
        gain_worth, surplus, float(best.payments[own]), float(best.surpluses[own] + income)
    )


def most_payable(deal: Deal, party: str, entries: Entries) -> tuple[float, str]:
    """Return the upper end of the party's slider, and what sets it."""
    settlement = settle(deal.source, deal.terms)
    own = settlement.parties.index(party)
    limits = {
        "what all your remaining rows cost": settlement.max_payments[own],
        "the budget that the terms give you": settlement.budgets[own],
        "your budget": float("inf") if entries.budget is None else entries.budget,
    }
    reason = min(limits, key=limits.__getitem__)
    return float(limits[reason]), reason
