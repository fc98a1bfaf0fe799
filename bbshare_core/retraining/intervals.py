"""95% intervals for a model's test score, and for a paired difference of two models' scores.

There are two sources of chance: the draw of the test rows, and the seed. Each gets its own
interval, and the two are added in quadrature. That is Banerjee's rule, which errs on the wide side;
Satterthwaite's is too narrow at three seeds. With one seed, only the first source can be estimated.
The split and the shared cases count as fixed.
"""

from collections.abc import Sequence
from math import hypot, inf, log, sqrt

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.simulation.scores import OTHER_MEASURES, ModelScores
from bbshare_core.storage.versioned import Record
from bbshare_core.valuation.label_weights import LabelledCases
from bbshare_core.valuation.measures import (
    ACCURACY,
    AUC,
    AVERAGE_PRECISION,
    BALANCED_ACCURACY,
    LOG_LOSS,
    RANKINGS,
    Measure,
)

# The part of a rare row's whole weight that one model wins or loses where two models disagree on
# it. These were chosen on simulated models, so that intervals cover 95% with five rare rows.
_SWINGS = {BALANCED_ACCURACY: 0.7, AUC: 0.25, AVERAGE_PRECISION: 0.4, LOG_LOSS: 0.5}


class Interval(Record):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


def score_interval(measure: Measure, models: Sequence[ModelScores]) -> Interval:
    """Return the mean score of `models`, which has one entry per seed."""
    if measure is ACCURACY:
        return accuracy_interval(np.array([model.right for model in models]))
    by_seed = np.array([model.scores[OTHER_MEASURES.index(measure)] for model in models])
    (value, low, high), of_seeds = by_seed.mean(axis=0), _margin(by_seed[:, 0])
    return Interval(
        value=value,
        low=max(value - hypot(value - low, of_seeds), 0.0),
        high=min(value + hypot(high - value, of_seeds), ceiling(measure)),
    )


def gain_interval(
    measure: Measure, models: Sequence[ModelScores], baselines: Sequence[ModelScores], labels: Ints
) -> Interval:
    """Return how much better `models` score than `baselines`, paired by seed and by test row.

    A handful of rare rows may all agree by luck. So the variance includes one more of them that is
    won and one that is lost, and their number, from the test `labels`, sets the degrees of freedom.
    The interval also reaches the differences between the ends of the two sides' own intervals,
    since an overconfident model risks a large loss that the test rows may not have shown.
    """
    if measure is ACCURACY:
        rights = (np.array([model.right for model in side]) for side in (models, baselines))
        return difference_interval(*rights)
    place, pairs = OTHER_MEASURES.index(measure), list(zip(models, baselines, strict=True))
    by_seed = measure.sign * np.array([a.scores[place] - b.scores[place] for a, b in pairs])
    value, *ends = by_seed.mean(axis=0)
    by_group = np.mean([a.influences[place] - b.influences[place] for a, b in pairs], axis=0)
    rare_rows, weight = _rare_rows(measure, labels)
    variance = float(by_group @ by_group) + 2 * (_SWINGS[measure] * weight) ** 2
    of_rows, of_seeds = student(rare_rows + 1) * sqrt(variance), _margin(by_seed[:, 0])
    below = hypot(max(of_rows, value - min(ends)), of_seeds)
    above = hypot(max(of_rows, max(ends) - value), of_seeds)
    limit = ceiling(measure)
    return Interval(value=value, low=max(value - below, -limit), high=min(value + above, limit))


def weighted_gain(
    measure: Measure, after: Floats, before: Floats, known: LabelledCases
) -> Interval:
    """Return how much better the rows `after` score than those `before`, on chosen labels.

    As in `gain_interval`, one rare row is won and one lost, with the weight of a typical case.
    In log loss it is one on which the two differ typically, were its label the least expected.
    """
    scores = [measure.case_scores(rows, known.labels, known.weights) for rows in (after, before)]
    lead, count = measure.sign * (scores[0] - scores[1]), len(known.labels)
    rare_rows, weight = _rare_rows(measure, known.labels)
    swing = 1 / count if measure is ACCURACY else _SWINGS[measure] * weight
    if measure is LOG_LOSS:
        worst = [measure.label_scores(rows, rows).max(axis=1) for rows in (after, before)]
        swing = max(swing, sqrt(known.mean((worst[0] - worst[1]) ** 2)) / count)
    variance = float(lead.var()) / count + 2 * (swing * count / known.effective_count) ** 2
    value, margin = float(lead.mean()), student(rare_rows + 1) * sqrt(variance)
    limit = ceiling(measure)
    return Interval(value=value, low=max(value - margin, -limit), high=min(value + margin, limit))


def accuracy_interval(right: Bools) -> Interval:
    """Return the accuracy, given which rows were `right` (seeds, test rows).

    Two right and two wrong rows are added, as in Agresti and Coull.
    """
    return _interval(right.astype(np.float64), pseudo_rows=[0, 0, 1, 1])


def difference_interval(right: Bools, baseline: Bools) -> Interval:
    """Return the accuracy of `right` minus that of `baseline`, paired by seed and by row.

    One row won and one row lost are added, as in Bonett and Price, so that no interval is empty.
    """
    return _interval(right.astype(np.float64) - baseline, pseudo_rows=[-1, 1])


def _interval(scores: Floats, pseudo_rows: list[int]) -> Interval:
    by_row = np.append(scores.mean(axis=0), pseudo_rows)
    half = hypot(_margin(by_row), _margin(scores.mean(axis=1)))
    centre = float(by_row.mean())
    return Interval(
        value=float(scores.mean()),
        low=max(centre - half, min(pseudo_rows)),
        high=min(centre + half, 1.0),
    )


def _rare_rows(measure: Measure, labels: Ints) -> tuple[int, float]:
    """Return how many test rows there would be if every scored class were as rare as the rarest.

    The second number is the weight in the score of one such row.
    """
    counts = np.unique(labels, return_counts=True)[1]
    is_ranking = measure in RANKINGS
    rows = int(counts.min()) * (1 if is_ranking and len(counts) == 2 else len(counts))
    if measure is LOG_LOSS:  # a rare row's loss under the base rates
        return rows, log(len(labels) / counts.min()) / len(labels)
    return rows, 1 / rows


def _margin(values: Floats) -> float:
    """Return half the width of the t interval for the mean of `values`, or 0 for a single one."""
    count = len(values)
    return student(count - 1) * float(values.std(ddof=1)) / sqrt(count) if count > 1 else 0.0


def student(degrees_of_freedom: int) -> float:
    """Return how many standard errors a 95% t interval reaches to each side."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 0.975))


def ceiling(measure: Measure) -> float:
    """Return the highest score that there can be in `measure`."""
    return inf if measure is LOG_LOSS else 1.0
