"""What is kept of a model's predictions on the test set, so that it can be reported in any measure.

The probabilities themselves would take (test rows × classes) numbers for each of a run's models.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.datasets.dataset import Singles
from bbshare_core.valuation.measures import ACCURACY, MEASURES
from bbshare_core.valuation.score_interval import score_of
from bbshare_core.valuation.votes import on_label

# Saved outcomes hold these by position, so changing them changes that format's version.
OTHER_MEASURES = tuple(measure for measure in MEASURES.values() if measure is not ACCURACY)
MAX_GROUPS = 1_000


@dataclass(frozen=True, eq=False)
class ModelScores:
    """One model's results on the test set. A measure that the labels do not define is NaN.

    A row's influence is how far it moves a score. Influences are summed within at most `MAX_GROUPS`
    random groups of rows, which are the same for every model. The sums still give the sampling
    error of a difference between two models, and their size does not grow with the test set.
    """

    right: Bools  # (test,): whether the most probable class is the label
    error: float  # the mean of 1 − the probability given to the label
    scores: Floats  # (OTHER_MEASURES, 3): the score, and the ends of its 95% interval
    influences: Singles  # (OTHER_MEASURES, groups)

    @property
    def has_other_measures(self) -> bool:
        """False for a model that an earlier release saved, which recorded only accuracy."""
        return bool(self.scores.size)


def accuracy_only(right: Bools, error: float) -> ModelScores:
    """Return the results of a model that an earlier release saved."""
    return ModelScores(right, error, np.empty((0, 3)), np.empty((0, 0), np.float32))


def score_model(probabilities: Singles | Floats, labels: Ints) -> ModelScores:
    """Score `probabilities` (test, classes) against `labels`. There may be no test rows."""
    rows, count = probabilities.astype(np.float64), len(labels)
    groups = np.random.default_rng(0).permutation(count) % MAX_GROUPS
    scores = np.full((len(OTHER_MEASURES), 3), np.nan)
    influences = np.zeros((len(OTHER_MEASURES), min(count, MAX_GROUPS)), np.float32)
    for place, measure in enumerate(OTHER_MEASURES if count else ()):
        found = score_of(measure, rows, labels)
        scores[place] = found.score, found.low, found.high
        by_row = (measure.case_scores(rows, labels) - found.score) / count
        influences[place] = np.bincount(groups, by_row)
    error = float((1 - on_label(rows, labels)).sum()) / max(count, 1)
    return ModelScores(rows.argmax(axis=1) == labels, error, scores, influences)
