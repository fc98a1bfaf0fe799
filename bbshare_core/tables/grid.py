"""The cells under a heading as a table, without blank rows, blank columns or a footer."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Ints
from bbshare_core.tables.cells import (
    Column,
    Table,
    comma_reading,
    is_number,
    named,
)
from bbshare_core.tables.heading import HEAD_ROWS, Heading, is_comment

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|somme|mean|average):?")


def grid_table(
    place: str, heading: Heading, cells: Sequence[pa.Array], rows: Ints, form: str, separator: str
) -> Table:
    """The table under `heading`. Blank rows stay only in a single column, where they are cells."""
    columns = [Column(header, array) for header, array in zip(heading.headers, cells, strict=True)]
    columns = [c for c in columns if c.header or any(c.sample) or any(c.values.names)] or columns
    comma, notes = comma_reading((cell for c in columns for cell in c.sample[::4]), separator)
    if any(cell.endswith("%") and is_number(cell) for c in columns for cell in c.sample[:5]):
        notes.append("Numbers with a % sign were divided by 100.")
    columns = [replace(column, decimal_comma=comma) for column in columns]
    marked = {"label": heading.target} if heading.target else {}
    table = Table(place, named(columns), rows, form, (*heading.notes, *notes), marked=marked)
    return _without_footer(table.without_blank_rows() if len(columns) > 1 else table)


def _without_footer(table: Table) -> Table:
    """Drop a row of totals, and lines of text under the table."""
    end, first = len(table.rows), table.columns[0]
    while end > max(1, len(table.rows) - 10):
        row = [column.cell(end - 1) for column in table.columns]
        text = next(filter(None, row), "")
        remark = len(row) > 1 and not any(row[1:]) and " " in text and "\n" not in text
        remark = remark and not any(" " in first.cell(above) for above in range(min(end - 1, 3)))
        total = (
            len(row) > 1
            and _TOTAL.fullmatch(text)
            and text not in map(first.cell, range(end - 1)[:HEAD_ROWS])
        )
        if not (remark or total or is_comment(row)):
            break
        end -= 1
    if end == len(table.rows):
        return table
    note = f"Row {table.rows[end]} and any below it were skipped: they hold totals or remarks."
    return table.take(np.arange(end)).noting(note)
