"""What reward rows do for one party's model, in points of the measure."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from bbshare_core.arrays import Floats

# More rows count as no help once they could add neither this many points nor this part of the gain.
_SLIGHT_POINTS, _SLIGHT_PART = 1.0, 0.05


@dataclass(frozen=True, eq=False)
class GainCurve:
    """The corners of a concave, rising curve from (0, 0). It is flat after the last one."""

    rows: Floats
    points: Floats

    def at(self, rows: ArrayLike) -> Floats:
        """Return the gain with so many rows."""
        return np.asarray(np.interp(np.asarray(rows, np.float64), self.rows, self.points))

    @property
    def slopes(self) -> Floats:
        """What one more row gains between each two corners. It falls, and stays above 0."""
        return np.diff(self.points) / np.diff(self.rows)

    @property
    def enough_rows(self) -> int:
        """The rows after which more hardly help."""
        most = float(self.points[-1])
        enough = most - min(_SLIGHT_POINTS, _SLIGHT_PART * most)
        return ceil(float(np.interp(enough, self.points, self.rows)) - 1e-9)


def gain_curve(measured: Iterable[tuple[float, float]]) -> GainCurve:
    """Return the least concave, non-decreasing curve over (0, 0) and these (rows, points).

    A party can always leave rows unused, so more of them never cost it points.
    """
    corners = [(0.0, 0.0)]
    for rows, points in sorted(measured, key=lambda pair: (pair[0], -pair[1])):
        if rows <= corners[-1][0] or points <= corners[-1][1]:
            continue
        while len(corners) > 1:
            (x0, y0), (x1, y1) = corners[-2:]
            if (y1 - y0) * (rows - x0) > (points - y0) * (x1 - x0):
                break
            corners.pop()
        corners.append((rows, points))
    return GainCurve(*np.array(corners, dtype=np.float64).T)
