"""The gains file: a table of each party's gain in points at some numbers of reward rows."""

from collections.abc import Sequence
from math import isfinite

from bbshare_core.errors import InputError, check_known, listing
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.retraining.curves import PartyCurve
from bbshare_core.storage.worth import MAX_GAIN_POINTS, Gains

_COLUMNS = ("party", "rows", "points")
_LAYOUT = "Give the columns party, rows and points, with one line for each gain."


def gains_csv(curves: Sequence[PartyCurve]) -> bytes:
    """Return the gains file of measured curves."""
    lines = [(c.party, p.rows, round(100 * p.gain.value, 6)) for c in curves for p in c.points]
    return csv_bytes([_COLUMNS, *lines])


def read_gains(
    place: str, content: bytes, parties: Sequence[str], cases: int, encoding: str | None = None
) -> Gains:
    """Return the gains in a table file of any format, for a deal with these parties and cases.

    The `encoding` of a text file is detected unless it is given.
    """
    from bbshare_core.tables.formats import read_tables  # imports Arrow, which is slow

    read = read_tables(place, content, encoding=encoding, has_lists=False)
    tables = [table.without_blank_rows() for table in read]
    named = [{column.name.strip().lower(): column for column in t.columns} for t in tables]
    columns = next((own for own in named if own.keys() >= set(_COLUMNS)), None)
    if columns is None:
        lacking = [name for name in _COLUMNS if name not in named[0]]
        raise InputError(place, f"it has no column {listing(lacking)}.", _LAYOUT)
    texts = [columns[name].text.to_pylist() for name in _COLUMNS]
    if len(texts[0]) > MAX_GAIN_POINTS * len(parties):
        fix = f"Give at most {MAX_GAIN_POINTS} for each party."
        raise InputError(place, f"it has {len(texts[0]):,} lines.", fix)
    check_known(dict.fromkeys(texts[0]), parties, f"{place}, column 'party'")
    gains: Gains = {}
    numbers = (columns[name].numbers.tolist() for name in _COLUMNS[1:])
    for name, rows_text, points_text, rows, points in zip(*texts, *numbers, strict=True):
        own, line = gains.setdefault(name, {}), f"{place}, party '{name}'"
        if not (0 <= rows <= cases and rows % 1 == 0):
            fix = f"Give a whole number from 0 to {cases:,}, the number of shared cases."
            raise InputError(line, f"'{rows_text}' is not a possible number of rows.", fix)
        if not isfinite(points) or (points and not rows):
            fix = "Give a number of points, such as 2.5. With 0 rows it is 0."
            raise InputError(line, f"'{points_text}' is not a gain from {rows:,.0f} rows.", fix)
        if own.setdefault(int(rows), points) != points:
            raise InputError(line, f"it has two gains for {rows:,.0f} rows.", "Keep one of them.")
    return gains
