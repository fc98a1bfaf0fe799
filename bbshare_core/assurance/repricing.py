"""A deal's terms applied to shares that might have been."""

from dataclasses import replace

from bbshare_core.arrays import Floats
from bbshare_core.deal.choices import fit_terms
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.valuation.contributions import Contributions
from bbshare_core.valuation.ensemble import Ensemble


def measured(settlement: Settlement, purpose: str) -> Ensemble:
    """The ensemble behind a settlement; typed shares have none, and are refused."""
    if settlement.contributions.ensemble is None:
        raise InputError(
            purpose,
            "the shares were typed in, so there are no predictions to examine.",
            "Give the parties' predictions instead.",
        )
    return settlement.contributions.ensemble


def resettle(parties: tuple[str, ...], shares: Floats, terms: Terms, cases: int) -> Settlement:
    """Chosen payments stay as they are, but for being lowered to any new maximal payment."""
    source = Contributions(parties, shares, cases)
    fitted, _ = fit_terms(source, replace(terms, method=None))
    return settle(source, fitted)
