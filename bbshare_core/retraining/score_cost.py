"""The reward rows that a target score needs, read from a sweep over one party's payment."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from bbshare_core.retraining.report import Report


@dataclass(frozen=True)
class RowsNeeded:
    """The reward rows that reach a target score. None means that the sweep never did."""

    likely: int | None  # where the measured score first reaches the target, if it does
    safe: int | None  # where the worse end of its interval does


def rows_needed(sweep: Report, target: float) -> RowsNeeded:
    """Return the reward rows at which `sweep` is at least as good as the `target` score.

    It interpolates linearly between the measured points, and never extrapolates beyond them.
    """
    points = sorted(sweep.measurements, key=lambda point: point.reward_rows)
    rows, sign = [point.reward_rows for point in points], sweep.measure.sign
    worse_ends = [min(sign * point.after.low, sign * point.after.high) for point in points]
    return RowsNeeded(
        first_crossing(rows, [sign * point.after.value for point in points], sign * target),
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
