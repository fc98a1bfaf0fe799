"""Columns whose cells hold several numbers each, as `[0.1, 0.9]` or `{"cat": 0.1, ...}`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.errors import InputError
from bbshare_core.tables.cells import Column, Table, is_missing, named, text_array
from bbshare_core.tables.limits import MAX_COLUMNS, check_shape
from bbshare_core.tables.words import names_values

_OPEN, _CLOSE = r"^(?:[\w.]*\()?[\[{(]+\s*", r"\s*[\]})]+(?:,[^\[\]]*\))?$"
_NUMBERS = re.compile(r"(?:[\d.eE+-]+|nan|-?inf)(?:[,;\s]+(?:[\d.eE+-]+|nan|-?inf))*")
_DIGITS = re.compile(r"(?:\d*\.\d+(?:[eE][+-]?\d+)?[,;\s]+)+\d*\.\d+(?:[eE][+-]?\d+)?")


def spread_vectors(table: Table) -> Table:
    """Give each entry of such cells a column."""
    columns = [new for column in table.columns for new in _spread(table, column)]
    return table if columns == list(table.columns) else replace(table, columns=named(columns))


def entries(name: str, arrays: Sequence[pa.Array], keys: Sequence[str] | None) -> list[Column]:
    """The columns of one vector; `keys` name its entries, where they have names."""
    return [
        Column(
            f"{name}[{keys[i] if keys else i}]", array, vector=name, entry=keys[i] if keys else None
        )
        for i, array in enumerate(arrays)
    ]


def _spread(table: Table, column: Column) -> Iterator[Column]:
    if not pa.types.is_string(column.cells.type) or column.vector:
        yield column
        return
    filled = [cell for cell in column.sample[::4] if not is_missing(cell)]
    if filled and 2 * sum(map(_is_list, filled)) >= len(filled):
        yield from _from_lists(table, column)
    elif filled and all(re.match(r"""\{\s*["'\d].*:\s*[\d-]""", cell) for cell in filled):
        yield from _from_mappings(table, column)
    else:
        yield column


def _is_list(cell: str) -> bool:
    inner = re.sub(_CLOSE, "", re.sub(_OPEN, "", cell)) if cell[-1] in "]})" else None
    if inner is None:
        return bool(_DIGITS.fullmatch(cell))
    return "[" in cell[:16] + cell[0].replace("{", "[") and bool(_NUMBERS.fullmatch(inner))


def _from_lists(table: Table, column: Column) -> list[Column]:
    inner = pc.replace_substring_regex(column.text, f"{_OPEN}|{_CLOSE}", "")
    lists = pc.split_pattern_regex(inner, r"[,;\s]+")
    lengths = pc.list_value_length(lists).to_numpy()
    width = int(np.bincount(lengths).argmax())
    if (lengths != width).any() or width > MAX_COLUMNS:
        if not names_values(column.header):
            return [column]
        row = int((lengths != width).argmax())
        check_shape(table.place, len(lengths), width)
        raise InputError(
            f"{table.place}, row {table.rows[row]}, column '{column.name}'",
            f"it does not hold {width} numbers, as the other rows do.",
            "Give every case one number a class.",
        )
    if width == 1:
        return [replace(column, cells=inner)]
    return entries(column.name, [pc.list_element(lists, i) for i in range(width)], None)


def _from_mappings(table: Table, column: Column) -> list[Column]:
    """JSON, or a Python dict as it is printed. A key that a row lacks is a blank cell."""
    try:
        texts = (re.sub(r"([{,]\s*)(\d+):", r'\1"\2":', cell) for cell in column.text.to_pylist())
        rows = [json.loads(text if text[:2] == '{"' else text.replace("'", '"')) for text in texts]
        keys = list(dict.fromkeys(key for row in rows for key in row.keys()))  # noqa: SIM118
    except (ValueError, AttributeError, RecursionError):
        return [column]
    check_shape(table.place, len(rows), len(keys))
    if all(isinstance(row.get("values"), list) for row in rows):  # Spark's vector
        return _from_lists(
            table, replace(column, cells=text_array([str(r["values"]) for r in rows]))
        )
    arrays = [text_array([str(row.get(key, "")) for row in rows]) for key in keys]
    return entries(column.name, arrays, keys)
