"""Terms from the command line, laid over those that a deal already has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from bbshare_core.cli.options import named_amounts
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.editing import fit_terms, repriced
from bbshare_core.deal.terms import Scheme, Terms
from bbshare_core.errors import InputError
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS


def terms_from_options(
    deal: Deal,
    *,
    method: str | None = None,
    settings: dict[str, Any] | None = None,
    price: float | None = None,
    currency: str | None = None,
    pay: Sequence[str] | None = None,
    budget: Sequence[str] | None = None,
    reinvest: bool = False,
    scheme: str | None = None,
    seed: int | None = None,
) -> tuple[Terms, list[str]]:
    """A stored payment that no longer fits is lowered, with a note. What was typed never is."""
    terms, notes = deal.terms, []
    payments, budgets = named_amounts("--pay", pay), named_amounts("--budget", budget)
    chosen = _method(deal, method, {k: v for k, v in (settings or {}).items() if v is not None})
    if price is not None:
        terms = repriced(terms, price)
    kept = {name: amount for name, amount in terms.payments.items() if name not in payments}
    if kept and (reinvest or scheme == "baseline"):
        kept = {}
        notes.append("The deal's chosen payments were dropped: now they follow from budgets.")
    terms = replace(
        terms,
        method=chosen,
        currency=terms.currency if currency is None else currency.upper(),
        payments=kept,
        budgets={**terms.budgets, **budgets},
        reinvest=reinvest or terms.reinvest,
        scheme=cast(Scheme, scheme or terms.scheme),
        seed=terms.seed if seed is None else seed,
    )
    if kept:
        fitted, notes = fit_terms(deal.source, terms)
        kept = dict(fitted.payments)
    return replace(terms, payments=kept | payments), notes


def _method(deal: Deal, name: str | None, settings: dict[str, Any]) -> Method | None:
    method = deal.terms.method
    if method is None:
        if name or settings:
            raise InputError(
                f"--{'method' if name else next(iter(settings))}",
                "typed shares come from no ensemble method.",
                "Leave it out, or give prediction files.",
            )
        return None
    method = replace(method, name=name or method.name, **settings)
    for setting in settings:
        if setting not in method.settings:
            reader = next(name for name in METHODS if setting in Method(name).settings)
            raise InputError(
                f"--{setting}",
                f"the method '{method.name}' does not read it.",
                f"Add --method {reader}, or leave it out.",
            )
    return method
