"""What `skill` reads from a party's predictions: the order in which they put the cases.

A case's score for a class is the class's log-probability minus the largest other one. Sharpening
or softening the probabilities multiplies every score by the same number, so it keeps their ranks.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats

# The knots are closer at both ends, where the cases of a rare class are.
KNOTS = np.array([0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1])
RAMPS = len(KNOTS) - 1
_SCALING_ROUNDS = 4


def class_ranks(probabilities: Floats, answered: Bools | None = None) -> Floats:
    """Return each case's rank for each class: (classes, cases, parties).

    Of two classes only the second is ranked, because the first mirrors it. A party ranks only the
    cases that it `answered`, and has NaN for the others.
    """
    parties, cases, classes = probabilities.shape
    ranks = np.full((1 if classes == 2 else classes, cases, parties), np.nan)
    for party, table in enumerate(probabilities):
        own = slice(None) if answered is None or answered[party].all() else answered[party]
        for k, scores in enumerate(class_scores(table[own]).T[-len(ranks) :]):
            ranks[k, own, party] = midranks(scores)
    return ranks


def class_scores(table: Floats) -> Floats:
    """Return the scores of one party's probabilities (cases, classes). They may be infinite."""
    with np.errstate(divide="ignore"):
        logs = np.log(table)
    second, first = np.split(np.partition(logs, -2, axis=1)[:, -2:], 2, axis=1)
    # Rounding keeps equal scores equal, whatever arithmetic has been done on the probabilities.
    return np.round(logs - np.where(logs == first, second, first), 9)


def midranks(scores: Floats) -> Floats:
    """Return ranks between 0 and 1, with ties averaged. Their mean is one half."""
    _, levels, counts = np.unique(scores, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2)[levels] / len(scores)
    return ranks


def ramps(ranks: Floats, knots: Floats = KNOTS) -> Floats:
    """Return, party by party, ramps that rise from 0 to 1 between neighbouring `knots`.

    `ranks` is (cases, parties), and the result (cases, parties × ramps). A sum of one party's ramps
    with non-negative coefficients never falls as its rank rises.
    """
    # Ramp by ramp is several times as fast as case by case.
    rising = np.ascontiguousarray(ranks.T)[:, None] - knots[:-1, None]
    rising /= np.diff(knots)[:, None]
    return rising.clip(0, 1, out=rising).reshape(ranks.shape[1] * (len(knots) - 1), len(ranks)).T


def rank_covariances(ranks: Floats) -> Floats:
    """Return the covariances (parties, parties) of `class_ranks`, averaged over the classes.

    An unanswered case adds nothing to them.
    """
    centred = (zero_gaps(table - 0.5) for table in ranks)
    total: Floats = sum(table.T @ table for table in centred) + np.zeros(1)
    return total / ranks[..., 0].size


def overlaps(ranks: Floats) -> Floats:
    """Return how many cases each two parties both answered, given one class's (cases, parties)."""
    answered = np.isfinite(ranks).astype(np.float64)
    return answered.T @ answered


def zero_gaps(values: Floats) -> Floats:
    """Put 0 in place of each NaN in `values`, and return them."""
    values[np.isnan(values)] = 0
    return values


def completed(ranks: Floats) -> Floats:
    """Return one class's `ranks` (cases, parties) on a common scale, and without gaps.

    A party that answered only the riskiest cases has a rank near 0 for one of them. So its ranks
    are replaced by those that the consensus gives to its cases, in its own order. The consensus of
    those that answered then fills the gaps.
    """
    if not (gaps := np.isnan(ranks)).any():
        return ranks
    common, counts = ranks.copy(), np.maximum((~gaps).sum(axis=1), 1)
    for _ in range(_SCALING_ROUNDS):
        consensus = midranks((np.nansum(common - 0.5, axis=1) / counts).round(12))
        for party in np.flatnonzero(gaps.any(axis=0)):
            own = ~gaps[:, party]
            places = ranks[own, party] * own.sum() - 0.5
            common[own, party] = np.interp(places, np.arange(own.sum()), np.sort(consensus[own]))
    return np.where(gaps, consensus[:, None], common)
