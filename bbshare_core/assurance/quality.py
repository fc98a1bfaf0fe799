"""An ensemble's accuracy, with its 95% interval and what kind of figure it is."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from bbshare_core.errors import counted
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.base import AccuracyKind
from bbshare_core.valuation.votes import hits

Z95 = 1.959964


@dataclass(frozen=True)
class Quality:
    """An ensemble's accuracy, the ends of its 95% interval, and a sentence that explains it."""

    accuracy: float
    low: float
    high: float
    kind: AccuracyKind
    sentence: str

    @property
    def is_upper_bound(self) -> bool:
        """Whether the method used each case's label, so that new cases will score lower."""
        return self.kind == "upper bound"


def quality(ensemble: Ensemble) -> Quality | None:
    """Return the ensemble's accuracy with its interval, or None if no case is labelled."""
    accuracy, predictions = ensemble.accuracy, ensemble.predictions
    if accuracy is None:
        return None
    count = int(np.isfinite(ensemble.case_hits).sum())
    low, high = wilson_interval(accuracy, count)
    kind = ensemble.method.definition.accuracy_kind
    basis = f"on {counted(count, 'labelled case')}; 95% interval {low:.1%} to {high:.1%}"
    if kind == "measured":
        sentence = f"The ensemble's accuracy is {accuracy:.1%} (measured {basis})."
    elif kind == "upper bound":
        sentence = (
            f"{accuracy:.1%} is an upper bound on the ensemble's accuracy, not what the parties "
            f"will get: '{ensemble.method.name}' saw each label before choosing weights ({basis})."
        )
    else:
        labelled = predictions.labelled
        seen = hits(ensemble.probabilities[labelled], predictions.labels[labelled]).mean()
        sentence = (
            f"The ensemble's accuracy on a case whose label it has not seen is {accuracy:.1%} "
            f"(cross-validated {basis}). The labelled rows, weighted with their labels known, "
            f"score {seen:.1%}."
        )
    if unseen := len(predictions.classes) - len(set(predictions.labels[predictions.labelled])):
        sentence += f" It leaves out {counted(unseen, 'class', 'classes')} with no labelled case."
    return Quality(accuracy, low, high, kind, sentence)


def wilson_interval(rate: float, count: int, z: float = Z95) -> tuple[float, float]:
    """Return Wilson's score interval, which is reliable for few cases and rates near 0 or 1."""
    pull = z * z / count
    centre = (rate + pull / 2) / (1 + pull)
    half = sqrt(max(rate * (1 - rate), 0) * pull + pull * pull / 4) / (1 + pull)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))
