"""An editable table whose values are stored elsewhere, as `widgets.bound` does for one widget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from bbshare_core.ui.notices import errors_noted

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
    import pandas as pd

    cells, memory = [list(column.cells) for column in columns], f"grid {title}"
    # The editor keeps its edits on top of its data, so changed data needs a new widget key.
    revision, shown = st.session_state.get(memory, (0, cells))
    revision += shown != cells
    st.session_state[memory], key = (revision, cells), f"{memory} {revision}"

    def edited() -> None:
        changed = [list(column) for column in cells]
        for row, edits in st.session_state[key]["edited_rows"].items():
            for column, value in edits.items():
                changed[int(column)][int(row)] = value
        st.session_state[memory] = (revision, changed)
        apply(changed)

    series = [pd.Series(c, dtype="str" if isinstance(c[0], str) else float) for c in cells]
    st.data_editor(
        pd.DataFrame({str(position): column for position, column in enumerate(series)}),
        column_config={str(position): column.config for position, column in enumerate(columns)},
        hide_index=True,
        height="content",
        placeholder="",
        key=key,
        on_change=errors_noted()(edited),
        alt=title,
    )
