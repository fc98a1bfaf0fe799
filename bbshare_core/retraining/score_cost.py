"""The reward rows that a target score needs, read from one party's measured scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from bbshare_core.retraining.intervals import Interval
from bbshare_core.valuation.measures import Measure


@dataclass(frozen=True)
class RowsNeeded:
    """The reward rows that reach a target score. None means that no number of rows did."""

    likely: int | None  # where the measured score first reaches the target, if it does
    safe: int | None  # where the worse end of its interval does


def rows_needed(scores: Mapping[int, Interval], measure: Measure, target: float) -> RowsNeeded:
    """Return the reward rows at which `scores`, by rows, are at least as good as `target`.

    It interpolates linearly between the measured points, and never extrapolates beyond them.
    """
    rows, sign = sorted(scores), measure.sign
    worse_ends = [min(sign * scores[size].low, sign * scores[size].high) for size in rows]
    return RowsNeeded(
        first_crossing(rows, [sign * scores[size].value for size in rows], sign * target),
        first_crossing(rows, worse_ends, sign * target),
    )


def first_crossing(rows: Sequence[int], scores: Sequence[float], target: float) -> int | None:
    """Return the interpolated rows at which `scores` first rise to `target`, if they do."""
    reached = next((at for at, score in enumerate(scores) if score >= target), None)
    if reached is None:
        return None
    if reached == 0:
        return rows[0]
    part = (target - scores[reached - 1]) / (scores[reached] - scores[reached - 1])
    return ceil(rows[reached - 1] + part * (rows[reached] - rows[reached - 1]) - 1e-9)
