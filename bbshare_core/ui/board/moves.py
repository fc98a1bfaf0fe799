"""What the board's sliders and buttons do to the terms.

A slider sets a party's payment. When parties reinvest, payments cannot be chosen, and it sets the
party's budget instead.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import max_payments
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.terms import Terms


class Moves(BaseModel):
    """From the browser: the amounts of the sliders that moved, and the one in hand, by position."""

    edits: dict[int, float] = {}
    held: int | None = None

    def fit(self, settlement: Settlement) -> bool:
        return all(0 <= party < len(settlement.parties) for party in (*self.edits, self.held or 0))


def slider_caps(settlement: Settlement) -> Floats:
    """Nobody needs more money of its own than this mechanism's maximal payment."""
    caps = max_payments(settlement.shares) * settlement.terms.price
    return caps if settlement.terms.derives_payments else np.minimum(caps, settlement.budgets)


def slider_amounts(settlement: Settlement) -> Floats:
    derived = settlement.terms.derives_payments
    return (
        np.minimum(settlement.budgets, slider_caps(settlement)) if derived else settlement.payments
    )


def moved(settlement: Settlement, amounts: Mapping[int, float]) -> Terms:
    """The terms with some sliders, by position, set to `amounts`.

    The board shows each cap rounded, so an amount that reads the same as the cap is the cap.
    """
    terms, caps = settlement.terms, slider_caps(settlement).tolist()
    named = {
        settlement.parties[party]: caps[party]
        if amount and terms.money(amount) == terms.money(caps[party])
        else amount
        for party, amount in amounts.items()
    }
    if terms.derives_payments:
        return replace(terms, budgets={**terms.budgets, **named})
    # A party with a budget spends it unless it chooses otherwise, so its 0 must be kept.
    payments = {**terms.payments, **named}
    return replace(terms, payments={n: p for n, p in payments.items() if p or n in terms.budgets})


def nobody_pays(settlement: Settlement) -> Terms:
    return moved(settlement, dict.fromkeys(range(len(settlement.parties)), 0.0))


def everybody_pays(settlement: Settlement) -> Terms:
    return moved(settlement, dict(enumerate(slider_caps(settlement).tolist())))
