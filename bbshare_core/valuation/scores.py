"""How good each party's predictions are, measured on the labelled cases."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits, on_label, votes


@dataclass(frozen=True, eq=False)
class PartyScores:
    """The accuracy and error of each party on its own."""

    accuracy: Floats  # (parties,)
    error: Floats  # (parties,): the mean of 1 − the probability given to the true class
    accuracy_by_class: Floats  # (parties, classes); NaN for a class with no labelled case


@cached_by_digest(64)
def party_scores(predictions: Predictions) -> PartyScores | None:
    """Return each party's scores on the labelled cases, or None if no case is labelled."""
    if not predictions.label_count:
        return None
    labelled = predictions.labelled
    labels = predictions.labels[labelled]
    right = np.array([hits(table[labelled], labels) for table in predictions.probabilities])
    on_truth = on_label(predictions.probabilities, predictions.labels)[:, labelled]
    classes = len(predictions.classes)
    sums = np.array([np.bincount(labels, row, classes) for row in right])
    counts = np.bincount(labels, minlength=classes)
    by_class = np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
    return PartyScores(right.mean(axis=1), 1 - on_truth.mean(axis=1), by_class)


def vote_fractions(predictions: Predictions) -> Floats:
    """Return the fraction of each party's votes that goes to each class: (parties, classes)."""
    return np.array([votes(table).mean(axis=0) for table in predictions.probabilities])
