"""A user's tables, and their columns as numbers or as text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 200_000  # of all parties together

_LARGEST = 1e40  # its fourth power is still a number

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of the file
    party: str  # whose rows these are, unless a column says
    frame: "pd.DataFrame"
    notes: tuple[str, ...] = ()


def open_table(name: str, content: bytes, party: str | None = None) -> Table:
    from bbshare_core.tables.frames import read_table_with_notes

    frame, notes = read_table_with_notes(name, content)
    if frame.empty:
        raise InputError(name, "it has no rows.", "Give a header line, then one line a row.")
    check_rows(len(frame), name)
    return Table(name, party or PurePath(name).stem.strip() or name, frame, tuple(notes))


def check_rows(rows: int, place: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            place,
            f"there are {rows:,} rows, and the limit is {MAX_ROWS:,} in all.",
            "Take the same fraction of each party's rows at random.",
        )


def spelled_as(name: str, names: Sequence[str]) -> str:
    """The one of `names` that differs from `name` at most in capitals and spaces; else `name`."""
    alike = [other for other in names if other.casefold().split() == name.casefold().split()]
    return alike[0] if len(alike) == 1 else name


def aligned(tables: Sequence[Table]) -> list[Table]:
    """The tables, with their columns spelled as in the first."""
    names = list(tables[0].frame.columns)

    def respelled(table: Table) -> Table:
        columns = [spelled_as(name, names) for name in table.frame.columns]
        if len(set(columns)) < len(columns):
            return table
        return replace(table, frame=table.frame.set_axis(columns, axis="columns"))

    return [respelled(table) for table in tables]


def common_columns(tables: Sequence[Table]) -> list[str]:
    return [name for name in tables[0].frame.columns if all(name in t.frame for t in tables)]


def require_columns(tables: Sequence[Table], names: Iterable[str]) -> None:
    for name in names:
        for table in tables:
            if name not in table.frame:
                raise InputError(
                    table.name,
                    f"it has no column '{name}'.",
                    f"Rename one, or choose from {listing(table.frame.columns, 12)}.",
                )


def texts(tables: Sequence[Table], column: str) -> Texts:
    """The column of all tables, one after another. An empty cell is ""."""
    parts = []
    for table in tables:
        codes, values = table.frame[column].factorize()
        words = [f"{v:.15g}" if isinstance(v, float) else " ".join(str(v).split()) for v in values]
        parts.append(np.array([*words, ""], dtype=object)[codes])
    return np.concatenate(parts)


def holds_numbers(tables: Sequence[Table], column: str) -> bool:
    """Whether it is meant to: most of some table's filled cells are numbers."""
    return any(2 * np.isfinite(_parsed(t, column)).sum() > t.frame[column].count() for t in tables)


def numbers(tables: Sequence[Table], column: str) -> Floats:
    """The column of all tables, one after another. An empty cell is NaN."""
    parts = []
    for table in tables:
        parts.append(values := _parsed(table, column))
        cells = table.frame[column]
        for row in np.flatnonzero(cells.notna().to_numpy() & ~(np.abs(values) < _LARGEST)):
            if text := str(cells.iloc[row]).strip():
                raise InputError(
                    f"{table.name}, column '{column}', row {row + 1:,} under the header",
                    f"'{text[:40]}' is not a number that can be used.",
                    "Correct it, or empty the cell to leave its row out.",
                )
    return np.concatenate(parts)


def _parsed(table: Table, column: str) -> Floats:
    import pandas as pd

    cells = table.frame[column]
    if cells.dtype.kind in "mM":  # dates and durations
        return np.full(len(cells), np.nan)
    return pd.to_numeric(cells, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
