"""Reading any table file as a data frame, for inputs other than predictions."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.tables.formats import read_tables
from bbshare_core.tables.quantities import thousands_mark_by_size
from bbshare_core.tables.spellings import is_missing_mark
from bbshare_core.tables.table import RawColumn
from bbshare_core.tables.text import guess_note
from bbshare_core.tables.vocabulary import is_auxiliary


def read_frame(
    name: str, content: bytes, encoding: str | None
) -> tuple[pd.DataFrame, list[str], bool]:
    """Return a file's table, a sentence on each inference, and whether it has decimal commas.

    `name` is used in messages. `encoding` is that of a text file. It is detected if it is None,
    and other formats ignore it. Column names are text, and columns without a header are called
    "column 1", "column 2" and so on. A column is numeric if every cell is a number or missing,
    except that percentages and whole numbers with leading zeros stay text. An empty cell is NaN
    in any column. Text keeps its marks for missing values, since "None" may be a class.
    """
    tables = list(read_tables(name, content, encoding=encoding))
    table = max(tables, key=lambda table: (not is_auxiliary(table.part), len(table.rows)))
    notes = list(table.notes)
    if table.guessed_encoding:
        notes.append(guess_note(table.guessed_encoding))
    if len(tables) > 1:
        notes.append(f"Of its {len(tables)} tables, the longest was read: '{table.part}'.")
    columns = table.without_blank_rows().columns
    frame = pd.DataFrame({column.name: _typed_values(column) for column in columns})
    return frame, notes, any(column.decimal_comma for column in columns)


def _typed_values(column: RawColumn) -> Any:
    """Return a column as integers, floats or text."""
    if column.is_numeric and not _must_stay_text(column):
        numbers = column.numbers
        gaps = np.flatnonzero(np.isnan(numbers))
        if all(map(is_missing_mark, column.text.take(gaps).unique().to_pylist())):
            are_integers = column.is_whole and not len(gaps) and np.abs(numbers).max() < 2**53
            return numbers.astype(np.int64) if are_integers else numbers.copy()
    text = column.text.to_pandas()
    return text.mask(text == "")


def _must_stay_text(column: RawColumn) -> bool:
    """Return whether the column's numbers would lose something that its text says.

    007 and 07 are two codes, % is a unit, and 1.200 beside 950 is no fraction.
    """
    pattern = r"^0\d|%$" if column.is_whole else "%$"
    if pc.any(pc.match_substring_regex(column.text, pattern)).as_py():
        return True
    is_written = pa.types.is_string(column.cells.type) and column.is_fractional
    return is_written and bool(thousands_mark_by_size([c.lstrip("+-") for c in column.sample]))
