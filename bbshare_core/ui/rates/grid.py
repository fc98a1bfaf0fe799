"""An editable table that is tied to state kept elsewhere, as `widgets.bound` ties one widget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from bbshare_core.ui.notices import errors_noted

Cells = list[list[Any]]  # by column


@dataclass(frozen=True)
class Column:
    cells: Sequence[Any]
    config: Any  # from `st.column_config`


def names_column(title: str, names: Sequence[str]) -> Column:
    return Column(names, st.column_config.TextColumn(title, disabled=True))


def number_column(title: str, cells: Sequence[float | None], **settings: Any) -> Column:
    settings = {"required": True, "format": "%.4g", **settings}
    numbers = [None if cell is None else float(cell) for cell in cells]
    return Column(numbers, st.column_config.NumberColumn(title, **settings))


def grid(title: str, columns: Sequence[Column], apply: Callable[[Cells], object]) -> None:
    """An edit calls `apply` with all cells. If that refuses them, the table springs back."""
    import pandas as pd

    cells, memory = [list(column.cells) for column in columns], f"grid {title}"
    # The editor lays its edits over what it is given, so other cells need a new editor.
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
