"""Command-line options that set terms, applied as changes to the deal's active scenario."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bbshare_core.cli.agreed import departs_from_agreement
from bbshare_core.cli.inputs import Inputs
from bbshare_core.cli.options import (
    MeasureName,
    Scenario,
    named_amounts,
    named_shares,
    with_scenario,
)
from bbshare_core.deal.changes import Change, SetMeasure
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.term_changes import (
    AgreeShares,
    SetAmounts,
    SetMethod,
    SetPrice,
    SetTerms,
    UseMeasuredShares,
)
from bbshare_core.errors import InputError, Remedy
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS, SETTINGS


def with_options(
    deal: Deal,
    *,
    scenario: Scenario = None,
    method: Annotated[
        str | None,
        Option(metavar="M", help=f"One of {', '.join(METHODS)}. The default suits the labels."),
    ] = None,
    measure: MeasureName = None,
    share: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="An agreed share, in place of the measured one. Repeat it for every party. "
            "With it, settle and advise need no files.",
        ),
    ] = None,
    measured_shares: Annotated[
        bool, Option("--measured-shares", help="Set a saved deal's agreed shares aside.")
    ] = False,
    price: Annotated[
        float | None,
        Option(help="The price of the whole ensemble, which sets the units. Default: 1."),
    ] = None,
    currency: Annotated[
        str | None, Option(metavar="CODE", help="An ISO 4217 code, such as USD.")
    ] = None,
    free: Annotated[
        float | None,
        Option(metavar="F", help="The free part, from 0 to 1, which scales free rows. Default: 1."),
    ] = None,
    host_fee: Annotated[
        float | None,
        Option(metavar="AMOUNT", help="A fee that the parties bear equally. Default: 0."),
    ] = None,
    pay: Annotated[
        list[str] | None,
        Option(metavar="NAME=AMOUNT|max", help="What a party pays. Repeat it for others."),
    ] = None,
    budget: Annotated[
        list[str] | None,
        Option(metavar="NAME=AMOUNT|max", help="The most that a party spends. Repeat it."),
    ] = None,
    reinvest: Annotated[
        bool, Option("--reinvest", help="Each party spends its budget, or 0, and all it receives.")
    ] = False,
    scheme: Annotated[
        str | None,
        Option(metavar="fair|baseline", help="The baseline of Nguyen et al. always reinvests."),
    ] = None,
    seed: Annotated[int | None, Option(help="Decides which cases are in each reward.")] = None,
    **method_settings: float | None,
) -> tuple[Deal, list[str]]:
    """Return the deal with the options applied, and a note on each stored choice that gives way.

    Each keyword is declared here as an option, and `takes_terms` gives it to a command. An option
    that cannot apply as it was typed, such as a payment above its maximum, is an error.

    For an agreed scenario, the result is a copy of the deal as it was agreed, with that one alone.
    """
    stored = with_scenario(deal, scenario)
    deal = replace(stored.in_force, agreed={}) if stored.frozen else stored
    scenario = deal.chosen.id
    settings = {name: value for name, value in method_settings.items() if value is not None}
    payments, budgets = named_amounts("--pay", pay), named_amounts("--budget", budget)
    plain: dict[str, object] = {
        "currency": currency and currency.upper(),
        "scheme": scheme,
        "seed": seed,
    }
    plain |= {"reinvest": reinvest or None, "free": free, "host_fee": host_fee}
    changes: list[Change] = [] if measure is None else [SetMeasure(measure)]
    if method or settings:
        changes.append(SetMethod(scenario, {**settings, **({"name": method} if method else {})}))
    if measured_shares:
        if share or not deal.predictions:
            cause = "the shares are given by hand."
            raise InputError("--measured-shares", cause, "Leave it out, or give only predictions.")
        changes.append(UseMeasuredShares(scenario))
    if share:
        changes.append(AgreeShares(scenario, named_shares(share)))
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
        free=terms.free if free is None else free,
        payments={**terms.payments, **payments},
        budgets={**terms.budgets, **budgets},
    )
    settle(deal.source, as_typed)  # raises for whatever does not fit
    notes = deal.adjustments
    if departs_from_agreement(deal, stored):
        notes.append(f"'{deal.active}' has been agreed, so the options apply to a copy of it.")
    return deal, notes


def from_files_or_shares(
    inputs: Inputs, cases: int | None, terms: Mapping[str, Any], beside: Path | None = None
) -> tuple[Deal, Mapping[str, Any]]:
    """Return the deal, and the terms left for `with_options`. Without files, --share is typed."""
    if terms["share"] and not inputs.paths:
        others = {name: value for name, value in terms.items() if name != "share"}
        return with_scenario(inputs.typed(terms["share"], cases), terms["scenario"]), others
    if cases is not None:
        fix = "Use it only with --share, and without files."
        raise InputError("--cases", "files give their own count.", fix)
    return with_scenario(inputs.load(beside), terms["scenario"]), terms


def takes_terms(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator for a command that passes its `**terms` on to `with_options`.

    The command gets the options called `names`. Without names it gets them all, including one for
    every registered method's settings.
    """
    options = [p for p in signature(with_options).parameters.values() if p.kind == p.KEYWORD_ONLY]
    for name, setting in SETTINGS.items():
        owners = ", ".join(method.name for method in METHODS.values() if setting in method.settings)
        text = f"{owners}: {setting.help} Default: {setting.default:g}."
        option = Option(help=text, rich_help_panel="Settings of the method")
        kind = Annotated[type(setting.default) | None, option]  # type: ignore[valid-type]
        options.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind))
    chosen = [option for option in options if option.name in names or not names]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = signature(command).parameters.values()
        own = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in own]
        vars(command)["__signature__"] = Signature([*chosen, *own])
        return command

    return decorate


def _check_settings_are_used(method: Method | None, settings: Mapping[str, float]) -> None:
    for setting in settings:
        if method and setting not in method.settings:
            raise InputError(
                f"--{setting.replace('_', '-')}",
                f"the method '{method.name}' does not read it.",
                "Leave it out, or choose a method that does.",
                *(Remedy("method", name) for name in METHODS if setting in Method(name).settings),
            )
