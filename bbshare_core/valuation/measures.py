"""The measures in which predictions are scored. A measure never changes a share.

Each one equals its namesake in scikit-learn, except that a tied vote is split among its classes.
It is computed as one score per case, whose mean is the measure and whose spread is its sampling
error (the influence function; for AUC, DeLong's). So two sets of predictions can be compared case
by case in any measure, which scikit-learn's single number does not allow.

Each measure can also be taken against chances of the labels, for cases whose label is unknown, and
with a weight for each label, for cases that were not picked at random.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import check_choice
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits, on_label, votes

RARE = 0.25  # a class with less than this fraction of the cases is rare, if there are two classes


@dataclass(frozen=True)
class Measure:
    """A way to score probabilities (cases, classes) against labels (cases,)."""

    name: str  # in options, JSON and stored deals
    noun: str  # within a sentence
    meaning: str  # one sentence for someone who has not met it
    # Each case's score, given the cases' weights, whose mean is 1. The weighted mean of the scores
    # is the measure. All are NaN if the labels do not define it.
    of_cases: Callable[[Floats, Ints, Floats], Floats]
    # Given each case's chance of each label, the score that it would have with each label. Their
    # mean under those chances is the measure. All three are (cases, classes).
    label_scores: Callable[[Floats, Floats], Floats]
    is_percentage: bool = False
    sign: int = 1  # −1 if less is better; a point of gain is 0.01 × sign

    @property
    def title(self) -> str:
        """The noun as a heading."""
        return self.noun[0].upper() + self.noun[1:]

    def case_scores(
        self, probabilities: Floats, labels: Ints, weights: Floats | None = None
    ) -> Floats:
        """Return one score per case, whose plain mean is the measure under `weights`."""
        if weights is None:
            return self.of_cases(probabilities, labels, np.ones(len(labels)))
        weights = weights / weights.mean()
        scores = self.of_cases(probabilities, labels, weights)
        mean = (weights * scores).mean()
        spread: Floats = mean + weights * (scores - mean)
        return spread

    def score(self, probabilities: Floats, labels: Ints, weights: Floats | None = None) -> float:
        """Return the measure, or NaN if it needs labels of two classes and has only one."""
        return float(self.case_scores(probabilities, labels, weights).mean())

    def text(self, score: float) -> str:
        """Return a score as it is usually written: `91.2%` or `0.912`."""
        if np.isnan(score):
            return "unknown"
        return f"{score:.1%}" if self.is_percentage else f"{score:.3f}"


def scored_classes(labels: Ints, classes: int, weights: Floats | None = None) -> list[int]:
    """Return the classes that AUC and average precision rank against the rest.

    Of two classes it is the rarer among the labels, and of more classes each one that has a label.
    """
    return _scored_classes(np.bincount(labels, weights, classes))


def _scored_classes(counts: Ints | Floats) -> list[int]:
    if np.count_nonzero(counts) < 2:
        return []
    if len(counts) == 2:
        return [int(counts[1] <= counts[0])]
    return [k for k in range(len(counts)) if counts[k]]


def _balanced_hits(probabilities: Floats, labels: Ints, weights: Floats) -> Floats:
    right, groups = hits(probabilities, labels), np.unique(labels, return_inverse=True)[1]
    counts = np.bincount(groups, weights)
    recalls = np.bincount(groups, weights * right) / counts
    balance = len(labels) / len(counts) / counts[groups]
    scores: Floats = recalls.mean() + balance * (right - recalls[groups])
    return scores


def _balanced_votes(probabilities: Floats, chances: Floats) -> Floats:
    counts, cast = chances.sum(axis=0), votes(probabilities)
    present = counts > 0
    recalls = (cast * chances).sum(axis=0) / np.where(present, counts, 1)
    weights = len(chances) / present.sum() / np.where(present, counts, np.inf)
    scores: Floats = recalls[present].mean() + weights * (cast - recalls)
    return scores


def _surprises(probabilities: Floats) -> Floats:
    return -np.log(np.maximum(probabilities, np.finfo(np.float64).eps))


# From each case's level, lowest first, its chance of being positive and its weight, to its score if
# it is positive and its score if it is negative.
_Ranking = Callable[[Ints, Floats, Floats], tuple[Floats, Floats]]


def _one_against_rest(
    of_class: _Ranking,
) -> tuple[Callable[[Floats, Ints, Floats], Floats], Callable[[Floats, Floats], Floats]]:
    """Average a ranking measure over the classes. Return its `of_cases` and `label_scores`."""

    def ranked(probabilities: Floats, positive: Floats, weights: Floats) -> tuple[Floats, Floats]:
        return of_class(np.unique(probabilities, return_inverse=True)[1], positive, weights)

    def of_cases(probabilities: Floats, labels: Ints, weights: Floats) -> Floats:
        classes = scored_classes(labels, probabilities.shape[1], weights)
        scores = np.full(len(labels), 0.0 if classes else np.nan)
        for k in classes:
            either = ranked(probabilities[:, k], (labels == k).astype(np.float64), weights)
            scores += np.where(labels == k, *either) / len(classes)
        return scores

    def label_scores(probabilities: Floats, chances: Floats) -> Floats:
        classes = _scored_classes(chances.sum(axis=0))
        common, own = np.full(len(chances), 0.0 if classes else np.nan), np.zeros(chances.shape)
        for k in classes:
            if_positive, if_negative = ranked(
                probabilities[:, k], chances[:, k], np.ones(len(chances))
            )
            common += if_negative / len(classes)
            own[:, k] = (if_positive - if_negative) / len(classes)
        scores: Floats = common[:, None] + own
        return scores

    return of_cases, label_scores


def _auc(levels: Ints, positive: Floats, weights: Floats) -> tuple[Floats, Floats]:
    ups, downs = (
        np.bincount(levels, weights * positive),
        np.bincount(levels, weights * (1 - positive)),
    )
    negatives_below = (downs.cumsum() - downs / 2) / downs.sum()
    positives_above = 1 - (ups.cumsum() - ups / 2) / ups.sum()
    auc = negatives_below @ ups / ups.sum()
    if_positive = (negatives_below[levels] - auc) / ups.sum()
    if_negative = (positives_above[levels] - auc) / downs.sum()
    return auc + len(levels) * if_positive, auc + len(levels) * if_negative


def _average_precision(levels: Ints, positive: Floats, weights: Floats) -> tuple[Floats, Floats]:
    ups = np.bincount(levels, weights * positive)
    chosen = np.bincount(levels, weights)[::-1].cumsum()[::-1]  # the cases at each level or above
    precision = ups[::-1].cumsum()[::-1] / chosen
    mean = precision @ ups / ups.sum()
    # A case counts in its own precision, and in that of every positive case at or below its level.
    gained = (precision - mean + (ups / chosen).cumsum())[levels]
    lost = (ups * precision / chosen).cumsum()[levels]
    scale = len(levels) / ups.sum()
    return mean + scale * (gained - lost), mean - scale * lost


ACCURACY = Measure(
    "accuracy",
    "accuracy",
    "How often the most probable class is the true one.",
    lambda probabilities, labels, _: hits(probabilities, labels),
    lambda probabilities, _: votes(probabilities),
    is_percentage=True,
)
BALANCED_ACCURACY = Measure(
    "balanced-accuracy",
    "balanced accuracy",
    "Accuracy in which every class counts the same, however rare it is.",
    _balanced_hits,
    _balanced_votes,
    is_percentage=True,
)
AUC = Measure(
    "auc",
    "AUC",
    "How often a case of a class is ranked above a case outside it; 0.5 is guessing.",
    *_one_against_rest(_auc),
)
AVERAGE_PRECISION = Measure(
    "average-precision",
    "average precision",
    "How many of the cases ranked highest for a class belong to it; of two classes, the rarer.",
    *_one_against_rest(_average_precision),
)
LOG_LOSS = Measure(
    "log-loss",
    "log loss",
    "How surprised the predictions are by the true class; lower is better.",
    lambda probabilities, labels, _: _surprises(on_label(probabilities, labels)),
    lambda probabilities, _: _surprises(probabilities),
    sign=-1,
)
RANKINGS = (AUC, AVERAGE_PRECISION)  # these depend only on the order of the cases
MEASURES = {m.name: m for m in (ACCURACY, BALANCED_ACCURACY, AUC, AVERAGE_PRECISION, LOG_LOSS)}


def measure_named(name: str) -> Measure:
    """Return the measure with this name, or raise an `InputError` that lists the names."""
    check_choice("measure", name, MEASURES)
    return MEASURES[name]


def base_rates(predictions: Predictions) -> Floats:
    """Return each class's weighted fraction of the labels or, with none, its mean probability."""
    if not predictions.label_count:
        means: Floats = predictions.probabilities.mean(axis=(0, 1))
        return means
    known = labelled_cases(predictions)
    counts = np.bincount(known.labels, known.weights, len(predictions.classes))
    rates: Floats = counts / counts.sum()
    return rates


def has_rare_class(rates: Floats) -> bool:
    """Return whether there are two classes with these base rates, and one of them is rare."""
    return len(rates) == 2 and bool(rates.min() < RARE)


def default_measure(predictions: Predictions) -> Measure:
    """Return AUC if one of two classes is rare, since accuracy then says little; else accuracy."""
    two_classes = len(predictions.classes) == 2
    return AUC if two_classes and has_rare_class(base_rates(predictions)) else ACCURACY
