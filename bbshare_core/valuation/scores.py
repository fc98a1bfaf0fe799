"""How good each party's predictions are, measured on the labelled cases."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits, on_label, votes


@dataclass(frozen=True, eq=False)
class Scores:
    accuracy: Floats  # (parties,)
    error: Floats  # (parties,): the mean of 1 − the probability given to the true class
    accuracy_by_class: Floats  # (parties, classes); NaN for a class with no labelled case


@cached(LRUCache(64), key=lambda predictions: predictions.digest, lock=Lock())
def party_scores(predictions: Predictions) -> Scores | None:
    """None where no case is labelled."""
    if not predictions.label_count:
        return None
    labelled = predictions.labelled
    labels = predictions.labels[labelled]
    right = np.array([hits(table[labelled], labels) for table in predictions.probabilities])
    on_truth = on_label(predictions.probabilities, predictions.labels)[:, labelled]
    return Scores(
        right.mean(axis=1),
        1 - on_truth.mean(axis=1),
        mean_by_class(right, labels, len(predictions.classes)),
    )


def mean_by_class(values: Floats, labels: Ints, classes: int) -> Floats:
    """Means of `values` (parties, cases) over each class's cases; NaN where it has none."""
    sums = np.array([np.bincount(labels, row, classes) for row in values])
    counts = np.bincount(labels, minlength=classes)
    means: Floats = np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
    return means


def vote_spread(predictions: Predictions) -> Floats:
    """The part of each party's votes that goes to each class: (parties, classes). No labels."""
    return np.array([votes(table).mean(axis=0) for table in predictions.probabilities])
