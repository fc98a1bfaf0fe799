"""Splitting cells that hold several numbers, such as `[0.1, 0.9]` or `{"cat": 0.1, ...}`."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError
from bbshare_core.tables.cells import is_missing
from bbshare_core.tables.limits import MAX_COLUMNS, check_shape
from bbshare_core.tables.named_scores import (
    ListColumn,
    field_header,
    is_spark_vector,
    is_vector,
    join_fields,
    join_parallel,
    may_list_classes,
    vector_columns,
)
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names
from bbshare_core.tables.vocabulary import names_output

_OPEN, _CLOSE = r"^(?:[\w.]*\()?[\[{(]+\s*", r"\s*[\]})]+(?:,[^\[\]]*\))?$"
_NUMBERS = re.compile(r"(?:[\d.eE+-]+|nan|-?inf)(?:[,;\s]+(?:[\d.eE+-]+|nan|-?inf))*")
_FRACTIONS = re.compile(r"(?:\d*\.\d+(?:[eE][+-]?\d+)?[,;\s]+)+\d*\.\d+(?:[eE][+-]?\d+)?")
_SEVERAL = re.compile(r"[\[{(]|[,;\s](?<=\d.)", re.DOTALL)
_NESTED = re.compile(r"""\{\s*["'\d].*:|\[\s*(\{|[(\[]\s*(["']|np\.str_|\d+,))""", re.DOTALL)
_ENTRY = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,;\s][^,;]*""")
_NUMPY_SCALAR = r"""np\.\w+\(("[^"]*"|'[^']*'|[^()]*)\)"""


def split_vectors(table: RawTable) -> RawTable:
    """Return the table with each column of lists or mappings split into one column per entry."""
    if not any(map(_may_hold_several, table.columns)):
        return table
    columns = tuple(new for column in table.columns for new in _split_nested(table, column))
    if columns != table.columns:
        table = replace(table, columns=with_unique_names(columns))
    table = _join_parallel_lists(table)
    columns = tuple(
        new
        for column in table.columns
        for new in (_split_lists(table, column) if _mostly(column, _is_list) else [column])
    )
    return table if columns == table.columns else replace(table, columns=with_unique_names(columns))


def value_columns(place: str, rows: Ints, name: str, cells: Sequence[Any]) -> list[RawColumn]:
    """Return the columns for values as JSON has them: objects, lists of objects, or plain cells.

    Any other list stays in one column, as text. `rows` are the rows' numbers.
    """
    filled = [cell for cell in cells if cell is not None]
    if any(filled) and all(isinstance(cell, dict) for cell in filled):
        fields = by_key(place, [cell or {} for cell in cells])
        if is_spark_vector(list(fields)):
            return value_columns(place, rows, name, fields["values"])
        plain = [_plain_column(key, values) for key, values in fields.items()]
        if is_vector(plain):
            return vector_columns(name, [c.cells for c in plain], [c.header for c in plain])
        columns = []
        for key, values in fields.items():
            is_nested = any(isinstance(value, list | dict) for value in values)
            header = field_header(name, _text(key), is_nested=is_nested)
            columns += value_columns(place, rows, header, values)
        return columns
    if any(filled) and all(isinstance(cell, list | tuple) for cell in filled):
        items = [_as_object(item) for cell in filled for item in cell]
        if all(items):
            lengths = np.array([len(cell or ()) for cell in cells])
            lists = [
                ListColumn(f"{name}.{_text(key)}", lengths, _plain_column(key, values))
                for key, values in by_key(place, items).items()
            ]
            if joined := join_fields(place, rows, name, lists):
                return joined
    return [_plain_column(name.strip(), cells)]


def by_key(place: str, rows: Sequence[dict[Any, Any]]) -> dict[Any, list[Any]]:
    """Return one list per key of these objects, with None where an object lacks the key."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    check_shape(place, len(rows), len(keys))
    return {key: [row.get(key) for row in rows] for key in keys}


def _as_object(item: Any) -> dict[Any, Any]:
    """Return an object itself, a pair of a name and a score as an object, and else nothing."""
    if isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str | int):
        is_pair = isinstance(item[0], str) or isinstance(item[1], float)
        return {"name": item[0], "value": item[1]} if is_pair else {}
    return item if isinstance(item, dict) else {}


def _plain_column(header: Any, cells: Sequence[Any]) -> RawColumn:
    return RawColumn(_text(header), text_array(list(map(_text, cells))))


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    text = json.dumps(cell, default=str) if isinstance(cell, list | dict) else str(cell)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _may_hold_several(column: RawColumn) -> bool:
    """Return whether a column has a cell with a bracket, or with a separator after a digit."""
    is_text = pa.types.is_string(column.cells.type) and not column.vector
    return is_text and bool(_SEVERAL.search("|".join(column.sample)))


def _mostly(column: RawColumn, test: Callable[[str], object]) -> bool:
    """Return whether a column is text, and at least half of its cells pass a test."""
    if not pa.types.is_string(column.cells.type) or column.vector:
        return False
    filled = [cell for cell in column.sample if not is_missing(cell)]
    filled = filled[:: len(filled) // 50 or 1]
    return bool(filled) and 2 * sum(bool(test(cell)) for cell in filled) >= len(filled)


def _split_nested(table: RawTable, column: RawColumn) -> list[RawColumn]:
    """Split a column of printed objects, or of lists of objects. Return any other as it is."""
    if _mostly(column, _NESTED.match):
        with suppress(SyntaxError, TypeError, RecursionError):
            cells = [None if is_missing(cell) else _parse(cell) for cell in column.text.to_pylist()]
            found = value_columns(table.place, table.rows, column.name, cells)
            is_unchanged = [c.header for c in found] == [column.name] and not any(
                isinstance(cell, dict) for cell in cells
            )
            return [column] if is_unchanged else found
    return [column]


def _parse(text: str) -> Any:
    """Return the value that JSON, Python or NumPy printed as `text`. No code in it is run."""
    with suppress(ValueError):
        return json.loads(text)
    text = re.sub(r"array\((\[[^\[\]]*\])[^()]*\)", r"\1", re.sub(_NUMPY_SCALAR, r"\1", text))
    text = re.sub(r"(?<=[})])\s+(?=[{(])", ", ", re.sub(r"(?<=[ \[])nan(?=[,\]})])", "None", text))
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except ValueError as error:
        raise SyntaxError(text) from error


def _join_parallel_lists(table: RawTable) -> RawTable:
    """Give each list of scores the names that another list in the same row has for them."""
    numbers = [column for column in table.columns if _mostly(column, _is_list_or_tuple)]
    worded = [
        c for c in table.columns if numbers and c not in numbers and _mostly(c, _is_word_list)
    ]
    if not worded and not any(may_list_classes(column.header) for column in numbers):
        return table
    lists = []
    for column in (c for c in table.columns if c in numbers or c in worded):
        if column in numbers:
            cells = _number_lists(column)
        else:
            cells = pa.array(map(_words_in, column.text.to_pylist()), pa.list_(pa.string()))
        lengths = pc.list_value_length(cells).to_numpy().astype(np.int64)
        lists.append(ListColumn(column.name, lengths, RawColumn(column.header, cells.flatten())))
    replaced, notes = join_parallel(table.place, table.rows, lists)
    columns = [new for column in table.columns for new in replaced.get(column.name, [column])]
    return replace(table, columns=with_unique_names(columns), notes=(*table.notes, *notes))


def _is_list_or_tuple(cell: str) -> bool:
    return _is_list(f"[{cell[1:-1]}]" if cell[0] + cell[-1] == "()" else cell)


def _is_word_list(cell: str) -> bool:
    return cell[0] + cell[-1] in ("[]", "()") or (cell.startswith("array([") and cell[-1] == ")")


def _words_in(cell: str) -> list[str]:
    """Return the entries of a printed list, which need commas only if they are not quoted."""
    with suppress(ValueError, RecursionError):
        if isinstance(entries := json.loads(cell), list):
            return list(map(_text, entries))
    inner = re.sub(
        r"^(?:array\()?[\[(]|\](?:,[^\[\]]*)?\)$|[\])]$", "", re.sub(_NUMPY_SCALAR, r"\1", cell)
    )
    entries = [entry.strip() for entry in _ENTRY.findall(inner)]
    return [re.sub(r"\\(.)", r"\1", e[1:-1]) if e[0] in "\"'" else e for e in entries]


def _number_lists(column: RawColumn) -> pa.Array:
    """Return a column of printed lists of numbers as lists of text."""
    text = pc.replace_substring_regex(column.text, _NUMPY_SCALAR, r"\1")
    inner = pc.replace_substring_regex(text, f"{_OPEN}|{_CLOSE}", "")
    return pc.split_pattern_regex(inner, r"[,;\s]+")


def _is_list(cell: str) -> bool:
    """Return whether a cell holds numbers in brackets or braces, or several bare fractions."""
    if cell[-1] not in "]})":
        return bool(_FRACTIONS.fullmatch(cell))
    inner = re.sub(_CLOSE, "", re.sub(_OPEN, "", re.sub(_NUMPY_SCALAR, r"\1", cell)))
    return ("[" in cell[:16] or cell.startswith("{")) and bool(_NUMBERS.fullmatch(inner))


def _split_lists(table: RawTable, column: RawColumn) -> list[RawColumn]:
    lists = _number_lists(column)
    lengths = pc.list_value_length(lists).to_numpy()
    blank = lengths == 1
    blank[blank] = list(map(is_missing, column.text.filter(blank).to_pylist()))
    width = int(np.bincount(lengths[~blank]).argmax())
    if (uneven := (lengths != width) & ~blank).any() or width > MAX_COLUMNS:
        if not names_output(column.header):
            return [column]
        check_shape(table.place, len(lengths), width)
        place = table.cell_place(int(uneven.argmax()), column)
        cause = f"it does not hold {width} numbers, as the other rows do."
        raise InputError(place, cause, "Give every case one number per class.")
    if width == 1:
        return [replace(column, cells=lists.flatten())]
    lists = pc.if_else(blank, None, lists) if blank.any() else lists
    return vector_columns(column.name, [pc.list_element(lists, i) for i in range(width)])
