"""The editable tables of names and numbers on the Data rates page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

import streamlit as st

from bbshare_core.ui.widgets import Edits, editable_table

Cells = list[list[Any]]  # by column


@dataclass(frozen=True)
class GridColumn:
    cells: Sequence[Any]
    config: Any  # from `st.column_config`


def names_column(title: str, names: Sequence[str]) -> GridColumn:
    """Return a column of names that cannot be edited."""
    return GridColumn(names, st.column_config.TextColumn(title, disabled=True))


def number_column(title: str, cells: Sequence[float | None], **settings: Any) -> GridColumn:
    """Return an editable column of numbers. `settings` go to Streamlit's `NumberColumn`."""
    settings = {"required": True, "format": "%.4g", **settings}
    numbers = [None if cell is None else float(cell) for cell in cells]
    return GridColumn(numbers, st.column_config.NumberColumn(title, **settings))


def grid(title: str, columns: Sequence[GridColumn], apply: Callable[[Cells], object]) -> None:
    """Draw an editable table. An edit calls `apply` with all cells, and is undone on an error."""

    def edited(edits: Edits) -> None:
        cells = [list(column.cells) for column in columns]
        for row, values in edits.items():
            for position, value in values.items():
                cells[int(position)][row] = value
        apply(cells)

    # Columns are keyed by position, because users' names for them need not be unique.
    keyed = {str(position): column for position, column in enumerate(columns)}
    editable_table(
        title,
        {key: [nan if x is None else x for x in column.cells] for key, column in keyed.items()},
        edited,
        column_config={key: column.config for key, column in keyed.items()},
        height="content",
        placeholder="",
        alt=title,
    )
