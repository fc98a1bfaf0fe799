"""Scores and gains on the shared cases, of which perhaps only a few have a label.

Unlabelled cases are scored against the ensemble's chances. That favours a model which was trained
on the ensemble, so the labelled cases measure the error of doing so, and it is taken off
(prediction-powered inference; Angelopoulos et al., 2023). It needs labels picked at random, or
weights that make chosen ones stand for all the cases.

With a handful of rare labels that correction is mostly noise. A gain's estimate therefore takes
only as much of it as its precision warrants. Its interval always rests on the whole correction.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.retraining.curves import AGREEMENT
from bbshare_core.retraining.folds import labels_are_skewed
from bbshare_core.retraining.intervals import Interval, ceiling, student
from bbshare_core.valuation.label_weights import label_weights
from bbshare_core.valuation.measures import ACCURACY, MEASURES, Measure
from bbshare_core.valuation.predictions import UNLABELLED, Predictions
from bbshare_core.valuation.votes import normalised, on_label, votes

_DOUBT = 0.02  # the part of the ensemble's chances that is spread over the classes' base rates
# How far off an uncorrected gain typically is: this much, plus this part of the gain itself.
_TYPICAL_ERROR, _TYPICAL_PART = 0.02, 0.3


@dataclass(frozen=True, eq=False)
class Judge:
    """Scores rows (cases, classes) on some cases."""

    labels: Ints  # (cases,), of which any may be UNLABELLED
    expected: Floats  # (cases, classes): the ensemble's rows, each made without its own label
    # If labels were chosen, (cases,): how many of the deal's cases each label stands for, and how
    # many each case stands for by itself, which is 1 unless only a sample is scored.
    weights: Floats | None = None
    sizes: Floats | None = None

    @property
    def measures(self) -> list[Measure]:
        """The measures that the labels define. Without a label there is only `AGREEMENT`."""
        classes = len(np.unique(self.labels[self._known]))
        return list(MEASURES.values()) if classes > 1 else [ACCURACY if classes else AGREEMENT]

    def label_scores(self, measure: Measure, rows: Floats) -> Floats:
        """Return each case's part in the score of `rows`, for each label that it could have."""
        return measure.label_scores(rows, self._best_knowledge)

    def score(self, measure: Measure, label_scores: Floats) -> Interval:
        """Return the score that `label_scores` give, with its 95% interval."""
        guess, correction, _, margin = self._mean(label_scores)
        return _interval(guess + correction, guess + correction, margin, 0.0, ceiling(measure))

    def compare(self, measure: Measure, after: Floats, before: Floats) -> tuple[Interval, Interval]:
        """Return the score of the label scores `after`, and its gain over `before`, by case."""
        guess, correction, noise, margin = self._mean(measure.sign * (after - before))
        # The squared error to expect: the typical one, unless the labels show that it is larger.
        error = max((_TYPICAL_ERROR + _TYPICAL_PART * abs(guess)) ** 2, correction**2 - noise**2)
        estimate = guess + correction * error / (error + noise**2)
        start, limit, end = (
            self.score(measure, before).value,
            ceiling(measure),
            self.score(measure, after),
        )
        value = min(max(start + measure.sign * estimate, 0.0), limit)
        return (
            Interval(value=value, low=min(end.low, value), high=max(end.high, value)),
            _interval(measure.sign * (value - start), guess + correction, margin, -limit, limit),
        )

    @cached_property
    def _known(self) -> Bools:
        return np.asarray(self.labels != UNLABELLED)

    @cached_property
    def _label_weights(self) -> Floats | None:
        """The weights of the known labels, with a mean of 1, or None if they are random."""
        if self.weights is None:
            return None
        return normalised(self.weights[self._known], axis=0) * int(self._known.sum())

    @cached_property
    def _chances(self) -> Floats:
        """The ensemble's rows, shifted so that the labelled cases get their labels' base rates."""
        if not self._known.any():
            return votes(self.expected)
        known, weights = self._known, self._label_weights
        counts = np.bincount(self.labels[known], weights, self.expected.shape[1])
        rates = normalised(counts + self.expected.mean(axis=0), axis=0)
        chances = (1 - _DOUBT) * self.expected + _DOUBT * rates
        for _ in range(10):
            found = np.maximum(np.average(chances[known], 0, weights), 1e-300)
            chances = normalised(chances * rates / found, axis=1)
        return chances

    @cached_property
    def _best_knowledge(self) -> Floats:
        """The labels where they are known, and the chances elsewhere: (cases, classes)."""
        knowledge = self._chances.copy()
        knowledge[self._known] = np.eye(knowledge.shape[1])[self.labels[self._known]]
        return knowledge

    def _mean(self, table: Floats) -> tuple[float, float, float, float]:
        """Return the uncorrected mean, the correction, its standard error, and the 95% margin."""
        cases, count = len(table), int(self._known.sum())
        by_case = (table * self._best_knowledge).sum(axis=1)
        # One case that is won and one that is lost keep an interval from being empty.
        guess = float(np.average(by_case, weights=self.sizes))
        of_cases = (float(by_case.var()) + 2 / cases) / cases
        if not count:
            return guess, 0.0, 0.0, student(cases) * sqrt(of_cases)
        labels = self.labels[self._known]
        guessed = (table * self._chances).sum(axis=1)
        errors = on_label(table[self._known], labels) - guessed[self._known]
        # A few labels may show small errors by luck, so the chances' own forecast also counts.
        forecasts = (table - guessed[:, None]) ** 2 * self._chances
        correction, of_labels = self._correction(errors, forecasts)
        exceptions = count - int(np.bincount(labels).max())
        margin = student(exceptions + 1) * sqrt(of_cases + of_labels)
        return guess, correction, sqrt(of_labels), margin

    def _correction(self, errors: Floats, forecasts: Floats) -> tuple[float, float]:
        """Return what the labels' `errors` imply for the unlabelled cases, and its variance."""
        known, cases, count = self._known, len(forecasts), len(errors)
        if self.weights is None or self.sizes is None or known.all():
            unknown, forecast = 1 - count / cases, float(forecasts.sum()) / cases
            spread = max(float(errors.var()), forecast) + 2 / count
            return unknown * float(errors.mean()), unknown * spread / count
        # Each label speaks for the cases that it stands for, other than its own.
        unknown = float(self.sizes[~known].sum() / self.sizes.sum())
        parts = normalised(self.weights[known] - 1 + 1e-9, axis=0)
        mean, squares = float(parts @ errors), parts**2
        variance = max(squares @ (errors - mean) ** 2, squares @ forecasts[known].sum(axis=1))
        return unknown * mean, unknown * float(variance + 2 * squares.sum() ** 2)


def judge_of(predictions: Predictions, scored: Ints, expected: Floats, kept: Bools) -> Judge:
    """Return the judge of those `scored` cases that are `kept`. `expected` has a row for each."""
    cases, known = scored[kept], predictions.labelled
    if predictions.chances is None or known.all() or labels_are_skewed(predictions):
        return Judge(predictions.labels[cases], expected[kept])
    weights = sizes = label_weights(predictions)[cases]
    if sampled := int((~known[scored]).sum()):
        sizes = np.where(known[cases], 1.0, (~known).sum() / sampled)
    return Judge(predictions.labels[cases], expected[kept], weights, sizes)


def _interval(value: float, centre: float, margin: float, least: float, most: float) -> Interval:
    ends = [value, min(centre - margin, value), max(centre + margin, value)]
    value, low, high = np.clip(ends, least, most).tolist()
    return Interval(value=value, low=low, high=high)
