"""What the board's sliders show, and the changes that moving them makes.

A slider sets a party's payment. While parties reinvest, payments cannot be chosen, and it sets how
much of its own money the party adds to what it receives. A budget limits both.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import max_payments
from bbshare_core.deal.choices import fit_terms
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.deal.terms import Amount
from bbshare_core.errors import InputError


class Sliders:
    """The sliders of a deal's active scenario. Arrays follow the order of the parties."""

    def __init__(self, deal: Deal) -> None:
        self.deal = deal
        self.settlement = settle(deal.source, deal.terms)  # with the sliders where they are

    @cached_property
    def budgets(self) -> Floats:
        """The budgets as they were typed, infinite for a party without one."""
        typed = [self.deal.chosen.budgets.get(name, "max") for name in self.settlement.parties]
        return np.array([np.inf if amount == "max" else amount for amount in typed])

    @cached_property
    def caps(self) -> Floats:
        """Each slider's upper end. Nobody needs more own money than the maximal payment."""
        terms = self.deal.terms
        caps = max_payments(self.settlement.shares, terms.free) * terms.price
        return np.minimum(caps, self.budgets)

    @property
    def amounts(self) -> Floats:
        """Where each slider stands."""
        if self.deal.terms.derives_payments:
            return np.minimum(self.settlement.budgets, self.caps)
        return self.settlement.payments

    def moved(self, amounts: Mapping[str, float]) -> SetAmounts:
        """Return the change that sets these parties' sliders, or raise if one is past its end."""
        return self._change({name: self._checked(name, x) for name, x in amounts.items()})

    def all_moved(self, *, to_most: bool) -> SetAmounts:
        """Return the change in which every party pays the most that it can, or else nothing."""
        amounts = self.caps if to_most else np.zeros(len(self.caps))
        change = self._change(dict(zip(self.settlement.parties, amounts.tolist(), strict=True)))
        return replace(
            change, description="Have everybody pay the most" if to_most else "Have nobody pay"
        )

    def fullest(self) -> Settlement:
        """Return the outcome with every slider at its upper end."""
        if self.deal.terms.derives_payments:
            return self.after(self.all_moved(to_most=True)).settlement
        most: dict[str, Amount] = dict.fromkeys(self.settlement.parties, "max")
        return settle(self.deal.source, replace(self.deal.terms, payments=most))

    def after(self, change: SetAmounts) -> "Sliders":
        """Return the sliders as they would be after `change`, which is not stored."""
        name, chosen = self.deal.active, change.edit(self.deal)
        terms = fit_terms(self.deal.source, chosen)[0]
        return Sliders(replace(self.deal, scenarios={name: terms}, choices={name: chosen}))

    def _change(self, amounts: Mapping[str, float]) -> SetAmounts:
        chosen = self.deal.chosen
        kept = {name: x if chosen.needs_storing(name, x) else None for name, x in amounts.items()}
        return SetAmounts(chosen.id, "own_money" if chosen.derives_payments else "payments", kept)

    def _checked(self, name: str, amount: float) -> float:
        """The board shows each cap rounded, so an amount that reads the same as the cap is it."""
        if name not in self.settlement.parties:
            raise InputError(f"party '{name}'", "it is no longer in the deal.", "Bring it back.")
        party, money = self.settlement.parties.index(name), self.deal.terms.money
        cap = float(self.caps[party])
        if amount and money(amount) == money(cap):
            return cap
        if amount > cap:
            limit = "budget" if cap == self.budgets[party] else "maximal payment"
            cause = f"{money(amount)} is above its {limit} of {money(cap)}."
            raise InputError(f"payment of '{name}'", cause, "Give no more than that.")
        return amount
