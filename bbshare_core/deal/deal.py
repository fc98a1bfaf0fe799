"""A deal: what the parties brought, and the named scenarios tried on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bbshare_core.deal.editing import fit_terms, renamed
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.valuation.contributions import Source
from bbshare_core.valuation.methods.choice import default_method
from bbshare_core.valuation.predictions import Predictions

FIRST_SCENARIO = "First offer"
MAX_NAME_LENGTH = 120
MAX_SCENARIOS = 50


@dataclass(frozen=True, eq=False)
class Deal:
    name: str
    source: Source
    scenarios: Mapping[str, Terms]  # by name, in the order shown
    active: str  # the scenario in hand
    # The files that describe the simulation behind the predictions, by name; empty without one.
    simulation: Mapping[str, bytes] = field(default_factory=dict)
    # Inputs of the bound that the user has edited: {party, or "" for all: {input: value}}.
    bound_inputs: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def terms(self) -> Terms:
        return self.scenarios[self.active]

    @property
    def predictions(self) -> Predictions | None:
        """None where the shares were typed."""
        return self.source if isinstance(self.source, Predictions) else None


def new_deal(
    name: str,
    source: Source,
    terms: Terms | None = None,
    simulation: Mapping[str, bytes] | None = None,
) -> Deal:
    fitted, _ = fit_terms(source, terms or Terms())
    return Deal(name, source, {FIRST_SCENARIO: fitted}, FIRST_SCENARIO, simulation or {})


def with_terms(deal: Deal, terms: Terms) -> Deal:
    return replace(deal, scenarios={**deal.scenarios, deal.active: terms})


def with_source(
    deal: Deal, source: Source, renames: Mapping[str, str] | None = None
) -> tuple[Deal, list[str]]:
    """The same scenarios on corrected inputs, and what had to change in them.

    The simulation no longer describes the predictions, so it is left behind.
    """
    renames = renames or {}
    old_default = default_method(deal.predictions) if deal.predictions else None
    scenarios, notes = {}, []
    for name, terms in deal.scenarios.items():
        method = None if terms.method == old_default else terms.method
        scenarios[name], changes = fit_terms(
            source, replace(renamed(terms, renames), method=method)
        )
        now = scenarios[name].method
        if method is None and old_default and now and now.name != old_default.name:
            changes.append(f"The method is now '{now.name}', the default for the labels at hand.")
        notes += [f"{name}: {change}" if len(deal.scenarios) > 1 else change for change in changes]
    edits = {renames.get(party, party): inputs for party, inputs in deal.bound_inputs.items()}
    return Deal(deal.name, source, scenarios, deal.active, {}, edits), notes


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(
            f"{what} name",
            "it is too long." if name else "it is blank.",
            f"Give 1 to {MAX_NAME_LENGTH} characters.",
        )
    return name


def duplicate_scenario(deal: Deal, name: str) -> Deal:
    """Copy the scenario in hand, and take the copy in hand."""
    if len(deal.scenarios) >= MAX_SCENARIOS:
        raise InputError("scenarios", f"a deal holds {MAX_SCENARIOS} at most.", "Delete one first.")
    name = _free_name(deal, name)
    return replace(deal, scenarios={**deal.scenarios, name: deal.terms}, active=name)


def rename_scenario(deal: Deal, name: str) -> Deal:
    if name.strip() == deal.active:
        return deal
    name = _free_name(deal, name)
    scenarios = {name if old == deal.active else old: t for old, t in deal.scenarios.items()}
    return replace(deal, scenarios=scenarios, active=name)


def delete_scenario(deal: Deal) -> Deal:
    scenarios = {name: terms for name, terms in deal.scenarios.items() if name != deal.active}
    if not scenarios:
        raise InputError("scenario", "it is the deal's only one.", "Add another first.")
    return replace(deal, scenarios=scenarios, active=next(iter(scenarios)))


def _free_name(deal: Deal, name: str) -> str:
    name = checked_name(name, "scenario")
    if name in deal.scenarios:
        raise InputError("scenario name", f"'{name}' is taken.", "Choose another.")
    return name
