"""How good each party's predictions are, measured on the labelled cases."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_answers
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits, on_label, votes


@dataclass(frozen=True, eq=False)
class PartyScores:
    """The accuracy and error of each party on its own."""

    accuracy: Floats  # (parties,); NaN for a party that answered no labelled case
    error: Floats  # (parties,): the mean of 1 − the probability given to the true class
    accuracy_by_class: Floats  # (parties, classes); NaN for a class with no labelled case


@cached_by_digest(64)
def party_scores(predictions: Predictions) -> PartyScores | None:
    """Return each party's scores on the labelled cases that it answered; None without labels."""
    if not predictions.label_count:
        return None
    parties, _, classes = predictions.probabilities.shape
    accuracy, error = np.full((2, parties), np.nan)
    by_class = np.full((parties, classes), np.nan)
    for party, table in enumerate(predictions.probabilities):
        if len((own := labelled_answers(predictions, party)).cases):
            right = hits(rows := table[own.cases], own.labels)
            accuracy[party], error[party] = (
                own.mean(right),
                1 - own.mean(on_label(rows, own.labels)),
            )
            weights = np.ones(len(right)) if own.weights is None else own.weights
            sums, counts = (np.bincount(own.labels, x, classes) for x in (weights * right, weights))
            np.divide(sums, counts, out=by_class[party], where=counts > 0)
    return PartyScores(accuracy, error, by_class)


def vote_fractions(predictions: Predictions) -> Floats:
    """Return the fraction of each party's votes that goes to each class: (parties, classes)."""
    pairs = zip(predictions.probabilities, predictions.answered, strict=True)
    return np.array([votes(table[answered]).mean(axis=0) for table, answered in pairs])
