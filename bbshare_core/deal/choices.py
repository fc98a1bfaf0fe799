"""What a user chose for a scenario, and the terms that follow from it.

Choices are never rewritten to fit the deal. A payment above today's maximum counts as the maximum,
and applies in full again when the maximum rises. In the same way, payments and the free part are
paused while parties reinvest, and the amounts of a dropped party wait for its return. Agreed
shares are paused while the parties are not the ones that agreed.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from bbshare_core.deal.agreed_shares import shares_that_apply, why_paused
from bbshare_core.deal.allocation import SLACK, max_payments
from bbshare_core.deal.terms import Amount, TermFields, Terms, checked_amounts
from bbshare_core.errors import check_choice, listing
from bbshare_core.valuation.contributions import Source, contributions_of
from bbshare_core.valuation.methods.choice import DEFAULT, Method, default_method
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions


def new_scenario_id() -> str:
    """Return a random id, by which a scenario is recognised even after it is renamed."""
    return secrets.token_hex(4)


@dataclass(frozen=True)
class Choices(TermFields):
    """One scenario as the user chose it, whether or not every part of it applies today."""

    id: str = field(default_factory=new_scenario_id)
    method_by_hand: bool = False  # if not, the method follows the labels when they change
    preferred_method: str = DEFAULT  # the method that it then takes once the labels suffice
    # What each party adds to its income while reinvesting. Its budget is the default and the limit.
    own_money: Mapping[str, Amount] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("method", self.preferred_method, METHODS)
        object.__setattr__(self, "own_money", checked_amounts("own money", self.own_money))

    @classmethod
    def of(cls, terms: Terms) -> Self:
        """Return the choices of a user who asked for exactly `terms`."""
        return cls(**_term_values(terms), method_by_hand=terms.method is not None)

    def following(self, source: Source) -> Self:
        """Return these choices with the default method for `source`, unless one was chosen."""
        if self.method_by_hand or not isinstance(source, Predictions):
            return self
        return replace(self, method=default_method(source, self.preferred_method))

    def needs_storing(self, party: str, amount: Amount | None) -> bool:
        """Return whether choosing this amount differs from choosing none.

        A party with a budget spends it unless it chooses otherwise, so its 0 counts.
        """
        return bool(amount) or party in self.budgets

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Return these choices with amounts moved to new party names, given as {old: new}."""

        def move(amounts: Mapping[str, Amount]) -> dict[str, Amount]:
            affected = {*names, *names.values()}
            kept = {name: amount for name, amount in amounts.items() if name not in affected}
            return kept | {new: amounts[old] for old, new in names.items() if old in amounts}

        kinds = ("payments", "budgets", "own_money", "shares")
        moved: dict[str, Any] = {kind: move(getattr(self, kind)) for kind in kinds}
        return replace(self, **moved)


def fit_terms(source: Source, chosen: Choices | Terms) -> tuple[Terms, list[str]]:
    """Return the terms that apply to `source`, and a sentence on each way that they differ."""
    notes: list[str] = []
    method = _usable_method(source, chosen, notes)
    parties, agreed = source.parties, chosen.shares
    if paused := why_paused(source, agreed):
        notes.append(paused)
        agreed = {}
    if absent := [name for name in {**chosen.payments, **chosen.budgets} if name not in parties]:
        notes.append(f"The amounts chosen for {listing(absent)} are kept, in case they return.")
    budgets = {name: amount for name, amount in chosen.budgets.items() if name in parties}
    payments = {name: amount for name, amount in chosen.payments.items() if name in parties}
    free = 1.0 if chosen.derives_payments else chosen.free
    if chosen.derives_payments:
        if free != chosen.free:
            notes.append(
                f"The free part of {100 * chosen.free:g}% is paused while parties reinvest."
            )
        if payments:
            notes.append("The chosen payments are paused while parties reinvest.")
        payments = {}
        for name, amount in chosen.own_money.items() if isinstance(chosen, Choices) else ():
            if name in parties:
                budgets[name] = _smaller(amount, budgets.get(name, "max"))
    shares = shares_that_apply(contributions_of(source, method), agreed)
    caps = max_payments(shares, free) * chosen.price
    for name, cap in zip(parties, caps.tolist(), strict=True):
        paid, limit = payments.get(name, "max"), float(_smaller(cap, budgets.get(name, "max")))
        if paid != "max" and paid > limit + SLACK * chosen.price:
            payments[name] = limit
            notes.append(
                f"'{name}' chose to pay {chosen.money(paid)}, which is capped at "
                f"{chosen.money(limit)}, its {'budget' if limit < cap else 'maximal payment'}."
            )
    values = _term_values(chosen)
    values.update(method=method, payments=payments, budgets=budgets, free=free, shares=agreed)
    return Terms(**values), notes


def _usable_method(source: Source, terms: Choices | Terms, notes: list[str]) -> Method | None:
    if not isinstance(source, Predictions):
        return None
    chosen = terms.method
    if chosen and not (lacking := chosen.definition.lacks(source)):
        return chosen
    preferred = terms.preferred_method if isinstance(terms, Choices) else DEFAULT
    default = default_method(source, preferred)
    if chosen:
        notes.append(f"'{chosen.name}' needs {lacking}. Until then, '{default.name}' applies.")
    return default


def _smaller(first: Amount, second: Amount) -> Amount:
    amounts = [amount for amount in (first, second) if amount != "max"]
    return min(amounts) if amounts else "max"


def _term_values(terms: TermFields) -> dict[str, Any]:
    return {term.name: getattr(terms, term.name) for term in fields(TermFields)}
