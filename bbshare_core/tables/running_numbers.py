"""Telling a running number, which only counts the rows, from a measurement."""

from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.tables.vocabulary import word_set, words

_MEASUREMENTS = word_set(
    "year years yr month months week weeks day days hour hours minute minutes age dose dosage "
    "temperature temp depth distance concentration duration mg kg ml mm cm km"
)
_COUNTERS = word_set("id no nr num number row index idx serial record")
_YEARS = 1800, 2100
_FEWEST_ROWS = 13
_UNLIKELY_LUCK = 15  # with so many equal pairs to expect, having none has a chance of e^-15


def is_running_number(name: str, numbers: Floats, groups: Sequence[np.ndarray]) -> bool:
    """Return whether a column counts the rows, in any order and perhaps with gaps.

    It may count through all rows, or start again in each of the `groups`, which are masks of
    `numbers`. A series of years or doses can have the same values, so it is told by its range, by
    steps larger than 1, or by its `name`.
    """
    filled = np.isfinite(numbers)
    values = numbers[filled]
    if len(values) < _FEWEST_ROWS or (values % 1).any() or np.abs(values).max() >= 2**53:
        return False
    named = set(words(name))
    are_years = _YEARS[0] <= values.min() and values.max() <= _YEARS[1]
    if named & _MEASUREMENTS or (are_years and not named & _COUNTERS):
        return False
    if np.gcd.reduce((values - values[0]).astype(np.int64)) != 1:
        return False
    parts = [part for group in groups if len(part := numbers[group & filled])]
    return _never_repeat([values]) or (len(parts) > 1 and _never_repeat(parts))


def _never_repeat(parts: Sequence[Floats]) -> bool:
    """Return whether each part's values lie too close together to be all different by chance.

    A few may repeat, because rows get copied.
    """
    rows = np.array([len(part) for part in parts])
    spans = np.array([np.ptp(part) + 1 for part in parts])
    repeats = rows.sum() - sum(len(np.unique(part)) for part in parts)
    expected = (rows * (rows - 1) / (2 * spans)).sum()  # the fewest equal pairs that chance gives
    is_crowded = expected >= _UNLIKELY_LUCK or rows.sum() >= 0.9 * spans.sum()
    are_few = repeats <= min(rows.sum() / 50, expected / 20)
    return bool(rows.max() >= _FEWEST_ROWS and is_crowded and are_few)
