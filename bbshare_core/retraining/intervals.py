"""95% intervals for an accuracy, and for a paired difference of two.

Scores are (seeds, test rows). Two things are left to chance: which rows are in the test set, and
the seed. Each has its own t interval, and the two are added in quadrature (Banerjee's rule, which
errs on the wide side; Satterthwaite's is too narrow at three seeds). With one seed only the
first can be seen. The split and the shared cases count as given.
"""

from math import hypot, sqrt

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.storage.versioned import Record


class Interval(Record):
    value: float
    low: float
    high: float


def accuracy_interval(right: Bools) -> Interval:
    """Two right and two wrong rows are imagined, as Agresti and Coull do: no interval is empty."""
    return _interval(right.astype(np.float64), imagined=[0, 0, 1, 1])


def difference_interval(right: Bools, baseline: Bools) -> Interval:
    """Paired by seed and by row. One row won and one lost are imagined, as Bonett and Price do."""
    return _interval(right.astype(np.float64) - baseline, imagined=[-1, 1])


def _interval(scores: Floats, imagined: list[int]) -> Interval:
    from scipy.special import stdtrit

    by_row = np.append(scores.mean(axis=0), imagined)
    sources = [means for means in (by_row, scores.mean(axis=1)) if len(means) > 1]
    halves = (
        float(stdtrit(len(means) - 1, 0.975) * means.std(ddof=1)) / sqrt(len(means))
        for means in sources
    )
    half = hypot(*halves)
    centre = float(by_row.mean())
    return Interval(
        value=float(scores.mean()),
        low=max(centre - half, min(imagined)),
        high=min(centre + half, 1.0),
    )
