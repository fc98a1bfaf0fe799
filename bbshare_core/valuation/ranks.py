"""The order in which a party's predictions put the cases.

A case's score for a class is the class's log-probability minus the largest other one. Sharpening
or softening the probabilities multiplies every score by the same number, so it keeps their ranks.
"""

import numpy as np

from bbshare_core.arrays import Floats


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
