"""Agreed shares beside the measured ones, for the pages, the command line and the term sheet."""

from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.assurance.repricing import require_ensemble
from bbshare_core.deal.settlement import Settlement
from bbshare_core.errors import listing

IF_MEASURED = (
    "The intervals show what the measured shares would give. The agreed shares are fixed, so the "
    "rows and money that follow from them are certain."
)
_UNSEEN = 0.0005  # of a share; intervals are written to a tenth of a point


def sides(settlement: Settlement) -> list[str]:
    """Return whether each share is "above", "below" or "within" the measured one's interval."""
    ends = share_intervals(require_ensemble(settlement, "intervals")).shares
    return [
        "above" if share > high + _UNSEEN else "below" if share < low - _UNSEEN else "within"
        for share, (low, high) in zip(settlement.shares, ends, strict=True)
    ]


def against_measured(settlement: Settlement) -> str:
    """Return a sentence on which agreed shares lie outside the measured shares' intervals."""
    found = list(zip(settlement.parties, sides(settlement), strict=True))
    clauses = [
        f"{side} it for {listing(names)}"
        for side in ("above", "below")
        if (names := [name for name, own in found if own == side])
    ]
    if not clauses:
        return "Every agreed share lies within the 95% interval of the measured one."
    outside = ", and ".join(clauses).replace(" it ", " the measured share's 95% interval ", 1)
    return f"The agreed share is {outside}."
