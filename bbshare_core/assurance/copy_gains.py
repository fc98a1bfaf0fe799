"""What the parties that are flagged as copies gain by counting separately."""

from bbshare_core.assurance.copies import merged
from bbshare_core.assurance.flags import copy_flags
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import listing
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.contributions import contributions_of
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions

_NOTICEABLE = 0.01  # of the shares
_MOST_REPORTED = 3  # each one takes a valuation


def copy_warnings(deal: Deal) -> list[str]:
    """Return a sentence on each open flag whose parties would hold less if they were merged."""
    if not (predictions := deal.predictions):
        return []
    shares, warnings = contributions_of(predictions, deal.terms.method).shares, []
    found = [f.parties for f in copy_flags(deal) if f.is_open and len(f.parties) < len(shares)]
    noun = "measured shares" if deal.terms.shares else "shares"
    for names in found[:_MOST_REPORTED]:
        as_one = _merged_share(predictions, names, deal.terms.method)
        held = sum(shares[predictions.parties.index(name)] for name in names)
        if held - as_one > _NOTICEABLE:
            warnings.append(
                f"The audit flags {listing(names)} as copies. Together they hold {held:.1%} of the "
                f"{noun}, and merged into one party they would hold {as_one:.1%}."
            )
    return warnings


@cached_by_digest(64)
def _merged_share(predictions: Predictions, names: tuple[str, ...], method: Method | None) -> float:
    """Return the share of `names` as one party. Merging copies the whole deal, so it is cached."""
    fewer, joint = merged(predictions, names)
    return float(contributions_of(fewer, method).shares[fewer.parties.index(joint)])
