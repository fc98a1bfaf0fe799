"""Building a table from a grid of text, without its blank rows, blank columns and footer."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Ints
from bbshare_core.tables.cells import detect_decimal_comma, is_number
from bbshare_core.tables.header import HEAD_ROWS, TableHeader, is_comment
from bbshare_core.tables.table import RawColumn, RawTable, with_unique_names

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|somme|mean|average):?")


def table_from_grid(
    place: str, header: TableHeader, cells: Sequence[pa.Array], rows: Ints, separator: str = ""
) -> RawTable:
    """Return the table under `header`. The caller fills in the file's format.

    `cells` has one array per column, and `rows` the rows' numbers. Blank rows are kept only in a
    table of one column, where they are empty cells.
    """
    columns = [RawColumn(name, array) for name, array in zip(header.names, cells, strict=True)]
    columns = [c for c in columns if c.header or any(c.sample) or any(c.values.names)] or columns
    sample = [cell for column in columns for cell in column.sample[::4]]
    comma, notes = detect_decimal_comma(sample, separator)
    if any(cell.endswith("%") and is_number(cell) for c in columns for cell in c.sample[:5]):
        notes.append("Numbers with a % sign were divided by 100.")
    named = with_unique_names(replace(column, decimal_comma=comma) for column in columns)
    roles = {"label": header.label_column} if header.label_column else {}
    table = RawTable(place, named, rows, notes=(*header.notes, *notes), declared_roles=roles)
    return _without_footer(table.without_blank_rows() if len(columns) > 1 else table)


def _without_footer(table: RawTable) -> RawTable:
    """Drop up to ten rows of totals, remarks or comments from the end of the table."""
    end = len(table.rows)
    while end > max(1, len(table.rows) - 10) and _is_footer(table, end - 1):
        end -= 1
    if end == len(table.rows):
        return table
    note = f"Row {table.rows[end]} and any below it were skipped: they hold totals or remarks."
    return table.take(np.arange(end)).with_note(note)


def _is_footer(table: RawTable, position: int) -> bool:
    """Return whether a row is a comment, or a total or a remark unlike the rows at the top."""
    row = [column.cell(position) for column in table.columns]
    if len(row) == 1 or is_comment(row):
        return is_comment(row)
    text = next(filter(None, row), "")
    above = [cell.strip() for cell in table.columns[0].cells[:HEAD_ROWS].to_pylist()[:position]]
    is_remark = not any(row[1:]) and " " in text and "\n" not in text
    if is_remark and not any(" " in cell for cell in above[:3]):
        return True
    return bool(_TOTAL.fullmatch(text)) and text not in above
