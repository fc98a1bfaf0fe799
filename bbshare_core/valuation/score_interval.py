"""A score in any measure, with its 95% interval.

With a rare class, a handful of labels decide a score, and their own spread says little: five
positive cases may all be ranked first by luck. So an interval is never narrower than the number of
labels in each class allows.
"""

from dataclasses import dataclass
from math import exp, sqrt

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.measures import (
    ACCURACY,
    AUC,
    LOG_LOSS,
    RANKINGS,
    Measure,
    scored_classes,
)

Z95 = 1.959964


@dataclass(frozen=True)
class Score:
    """A score and the ends of its 95% interval. All are NaN if the labels do not define it."""

    measure: Measure
    score: float
    low: float
    high: float

    @property
    def text(self) -> str:
        """The score as it is usually written."""
        return self.measure.text(self.score)

    @property
    def interval_text(self) -> str:
        """The interval, as in "0.851 to 0.932"."""
        ends = self.measure.text(self.low), self.measure.text(self.high)
        return "unknown" if np.isnan(self.score) else " to ".join(ends)


def score_of(measure: Measure, rows: Floats, labels: Ints, weights: Floats | None = None) -> Score:
    """Return the score of `rows` (cases, classes), with its interval. `weights` are the labels'."""
    scores = measure.case_scores(rows, labels, weights) if len(labels) else np.full(1, np.nan)
    score, variance = float(scores.mean()), float(scores.var()) / len(scores)
    if np.isnan(score):
        return Score(measure, score, score, score)
    if measure is ACCURACY and weights is None:
        return Score(measure, score, *wilson_interval(score, len(labels)))
    if measure is LOG_LOSS:
        return Score(measure, score, *_loss_interval(rows, score, variance, len(labels)))
    count = _effective_count(measure, labels, rows.shape[1], weights)
    if variance > 0:
        count = min(count, max(score * (1 - score) / variance, 1))
    return Score(measure, score, *wilson_interval(min(max(score, 0), 1), count))


def wilson_interval(rate: float, count: float, z: float = Z95) -> tuple[float, float]:
    """Return Wilson's score interval, which is reliable for few cases and rates near 0 or 1."""
    pull = z * z / count
    centre = (rate + pull / 2) / (1 + pull)
    half = sqrt(max(rate * (1 - rate), 0) * pull + pull * pull / 4) / (1 + pull)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))


def _effective_count(measure: Measure, labels: Ints, classes: int, weights: Floats | None) -> float:
    """Return the most independent trials that a mean over classes can be worth."""
    if measure is ACCURACY:
        return len(labels)
    counts = np.bincount(labels, minlength=classes)
    if measure in RANKINGS:
        counts = counts[scored_classes(labels, classes, weights)]
    counts = counts[counts > 0]
    trials = len(counts) ** 2 / float((1 / counts).sum())
    # A rank varies about half as much as a hit or a miss with the same mean (Hanley and McNeil).
    return 2 * trials if measure is AUC else trials


def _loss_interval(rows: Floats, loss: float, variance: float, count: int) -> tuple[float, float]:
    """Return an interval on the log scale, since losses are skewed.

    A few surprising labels make up much of a loss, and may be absent by luck. So the variance
    includes one case with the typical loss of the least expected class.
    """
    surprise = float(np.median(-np.log(np.maximum(rows.min(axis=1), np.finfo(np.float64).eps))))
    error = sqrt(variance + (surprise / count) ** 2)
    factor = exp(Z95 * error / (loss + surprise / count))
    return loss / factor, (loss + surprise / count) * factor
