"""The reward rows that a target accuracy needs, read from a sweep over one party's payment."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from bbshare_core.retraining.question import Measurement


@dataclass(frozen=True)
class RowsNeeded:
    """The reward rows that reach a target accuracy. None means that the sweep never did."""

    likely: int | None  # where the measured accuracy first reaches the target, if it does
    safe: int | None  # where the low end of its interval does


def rows_needed(sweep: Sequence[Measurement], target: float) -> RowsNeeded:
    """Return the reward rows at which `sweep` reaches the `target` accuracy.

    It interpolates linearly between the measured points, and never extrapolates beyond them.
    """
    points = sorted(sweep, key=lambda point: point.reward_rows)
    rows = [point.reward_rows for point in points]
    return RowsNeeded(
        first_crossing(rows, [point.after.value for point in points], target),
        first_crossing(rows, [point.after.low for point in points], target),
    )


def first_crossing(rows: Sequence[int], accuracies: Sequence[float], target: float) -> int | None:
    """Return the interpolated rows at which `accuracies` first reach `target`, if they do."""
    reached = next((at for at, accuracy in enumerate(accuracies) if accuracy >= target), None)
    if reached is None:
        return None
    if reached == 0:
        return rows[0]
    part = (target - accuracies[reached - 1]) / (accuracies[reached] - accuracies[reached - 1])
    return ceil(rows[reached - 1] + part * (rows[reached] - rows[reached - 1]) - 1e-9)
