"""Any table file as a data frame, for inputs other than predictions."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bbshare_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from bbshare_core.tables.cells import Column


def read_table(name: str, content: bytes) -> "pd.DataFrame":
    """The table in `content`, with text for column names and numbers in numeric columns.

    A column is numeric if every cell is a number or missing; an empty cell is NaN in any column.
    Whole numbers with leading zeros stay text.
    Columns without a header are called "column 1", "column 2" and so on.
    """
    return read_table_with_notes(name, content)[0]


def read_table_with_notes(name: str, content: bytes) -> tuple["pd.DataFrame", list[str]]:
    """`read_table`, and a sentence on each thing that had to be inferred."""
    import pandas as pd

    from bbshare_core.importing.files.sorting import is_aside
    from bbshare_core.tables.formats import read_tables

    tables = list(read_tables(name, content))
    if not tables:
        raise InputError(name, "it has no rows of data.", "Export it again.")
    table = max(tables, key=lambda table: (not is_aside(table.part), len(table.rows)))
    if len(tables) > 1:
        table = table.noting(f"Of its {len(tables)} tables, the longest was read: '{table.part}'.")
    table = table.without_blank_rows()
    return pd.DataFrame({c.name: _typed(c) for c in table.columns}), list(table.notes)


def _typed(column: "Column") -> Any:
    import pyarrow.compute as pc

    from bbshare_core.tables.cells import is_missing

    # 007 and 07 are codes: as numbers, two parties or categories would become one.
    is_code = column.is_whole and pc.any(pc.match_substring_regex(column.text, r"^0\d")).as_py()
    if (column.is_numeric and not is_code) or column.is_empty:
        numbers = column.numbers
        gaps = np.flatnonzero(np.isnan(numbers))
        if all(map(is_missing, column.text.take(gaps).unique().to_pylist())):
            whole = column.is_whole and not len(gaps) and np.abs(numbers).max() < 2**53
            return numbers.astype(np.int64) if whole else numbers.copy()
    text = column.text.to_pandas()
    return text.mask(text.isin(["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null"]))
