"""Deals with given terms, for tests and benchmarks."""

from dataclasses import replace

from bbshare_core.deal.deal import Deal, reconciled
from bbshare_core.deal.terms import Terms


def with_terms(deal: Deal, terms: Terms, scenario: str | None = None) -> Deal:
    """Return `deal` with `terms` in the named scenario, which is added if new, and made active."""
    name = scenario or deal.active
    return reconciled(replace(deal, scenarios={**deal.scenarios, name: terms}, active=name))
