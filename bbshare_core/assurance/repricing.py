"""A deal's terms applied to hypothetical shares."""

from dataclasses import replace

from bbshare_core.arrays import Floats
from bbshare_core.deal.choices import fit_terms
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.valuation.contributions import Contributions
from bbshare_core.valuation.ensemble import Ensemble


def require_ensemble(settlement: Settlement, purpose: str) -> Ensemble:
    """Return the settlement's ensemble. For typed shares, raise an error about `purpose`."""
    if settlement.contributions.ensemble is None:
        cause = "the shares were typed in, so there are no predictions to examine."
        raise InputError(purpose, cause, "Give the parties' predictions instead.")
    return settlement.contributions.ensemble


def resettle(parties: tuple[str, ...], shares: Floats, terms: Terms, cases: int) -> Settlement:
    """Return the settlement of other `shares`, with chosen payments capped at the new maximums."""
    source = Contributions(parties, shares, cases)
    fitted, _ = fit_terms(source, replace(terms, method=None, shares={}))
    return settle(source, fitted)


def as_measured(settlement: Settlement) -> Settlement:
    """Return the settlement under the measured shares, with payments capped at their maximums."""
    if not settlement.is_agreed:
        return settlement
    fitted, _ = fit_terms(settlement.contributions, replace(settlement.terms, shares={}))
    return settle(settlement.contributions, replace(fitted, method=settlement.terms.method))


def terms_if_all_paid(settlement: Settlement) -> Terms | None:
    """Return terms in which all pay their maximum, or None if payments are already under way.

    While nobody pays, every amount of money is 0, so questions about money assume these terms.
    """
    if settlement.payments.any() or settlement.terms.derives_payments:
        return None
    return replace(settlement.terms, payments=dict.fromkeys(settlement.parties, "max"))
