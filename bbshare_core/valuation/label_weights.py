"""How much each label counts in an average, if cases were chosen for labelling and not at random.

A label counts by the inverse of its chance of having been picked. Two steps from survey sampling
then steady those weights. The cases are cut into bands by how sure the parties are, and each band's
labels are scaled to its known size (post-stratification), which also allows for cases that earlier
sheets took and for rows that were left empty. And outlying weights within a band are trimmed, so
that a short sheet does not outweigh a long one.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.ranks import class_scores, midranks

_LABELS_PER_BAND, _MOST_BANDS = 25, 20
_USUAL, _MOST_TIMES_USUAL = 0.8, 2.0  # a quantile of a band's weights, and the limit on the rest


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


@cached_by_digest(32)
def label_weights(predictions: Predictions) -> Floats:
    """Return how many cases each label stands for, and 0 where there is none: (cases,)."""
    known = predictions.labelled
    if predictions.chances is None:
        return read_only(np.where(known, predictions.cases / max(predictions.label_count, 1), 0.0))
    # Chosen labels and random ones each stand for the whole deal, with a say by their number.
    chosen = np.isfinite(predictions.chances)
    weights = known.astype(np.float64)
    weights[chosen] = 1 / predictions.chances[chosen]
    weights[chosen] /= weights[chosen].mean()
    bands = _bands(predictions)
    for band in np.unique(bands):
        inside = known & (bands == band)
        own = np.minimum(weights[inside], _MOST_TIMES_USUAL * np.quantile(weights[inside], _USUAL))
        weights[inside] = 1 + (~known & (bands == band)).sum() * own / own.sum()
    return read_only(weights)


def _bands(predictions: Predictions) -> Ints:
    """Return each case's band. All bands hold about equally many labels, and none is without."""
    sureness = _sureness(predictions)
    known = np.sort(sureness[predictions.labelled])
    count = int(np.clip(len(known) // _LABELS_PER_BAND, 1, _MOST_BANDS))
    firsts = np.arange(1, count) * len(known) // count
    edges = np.unique(known[firsts])
    edges = edges[edges > known[0]]
    below = known[np.searchsorted(known, edges) - 1]
    return np.searchsorted((below + edges) / 2, sureness, side="right")


def _sureness(predictions: Predictions) -> Floats:
    """Return how high the parties rank each case, which sharpening does not change.

    Of two classes it is the rank for the one with more labels. Of more, it is that of confidence.
    """
    counts = np.bincount(predictions.labels[predictions.labelled], minlength=2)
    total = np.zeros(predictions.cases)
    for table, answered in zip(predictions.probabilities, predictions.answered, strict=True):
        scores = class_scores(table[answered])
        own = scores[:, counts.argmax()] if table.shape[1] == 2 else scores.max(axis=1)
        total[answered] += midranks(own) - 0.5
    mean: Floats = total / np.maximum(predictions.answered.sum(axis=0), 1)
    return mean.round(12)
