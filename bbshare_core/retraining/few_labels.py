"""Scores and gains on the shared cases, of which perhaps only a few have a label.

Unlabelled cases are scored against the ensemble's chances. That favours a model which was trained
on the ensemble, so the labelled cases measure the error of doing so, and it is taken off
(prediction-powered inference; Angelopoulos et al., 2023). It needs labels picked at random.

With a handful of rare labels that correction is mostly noise. A gain's estimate therefore takes
only as much of it as its precision warrants. Its interval always rests on the whole correction.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.retraining.curves import AGREEMENT
from bbshare_core.retraining.intervals import Interval, ceiling, student
from bbshare_core.valuation.measures import ACCURACY, MEASURES, Measure
from bbshare_core.valuation.predictions import UNLABELLED
from bbshare_core.valuation.votes import normalised, on_label, votes

_DOUBT = 0.02  # the part of the ensemble's chances that is spread over the classes' base rates
# How far off an uncorrected gain typically is: this much, plus this part of the gain itself.
_TYPICAL_ERROR, _TYPICAL_PART = 0.02, 0.3


@dataclass(frozen=True, eq=False)
class Judge:
    """Scores rows (cases, classes) on some cases."""

    labels: Ints  # (cases,), of which any may be UNLABELLED
    expected: Floats  # (cases, classes): the ensemble's rows, each made without its own label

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
    def _chances(self) -> Floats:
        """The ensemble's rows, shifted so that the labelled cases get their labels' base rates."""
        if not self._known.any():
            return votes(self.expected)
        counts = np.bincount(self.labels[self._known], minlength=self.expected.shape[1])
        rates = normalised(counts + self.expected.mean(axis=0), axis=0)
        chances = (1 - _DOUBT) * self.expected + _DOUBT * rates
        for _ in range(10):
            found = np.maximum(chances[self._known].mean(axis=0), 1e-300)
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
        guess, of_cases = float(by_case.mean()), (float(by_case.var()) + 2 / cases) / cases
        if not count:
            return guess, 0.0, 0.0, student(cases) * sqrt(of_cases)
        labels, unknown = self.labels[self._known], 1 - count / cases
        guessed = (table * self._chances).sum(axis=1)
        errors = on_label(table[self._known], labels) - guessed[self._known]
        # A few labels may show small errors by luck, so the chances' own forecast also counts.
        forecast = float(((table - guessed[:, None]) ** 2 * self._chances).sum()) / cases
        of_labels = unknown * (max(float(errors.var()), forecast) + 2 / count) / count
        exceptions = count - int(np.bincount(labels).max())
        margin = student(exceptions + 1) * sqrt(of_cases + of_labels)
        return guess, unknown * float(errors.mean()), sqrt(of_labels), margin


def _interval(value: float, centre: float, margin: float, least: float, most: float) -> Interval:
    ends = [value, min(centre - margin, value), max(centre + margin, value)]
    value, low, high = np.clip(ends, least, most).tolist()
    return Interval(value=value, low=low, high=high)
