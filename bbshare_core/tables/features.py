"""The tables of data that users supply for simulations, gains and data rates.

A function that takes several `tables` treats them as one, with their rows in order. pandas and
Arrow are slow to import, so that waits until a table is read.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bbshare_core.errors import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

    from bbshare_core.tables.data_column import DataColumn

MAX_FEATURES = 5_000
MAX_VALUES = 50_000_000  # rows × features

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class UserTable:
    """A table of data, as opposed to predictions, that a user supplied."""

    name: str  # what messages call it
    frame: "pd.DataFrame"
    notes: tuple[str, ...] = ()  # what was inferred while reading the file
    party: str = ""  # whose rows these are, where each party has its own table
    decimal_comma: bool = False
    whole: "UserTable | None" = None  # the table that these rows were taken from

    def take(self, rows: np.ndarray) -> "UserTable":
        """Return the table with only these rows, given as positions or as a mask."""
        return replace(self, frame=self.frame.iloc[rows], whole=self.whole or self)


def open_user_table(name: str, content: bytes, encoding: str | None = None) -> UserTable:
    """Read a table file. The `encoding` of a text file is detected unless it is given."""
    from bbshare_core.tables.frames import read_frame

    frame, notes, decimal_comma = read_frame(name, content, encoding)
    return UserTable(name, frame, tuple(notes), decimal_comma=decimal_comma)


def read_column(tables: Sequence[UserTable], column: str) -> "DataColumn":
    """Return a column that all the tables have, to be read as text, names or numbers."""
    from bbshare_core.tables.data_column import DataColumn

    return DataColumn(column, [t.frame[column] for t in tables], [t.decimal_comma for t in tables])


def require_columns(tables: Iterable[UserTable], columns: Collection[str]) -> None:
    """Raise an `InputError` unless every table has all of `columns`."""
    for table in tables:
        if missing := [column for column in columns if column not in table.frame]:
            raise InputError(
                table.name,
                f"it has no column {listing(missing)}.",
                f"Its columns are {listing(table.frame.columns, most=12)}.",
            )


def column_named(columns: Sequence[str], usual_names: Iterable[str]) -> str | None:
    """Guess a label or party column: return the one with the earliest of `usual_names`, if any."""
    from bbshare_core.tables.cells import folded

    return next((c for name in usual_names for c in columns if folded(c) == name), None)


def spelled_as(names: Iterable[str], known: Collection[str]) -> list[str]:
    """Return `names`, each in the spelling of `known` if that has just one for it."""
    from bbshare_core.tables.cells import folded

    spellings: dict[str, list[str]] = {}
    for name in known:
        spellings.setdefault(folded(name), []).append(name)
    found = ((name, spellings.get(folded(name), [])) for name in names)
    return [alike[0] if len(alike) == 1 else name for name, alike in found]


def aligned(tables: Sequence[UserTable]) -> list[UserTable]:
    """Return the tables with their column names spelled as in the first table."""
    names, result = list(tables[0].frame.columns), []
    for table in tables:
        columns = spelled_as(table.frame.columns, names)
        if len(set(columns)) == len(columns):
            table = replace(table, frame=table.frame.set_axis(columns, axis="columns"))
        result.append(table)
    return result
