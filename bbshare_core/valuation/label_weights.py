"""How much each label counts in an average, if cases were chosen for labelling and not at random.

A label counts by the inverse of its chance of having been picked. Each of R sheets then stands for
the cases that had no label before it, while the earlier labels stand for themselves. On average
half of the other sheets came after a label's own, so it counts for (1/chance + (R − 1)/2) / R
cases. Random labels and chosen ones each stand for the whole deal, with a say by their number.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.predictions import Predictions


@dataclass(frozen=True, eq=False)
class LabelledCases:
    """Some labelled cases, with the weights that make them stand for the unlabelled ones too."""

    cases: Ints  # their positions in the deal
    labels: Ints
    weights: Floats | None  # with a mean of 1; None if all were picked at random

    @property
    def effective_count(self) -> float:
        """The number of random labels that would give an average as steady (Kish's formula)."""
        if self.weights is None or not len(self.cases):
            return len(self.cases)
        return float(len(self.cases) / (self.weights**2).mean())

    def mean(self, values: Floats) -> Floats:
        """Return the weighted mean of `values` (..., these cases) along the last axis."""
        return np.asarray(np.average(values, axis=-1, weights=self.weights))


def labelled_cases(predictions: Predictions, among: Ints | None = None) -> LabelledCases:
    """Return the deal's labelled cases, or those `among` some positions, in the order given."""
    known = predictions.labelled
    cases = np.flatnonzero(known) if among is None else among[known[among]]
    if predictions.chances is None or known.all() or not len(cases):
        return LabelledCases(cases, predictions.labels[cases], None)
    weights = label_weights(predictions)[cases]
    return LabelledCases(cases, predictions.labels[cases], weights / weights.mean())


def standing_for_the_rest(predictions: Predictions) -> LabelledCases:
    """Return the labelled cases, weighted to stand for the unlabelled ones alone."""
    known = labelled_cases(predictions)
    if known.weights is None:
        return known
    others = label_weights(predictions)[known.cases] - 1
    return LabelledCases(known.cases, known.labels, others / others.mean())


def labelled_answers(predictions: Predictions, party: int) -> LabelledCases:
    """Return the labelled cases that one party answered."""
    return labelled_cases(predictions, np.flatnonzero(predictions.answered[party]))


def variance_factors(predictions: Predictions, cases: Ints) -> Floats | None:
    """Return what each of some labelled `cases` adds to a mean's variance, against a random label.

    It is None if the labels are random.
    """
    if predictions.chances is None or predictions.labelled.all():
        return None
    weights, usual = label_weights(predictions)[cases], predictions.cases / predictions.label_count
    return weights * (weights - 1) / (usual * (usual - 1))


def label_weights(predictions: Predictions) -> Floats:
    """Return how many cases each label stands for, and 0 where there is none: (cases,)."""
    known, cases, count = predictions.labelled, predictions.cases, predictions.label_count
    weights = np.where(known, cases / max(count, 1), 0.0)
    if predictions.chances is None:
        return weights
    chosen = np.isfinite(predictions.chances)
    own = 1 / predictions.chances[chosen] + (max(sheets_so_far(predictions), 1) - 1) / 2
    weights[chosen] *= own / own.mean()
    # A label stands at least for its own case, so all weights tend to 1 as the labels fill up.
    others = np.maximum(weights[known] - 1, 1e-9)
    weights[known] = 1 + (cases - count) * others / others.sum()
    return weights


def sheets_so_far(predictions: Predictions) -> float:
    """Estimate the number of sheets, from the fact that each stands for about all the cases."""
    if predictions.chances is None:
        return 0.0
    return float(np.nansum(1 / predictions.chances)) / predictions.cases
