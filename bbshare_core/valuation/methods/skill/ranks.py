"""What `skill` reads from a party's predictions: ramps over the rank of each class's score."""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.ranks import class_scores, midranks

# The knots are closer at both ends, where the cases of a rare class are.
KNOTS = np.array([0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1])
RAMPS = len(KNOTS) - 1


def class_ranks(probabilities: Floats) -> Floats:
    """Return each case's rank for each class: (classes, cases, parties).

    Of two classes only the second is ranked, because the first mirrors it.
    """
    parties, cases, classes = probabilities.shape
    ranks = np.empty((1 if classes == 2 else classes, cases, parties))
    for party, table in enumerate(probabilities):
        for k, scores in enumerate(class_scores(table).T[-len(ranks) :]):
            ranks[k, :, party] = midranks(scores)
    return ranks


def ramps(ranks: Floats, knots: Floats = KNOTS) -> Floats:
    """Return, party by party, ramps that rise from 0 to 1 between neighbouring `knots`.

    `ranks` is (cases, parties), and the result (cases, parties × ramps). A sum of one party's ramps
    with non-negative coefficients never falls as its rank rises.
    """
    rising = (ranks[..., None] - knots[:-1]) / np.diff(knots)
    return rising.clip(0, 1, out=rising).reshape(len(ranks), -1)


def rank_covariances(ranks: Floats) -> Floats:
    """Return the covariances (parties, parties) of `class_ranks`, averaged over the classes."""
    total: Floats = sum((table - 0.5).T @ (table - 0.5) for table in ranks) + np.zeros(1)
    return total / ranks[..., 0].size
