"""Which method the parties should agree on, and why.

Methods that are clearly less accurate than the best are ruled out. Of the rest, the most preferred
one under which overconfidence gains little is chosen, or else the one under which it gains least.
A method without a `preference` is never recommended.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.assurance.scoring import Z95
from bbshare_core.errors import counted, listing
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import ACCURACY
from bbshare_core.valuation.methods.registry import METHODS

_TOLERABLE_GAIN = 0.015  # of share
_TOLERABLE_LOSS = 0.01  # of accuracy
_MIN_LABELS, _MIN_LABELS_PER_CLASS = 20, 2  # with fewer, accuracies are not compared


@dataclass(frozen=True)
class Recommendation:
    """The name of the recommended method, and a sentence that gives the reason."""

    method: str
    sentence: str


def recommend(ensembles: Sequence[Ensemble], gains: Mapping[str, float]) -> Recommendation:
    """Return the recommended method, given the ensemble under each usable method.

    `gains` holds, by method, the largest share that a party gains by sharpening or rounding.
    """
    predictions = ensembles[0].predictions
    labels = predictions.label_count
    needed = max(_MIN_LABELS, _MIN_LABELS_PER_CLASS * len(predictions.classes))
    by_name = {ensemble.method.name: ensemble for ensemble in ensembles}
    ranks = {name: m.preference for name, m in METHODS.items() if m.preference is not None}
    wanted = {name: METHODS[name].labels_wanted(predictions) for name in ranks}
    names = sorted((name for name in ranks if wanted[name] <= labels), key=ranks.__getitem__)
    if labels >= needed:
        best = max((by_name[name] for name in names), key=lambda each: each.accuracy or 0.0)
        names = [name for name in names if not _clearly_worse(by_name[name], best)]
    choice = min(names, key=lambda name: max(gains[name], _TOLERABLE_GAIN))
    reason = f"sharpening or rounding {gain_phrase(gains[choice])}"
    if labels >= needed:
        accuracy = f"{by_name[choice].accuracy:.1%}"
        reason = f"at {accuracy}, no method is clearly more accurate on new cases, and {reason}"
    else:
        reason += f". Comparing accuracies needs {counted(needed - labels, 'more label')}"
        if unlocked := [name for name in ranks if labels < wanted[name] <= needed]:
            reason += f", which would also allow {listing(unlocked)}"
    return Recommendation(choice, f"Use '{choice}': {reason}.")


def gain_phrase(gain: float) -> str:
    """Return the words for the largest `gain` in share, to follow the name of a way of cheating."""
    if gain < 0.0005:
        return "gains a party nothing"
    return f"gains a party up to {100 * gain:.1f} points of share"


def _clearly_worse(ensemble: Ensemble, best: Ensemble) -> bool:
    """Compare accuracies case by case, which needs far fewer labels than comparing intervals."""
    loss = best.case_scores(ACCURACY) - ensemble.case_scores(ACCURACY)
    loss = loss[~np.isnan(loss)]
    return bool(loss.mean() > max(_TOLERABLE_LOSS, Z95 * loss.std() / np.sqrt(len(loss))))
