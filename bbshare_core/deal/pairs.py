"""Semi-symmetry for measured shares, of which no two are equal."""

from math import isclose

import numpy as np

from bbshare_core.deal.checks import CHECKS, Check, CheckText, Status
from bbshare_core.deal.goals import pair_gap
from bbshare_core.deal.settlement import Settlement

BY_GAPS = CheckText("Semi-symmetry", "Utility gaps are in proportion to share gaps, whoever pays.")


def closest_pair(settlement: Settlement) -> tuple[int, int]:
    """Return the positions of the two parties whose shares are closest, the larger first."""
    by_share = settlement.shares.argsort(kind="stable")
    lower = int(np.diff(settlement.shares[by_share]).argmin())
    return int(by_share[lower + 1]), int(by_share[lower])


def uneven_ratios(settlement: Settlement) -> tuple[float, float] | None:
    """Return the lowest and highest utility gap per share gap, or None if all pairs have one."""
    gap = pair_gap(settlement, 0, 1)
    low, high = gap.lowest_ratio, gap.highest_ratio
    if low is None or high is None or isclose(low, high, abs_tol=1e-6 * settlement.terms.price):
        return None
    return low, high


def shown_checks(settlement: Settlement) -> list[tuple[CheckText, Check]]:
    """Return the checks for people to read. Without equal shares, semi-symmetry compares gaps."""
    shown = {key: (CHECKS[key], check) for key, check in settlement.checks.items()}
    if settlement.checks["semi_symmetry"].status == "n/a":
        status: Status = "fails" if uneven_ratios(settlement) else "holds"
        shown["semi_symmetry"] = BY_GAPS, Check(status, parties=settlement.parties)
    return list(shown.values())
