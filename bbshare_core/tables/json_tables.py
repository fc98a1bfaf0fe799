"""Reading JSON and JSON Lines: rows, columns, pandas' orientations, and bbshare's NPZ keys."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.tables.arrays import tables_from_arrays
from bbshare_core.tables.limits import check_deal_limits, check_shape
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names
from bbshare_core.tables.vectors import vector_columns
from bbshare_core.tables.vocabulary import meaning, names_output


class NoTableError(InputError):
    """A valid JSON document holds something other than a table, such as a model's settings."""


def read_json(place: str, text: bytes, are_cases: bool) -> Iterable[RawTable]:
    """Yield the tables in UTF-8 `text`. With `are_cases`, the limits of a deal apply."""
    check_shape(place, text.count(b","), 1)
    if are_cases:
        _check_case_count(place, text)
    try:
        for table in _from_document(place, _parse(place, text)):
            yield replace(table, form="JSON", kind="json")
    except RecursionError as error:
        raise _no_table(place) from error


def _check_case_count(place: str, text: bytes) -> None:
    """Refuse a flat list of rows, or JSON Lines, with too many cases, without parsing them."""
    head = text[:4096].lstrip()
    first = head.removeprefix(b"[").lstrip()
    opening = first[:1]
    end = first.find(b"}" if opening == b"{" else b"]")
    if opening in (b"{", b"[") and end > 0 and first[end + 1 :].lstrip(b", \n\t")[:1] == opening:
        row = first[:end]
        if row.count(opening) == 1 and b'"party"' not in row and b'"model"' not in row:
            outer_brackets = 1 if opening == b"[" and head != first else 0
            check_deal_limits(place, cases=text.count(opening) - outer_brackets)


def _parse(place: str, text: bytes) -> Any:
    """Parse one JSON document, or else JSON Lines as a list."""
    try:
        return json.loads(text)
    except ValueError as error:
        if getattr(error, "msg", "") != "Extra data":
            raise _not_json(place, getattr(error, "lineno", 1), error) from error
    rows = []
    for number, line in enumerate(text.split(b"\n"), 1):
        try:
            if line.strip():
                rows.append(json.loads(line))
        except ValueError as error:
            raise _not_json(place, number, error) from error
    return rows


def _not_json(place: str, line: int, error: ValueError) -> InputError:
    cause = f"it is not valid JSON ({getattr(error, 'msg', 'a number is too long').lower()})."
    return InputError(f"{place}, line {line}", cause, "Export it again.")


def _no_table(place: str) -> NoTableError:
    fix = "Give a list of rows, or an object with one list per column."
    return NoTableError(place, "it holds no table.", fix)


def _from_document(place: str, document: Any) -> Iterator[RawTable]:
    if not document or not isinstance(document, list | dict):
        raise _no_table(place)
    if isinstance(document, dict):
        yield from _from_object(place, document)
    elif all(isinstance(row, dict) for row in document) or _is_ranking(document[0]):
        yield _from_rows(place, document)
    else:
        yield from tables_from_arrays(place, {"": _array(place, "", document)})


def _from_object(place: str, document: dict[str, Any]) -> Iterator[RawTable]:
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    mappings = {key: value for key, value in document.items() if isinstance(value, dict)}
    records = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
    if {"columns", "data"} <= lists.keys():  # pandas' "split" orientation
        rows = _array(place, "data", lists["data"])
        if rows.shape[1:] != (len(lists["columns"]),):
            raise _no_table(place)
        columns = {"": lists["index"]} if len(lists.get("index", ())) == len(rows) else {}
        columns |= dict(zip(map(str, lists["columns"]), rows.T.tolist(), strict=True))
        yield _from_columns(place, columns)
    elif len(records) == len(lists) == 1:
        yield _from_rows(place, *records.values())
    elif len(records) == len(lists) > 1:
        for key, own_rows in records.items():
            yield replace(_from_rows(f"{place}, '{key}'", own_rows), part=key)
    elif len(lists) == len(document) and _is_keyed_by_case(lists):
        yield _from_columns(place, {"id": list(lists), "probabilities": list(lists.values())})
    elif records:
        yield _from_columns(place, {key: cells for key, cells in lists.items() if key != "classes"})
    elif lists:
        yield from tables_from_arrays(place, {key: _array(place, key, lists[key]) for key in lists})
    elif len(mappings) == len(document) > 1:
        yield _from_nested_objects(place, mappings)
    elif len(mappings) == 1 and (len(document) == 1 or names_output(*mappings)):
        yield from _from_document(place, *mappings.values())
    elif not mappings and all(any(map(str.isdigit, key)) for key in document):
        yield _from_columns(place, {"id": list(document), "": list(document.values())})
    else:
        raise _no_table(place)


def _is_keyed_by_case(inner: Mapping[str, Any]) -> bool:
    """Return whether each value of an object is one case's row, and not a column."""
    first = next(iter(inner.values()))
    if any(meaning(key) in ("id", "label", "truth") for key in inner):
        return False
    if isinstance(first, dict) and any(meaning(key) in ("label", "prediction") for key in first):
        return True
    rows = [list(row.values()) if isinstance(row, dict) else row for row in inner.values()]
    if not all(isinstance(cell, int | float) for row in rows[:20] for cell in row):
        return len(inner) > len(first) and not (rows[0] and isinstance(rows[0][0], list))
    return all(0.98 < sum(row) < 1.02 for row in rows[:20]) or len(inner) > len(first)


def _from_nested_objects(place: str, mappings: dict[str, dict[str, Any]]) -> RawTable:
    if _is_keyed_by_case(mappings):
        return _from_rows(place, [{"id": key, **row} for key, row in mappings.items()])
    index = list(dict.fromkeys(key for column in mappings.values() for key in column))
    check_shape(place, len(index), len(mappings))
    columns = {name: [cells.get(key) for key in index] for name, cells in mappings.items()}
    return _from_columns(place, {"": index, **columns})


def _from_rows(place: str, rows: Sequence[Any]) -> RawTable:
    rows = [{"scores": row} if _is_ranking(row) else row for row in rows]
    if not all(isinstance(row, dict) for row in rows):
        raise InputError(place, "its rows are not all objects.", "Write every row the same way.")
    return _from_columns(place, _by_key(place, rows))


def _by_key(place: str, rows: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Return one list per key of these objects, with None where an object lacks the key."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    check_shape(place, len(rows), len(keys))
    return {key: [row.get(key) for row in rows] for key in keys}


def _is_ranking(cell: Any) -> bool:
    """Return whether a cell is `[{"label": "cat", "score": 0.9}, ...]`, as from Hugging Face."""
    if not isinstance(cell, list) or not cell:
        return False
    return all(isinstance(item, dict) and item.keys() == {"label", "score"} for item in cell)


def _from_columns(place: str, given: Mapping[str, Sequence[Any]]) -> RawTable:
    lengths = {len(cells) for cells in given.values()}
    if len(lengths) != 1:
        raise InputError(place, "its lists differ in length.", "Give each list one entry per case.")
    columns = []
    for name, cells in given.items():
        if cells and all(map(_is_ranking, cells)):
            pairs = ([(_text(item["label"]), item["score"]) for item in cell] for cell in cells)
            cells = [dict(sorted(pair, key=lambda item: item[0])) for pair in pairs]
        if all(isinstance(cell, dict) and "values" not in cell for cell in cells):
            entries = _by_key(place, cells)
            arrays = [text_array(list(map(_text, entry))) for entry in entries.values()]
            columns += vector_columns(_text(name), arrays, list(map(_text, entries)))
        else:
            columns.append(RawColumn(_text(name).strip(), text_array(list(map(_text, cells)))))
    return RawTable(place, with_unique_names(columns), np.arange(lengths.pop()) + 1)


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    text = json.dumps(cell) if isinstance(cell, list | dict) else str(cell)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _array(place: str, key: str, nested: list[Any]) -> np.ndarray:
    try:
        array = np.array(nested)
    except (ValueError, OverflowError) as error:
        where, fix = f"{place}, '{key}'" if key else place, "Give every case one number per class."
        raise InputError(where, "its lists differ in length.", fix) from error
    if not array.size:
        raise _no_table(place)
    return array
