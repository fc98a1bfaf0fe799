"""Splitting cells that hold several numbers, such as `[0.1, 0.9]` or `{"cat": 0.1, ...}`."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.errors import InputError
from bbshare_core.tables.cells import is_missing
from bbshare_core.tables.limits import MAX_COLUMNS, check_shape
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names
from bbshare_core.tables.vocabulary import names_output

_OPEN, _CLOSE = r"^(?:[\w.]*\()?[\[{(]+\s*", r"\s*[\]})]+(?:,[^\[\]]*\))?$"
_NUMBERS = re.compile(r"(?:[\d.eE+-]+|nan|-?inf)(?:[,;\s]+(?:[\d.eE+-]+|nan|-?inf))*")
_FRACTIONS = re.compile(r"(?:\d*\.\d+(?:[eE][+-]?\d+)?[,;\s]+)+\d*\.\d+(?:[eE][+-]?\d+)?")


def split_vectors(table: RawTable) -> RawTable:
    """Return the table with each column of lists or mappings split into one column per entry."""
    columns = tuple(new for column in table.columns for new in _split(table, column))
    return table if columns == table.columns else replace(table, columns=with_unique_names(columns))


def vector_columns(
    name: str, entries: Sequence[pa.Array], keys: Sequence[str] | None = None
) -> list[RawColumn]:
    """Return the columns of the vector called `name`. `keys` name its entries, if it has keys."""
    return [
        RawColumn(f"{name}[{key}]", cells, vector=name, entry=str(key) if keys else None)
        for key, cells in zip(keys or range(len(entries)), entries, strict=True)
    ]


def _split(table: RawTable, column: RawColumn) -> list[RawColumn]:
    if not pa.types.is_string(column.cells.type) or column.vector:
        return [column]
    filled = [cell for cell in column.sample[::4] if not is_missing(cell)]
    if filled and 2 * sum(map(_is_list, filled)) >= len(filled):
        return _split_lists(table, column)
    if filled and all(re.match(r"""\{\s*["'\d].*:\s*[\d-]""", cell) for cell in filled):
        return _split_mappings(table, column)
    return [column]


def _is_list(cell: str) -> bool:
    """Return whether a cell holds numbers in brackets or braces, or several bare fractions."""
    if cell[-1] not in "]})":
        return bool(_FRACTIONS.fullmatch(cell))
    inner = re.sub(_CLOSE, "", re.sub(_OPEN, "", cell))
    return ("[" in cell[:16] or cell.startswith("{")) and bool(_NUMBERS.fullmatch(inner))


def _split_lists(table: RawTable, column: RawColumn) -> list[RawColumn]:
    inner = pc.replace_substring_regex(column.text, f"{_OPEN}|{_CLOSE}", "")
    lists = pc.split_pattern_regex(inner, r"[,;\s]+")
    lengths = pc.list_value_length(lists).to_numpy()
    width = int(np.bincount(lengths).argmax())
    if (lengths != width).any() or width > MAX_COLUMNS:
        if not names_output(column.header):
            return [column]
        check_shape(table.place, len(lengths), width)
        place = table.cell_place(int((lengths != width).argmax()), column)
        cause = f"it does not hold {width} numbers, as the other rows do."
        raise InputError(place, cause, "Give every case one number per class.")
    if width == 1:
        return [replace(column, cells=inner)]
    return vector_columns(column.name, [pc.list_element(lists, i) for i in range(width)])


def _split_mappings(table: RawTable, column: RawColumn) -> list[RawColumn]:
    """Split JSON objects or printed Python dicts. A key that a row lacks gives a blank cell."""
    try:
        texts = (re.sub(r"([{,]\s*)(\d+):", r'\1"\2":', cell) for cell in column.text.to_pylist())
        rows = [json.loads(text if text[:2] == '{"' else text.replace("'", '"')) for text in texts]
        keys = list(dict.fromkeys(key for row in rows for key in row.keys()))  # noqa: SIM118
    except (ValueError, AttributeError, RecursionError):
        return [column]
    check_shape(table.place, len(rows), len(keys))
    if all(isinstance(row.get("values"), list) for row in rows):  # a Spark vector
        lists = text_array([str(row["values"]) for row in rows])
        return _split_lists(table, replace(column, cells=lists))
    entries = [text_array([str(row.get(key, "")) for row in rows]) for key in keys]
    return vector_columns(column.name, entries, keys)
