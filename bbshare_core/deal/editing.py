"""Changes to terms that keep them valid, and say what had to give way."""

from collections.abc import Mapping
from dataclasses import replace

from bbshare_core.deal.allocation import SLACK, max_payments
from bbshare_core.deal.terms import Amount, Terms
from bbshare_core.errors import listing
from bbshare_core.valuation.contributions import Source, contributions_of
from bbshare_core.valuation.methods.choice import default_method, usable_methods
from bbshare_core.valuation.predictions import Predictions


def fit_terms(source: Source, terms: Terms) -> tuple[Terms, list[str]]:
    """The nearest terms that `source` can be settled under, with a sentence on each change.

    The method is made explicit, so that a stored deal does not follow a later default.
    """
    notes = []
    method = None
    if isinstance(source, Predictions):
        method = terms.method or default_method(source)
        if method.name not in usable_methods(source):
            needy, method = method, default_method(source)
            notes.append(f"'{needy.name}' needs labels, so the method is now '{method.name}'.")
    parties = source.parties
    if gone := [name for name in {**terms.payments, **terms.budgets} if name not in parties]:
        notes.append(f"Payments and budgets of {listing(gone)} were dropped: not in the deal.")
    budgets = {name: amount for name, amount in terms.budgets.items() if name in parties}
    payments = {name: amount for name, amount in terms.payments.items() if name in parties}
    caps = max_payments(contributions_of(source, method).shares) * terms.price
    for name, cap in zip(parties, caps.tolist(), strict=True):
        paid, budget = payments.get(name, "max"), budgets.get(name, "max")
        limit, what = cap, "new maximal payment"
        if budget != "max" and budget < cap:
            limit, what = budget, "budget"
        if paid != "max" and paid > limit + SLACK * terms.price:
            payments[name] = limit
            notes.append(
                f"The payment of '{name}' was lowered from {terms.money(paid)} "
                f"to {terms.money(limit)}, its {what}."
            )
    return replace(terms, method=method, payments=payments, budgets=budgets), notes


def repriced(terms: Terms, price: float) -> Terms:
    """A new price at which chosen payments buy the same rows. Budgets are real money, and stay."""
    checked = replace(terms, price=price)
    payments: dict[str, Amount] = {
        name: amount if amount == "max" else amount * price / terms.price
        for name, amount in terms.payments.items()
    }
    return replace(checked, payments=payments)


def renamed(terms: Terms, names: Mapping[str, str]) -> Terms:
    """Carry payments and budgets over to new party names, given as {old: new}."""

    def move(amounts: Mapping[str, Amount]) -> dict[str, Amount]:
        kept = {
            name: amount
            for name, amount in amounts.items()
            if name not in names and name not in names.values()
        }
        return kept | {names[name]: amount for name, amount in amounts.items() if name in names}

    return replace(terms, payments=move(terms.payments), budgets=move(terms.budgets))
