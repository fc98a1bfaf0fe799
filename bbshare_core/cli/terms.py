"""Command-line options that set terms, applied as changes to the deal's active scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bbshare_core.cli.options import named_amounts
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.term_changes import SetAmounts, SetMethod, SetPrice, SetTerms, TermChange
from bbshare_core.errors import InputError, Remedy
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS


def with_options(
    deal: Deal,
    *,
    method: str | None = None,
    settings: Mapping[str, float] | None = None,
    price: float | None = None,
    currency: str | None = None,
    pay: Sequence[str] | None = None,
    budget: Sequence[str] | None = None,
    reinvest: bool = False,
    scheme: str | None = None,
    seed: int | None = None,
) -> tuple[Deal, list[str]]:
    """Return the deal with the options applied, and a note on each stored choice that gives way.

    An option that cannot apply as it was typed, such as a payment above its maximum, is an error.
    """
    scenario, settings = deal.chosen.id, settings or {}
    payments, budgets = named_amounts("--pay", pay), named_amounts("--budget", budget)
    plain = {"currency": currency and currency.upper(), "scheme": scheme, "seed": seed}
    plain["reinvest"] = reinvest or None
    changes: list[TermChange] = []
    if method or settings:
        changes.append(SetMethod(scenario, {**settings, **({"name": method} if method else {})}))
    if price is not None:
        changes.append(SetPrice(scenario, price))
    changes += [
        SetTerms(scenario, {name: value for name, value in plain.items() if value is not None}),
        SetAmounts(scenario, "budgets", budgets),
        SetAmounts(scenario, "own_money", dict.fromkeys(budgets)),  # so that budgets are spent
        SetAmounts(scenario, "payments", payments),
    ]
    for change in changes:
        deal = change.apply(deal)
    chosen, terms = deal.chosen.method, deal.terms
    _check_settings_are_used(chosen, settings)
    as_typed = replace(
        terms,
        method=chosen if method else terms.method,
        payments={**terms.payments, **payments},
        budgets={**terms.budgets, **budgets},
    )
    settle(deal.source, as_typed)  # raises for whatever does not fit
    return deal, deal.adjustments


def _check_settings_are_used(method: Method | None, settings: Mapping[str, float]) -> None:
    for setting in settings:
        if method and setting not in method.settings:
            raise InputError(
                f"--{setting.replace('_', '-')}",
                f"the method '{method.name}' does not read it.",
                "Leave it out, or choose a method that does.",
                *(Remedy("method", name) for name in METHODS if setting in Method(name).settings),
            )
