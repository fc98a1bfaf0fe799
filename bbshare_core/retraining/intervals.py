"""95% intervals for an accuracy, and for a paired difference of two accuracies.

The arguments are arrays (seeds, test rows) that say which rows a model got right. There are two
sources of chance: the draw of the test rows, and the seed. Each gets its own t interval, and the
two are added in quadrature. That is Banerjee's rule, which errs on the wide side; Satterthwaite's
is too narrow at three seeds. With one seed, only the first source can be estimated. The split and
the shared cases count as fixed.
"""

from math import hypot, sqrt

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.storage.versioned import Record


class Interval(Record):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


def accuracy_interval(right: Bools) -> Interval:
    """Return the accuracy. Two right and two wrong rows are added, as in Agresti and Coull."""
    return _interval(right.astype(np.float64), pseudo_rows=[0, 0, 1, 1])


def difference_interval(right: Bools, baseline: Bools) -> Interval:
    """Return the accuracy of `right` minus that of `baseline`, paired by seed and by row.

    One row won and one row lost are added, as in Bonett and Price, so that no interval is empty.
    """
    return _interval(right.astype(np.float64) - baseline, pseudo_rows=[-1, 1])


def _interval(scores: Floats, pseudo_rows: list[int]) -> Interval:
    from scipy.special import stdtrit

    by_row = np.append(scores.mean(axis=0), pseudo_rows)
    sources = [means for means in (by_row, scores.mean(axis=1)) if len(means) > 1]
    halves = (
        float(stdtrit(len(means) - 1, 0.975) * means.std(ddof=1)) / sqrt(len(means))
        for means in sources
    )
    half = hypot(*halves)
    centre = float(by_row.mean())
    return Interval(
        value=float(scores.mean()),
        low=max(centre - half, min(pseudo_rows)),
        high=min(centre + half, 1.0),
    )
