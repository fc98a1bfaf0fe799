"""Which method to agree on, and why.

Of the methods that are not clearly less accurate than the best, take the first in a fixed order
under which confidence buys little; failing that, the one under which it buys least. `optimal` is
never advised, since its accuracy is only an upper bound.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.assurance.quality import Z95
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.registry import METHODS

TOLERABLE_GAIN = 0.015
_TOLERABLE_LOSS = 0.01


@dataclass(frozen=True)
class Recommendation:
    method: str
    sentence: str


def recommend(rivals: Sequence[Ensemble], gains: Mapping[str, float]) -> Recommendation:
    """`gains` holds, by method, the most share that sharpening or rounding brings a party."""
    predictions = rivals[0].predictions
    missing = METHODS["learned"].labels_wanted(predictions) - predictions.label_count
    by_name = {rival.method.name: rival for rival in rivals}
    ranks = {
        name: rank
        for name in by_name
        if (rank := METHODS[name].preference) is not None
        and METHODS[name].labels_wanted(predictions) <= predictions.label_count
    }
    names = sorted(ranks, key=ranks.__getitem__)
    if missing <= 0:
        best = max((by_name[name] for name in names), key=lambda rival: rival.accuracy or 0.0)
        names = [name for name in names if not _clearly_worse(by_name[name], best)]
    choice = min(names, key=lambda name: max(gains[name], TOLERABLE_GAIN))
    gain = gains[choice]
    resistance = "sharpening or rounding gains a party " + (
        f"{100 * gain:.1f} points of share at most" if gain >= 0.0005 else "no share"
    )
    if missing > 0:
        reason = (
            f"{resistance}, and accuracies cannot be compared until {missing:,} more "
            f"case{'s have' if missing > 1 else ' has'} a label, which would also allow 'learned'"
        )
    else:
        accuracy = by_name[choice].accuracy or 0.0
        reason = (
            f"at {accuracy:.1%}, no method is clearly more accurate on new cases, and {resistance}"
        )
    return Recommendation(choice, f"Use '{choice}': {reason}.")


def _clearly_worse(rival: Ensemble, best: Ensemble) -> bool:
    """Paired by case, which tells methods apart with far fewer labels than their intervals do."""
    loss = best.case_hits - rival.case_hits
    loss = loss[~np.isnan(loss)]
    return bool(loss.mean() > max(_TOLERABLE_LOSS, Z95 * loss.std() / np.sqrt(len(loss))))
