"""Reading JSON and JSON Lines: rows, columns, pandas' orientations, and bbshare's NPZ keys."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.tables.arrays import CLASS_KEYS, tables_from_arrays, unused_note
from bbshare_core.tables.limits import check_deal_limits, check_shape
from bbshare_core.tables.table import RawTable, with_unique_names
from bbshare_core.tables.vectors import by_key, value_columns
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
    """Yield the tables in an object, each with a note on any keys that were not used."""
    used, tables = _find_tables(place, document)
    is_pandas_table = document.keys() == {"schema", "data"}
    notes = () if is_pandas_table else unused_note("Keys", [k for k in document if k not in used])
    for table in tables:
        yield replace(table, notes=(*table.notes, *notes))


def _find_tables(
    place: str, document: dict[str, Any]
) -> tuple[Collection[str], Iterable[RawTable]]:
    """Return the keys of an object that hold tables, and those tables."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    mappings = {key: value for key, value in document.items() if isinstance(value, dict)}
    records = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
    if {"columns", "data"} <= lists.keys():  # pandas' "split" orientation
        rows = lists["data"]
        if not all(isinstance(row, list) and len(row) == len(lists["columns"]) for row in rows):
            raise _no_table(place)
        columns = {"": lists["index"]} if len(lists.get("index", ())) == len(rows) else {}
        used = ["columns", "data", *(["index"] if columns else [])]
        columns |= zip(map(str, lists["columns"]), map(list, zip(*rows, strict=True)), strict=True)
        return used, [_from_columns(place, columns)]
    class_key = next((key for key in CLASS_KEYS if key in lists and key not in records), None)
    if len(records) == len(lists.keys() - {class_key}) == 1:
        (rows,) = records.values()
        named = [_with_classes(row, lists[class_key]) for row in rows] if class_key else rows
        return records if named == rows else lists, [_from_rows(place, named)]
    if len(records) == len(lists) > 1 and not all(map(_is_distribution, records.values())):
        parts = records.items()
        return records, (replace(_from_rows(f"{place}, '{k}'", own), part=k) for k, own in parts)
    if len(lists) == len(document) and (records == lists or _is_keyed_by_case(lists)):
        columns = {"id": list(lists), "probabilities": list(lists.values())}
        return lists, [_from_columns(place, columns)]
    if records or any(map(_is_ranking, (cells[0] for cells in lists.values()))):
        columns = {key: cells for key, cells in lists.items() if key not in CLASS_KEYS}
        return columns, [_from_columns(place, columns)]
    if lists:
        return lists, tables_from_arrays(place, {k: _array(place, k, lists[k]) for k in lists})
    if len(mappings) == len(document) > 1:
        return mappings, [_from_nested_objects(place, mappings)]
    if len(mappings) == 1 and (len(document) == 1 or names_output(*mappings)):
        return mappings, _from_document(place, *mappings.values())
    if not mappings and all(any(map(str.isdigit, key)) for key in document):
        return document, [_from_columns(place, {"id": list(document), "": list(document.values())})]
    raise _no_table(place)


def _with_classes(row: Any, classes: list[Any]) -> Any:
    """Return a row in which each list with one number per class has the classes as its keys."""

    def named(cell: Any) -> Any:
        fits = isinstance(cell, list) and len(cell) == len(set(map(str, classes))) == len(classes)
        return dict(zip(map(str, classes), cell, strict=True)) if fits else cell

    return {key: named(cell) for key, cell in row.items()} if isinstance(row, dict) else row


def _is_distribution(items: list[Any]) -> bool:
    """Return whether objects are one case's classes, whose scores sum to 1, and not cases."""
    if not _is_ranking(items) or any(meaning(key) == "id" for key in items[0]):
        return False
    total = sum(cell for item in items for cell in item.values() if isinstance(cell, float))
    return len(items) > 1 and 0.98 < total < 1.02


def _is_keyed_by_case(inner: Mapping[str, Any]) -> bool:
    """Return whether each value of an object is one case's row, and not a column."""
    first = next(iter(inner.values()))
    if any(meaning(key) in ("id", "label", "truth") for key in inner):
        return False
    if isinstance(first, dict) and any(meaning(key) in ("label", "prediction") for key in first):
        return True
    if isinstance(first, dict) and any(
        meaning(key) == "score" and isinstance(cell, list) for key, cell in first.items()
    ):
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
    return _from_columns(place, by_key(place, rows))


def _is_ranking(cell: Any) -> bool:
    """Return whether a cell is a list of objects, such as `[{"label": "cat", "score": 0.9}]`."""
    return isinstance(cell, list) and bool(cell) and all(isinstance(item, dict) for item in cell)


def _from_columns(place: str, given: Mapping[str, Sequence[Any]]) -> RawTable:
    lengths = {len(cells) for cells in given.values()}
    if len(lengths) != 1:
        raise InputError(place, "its lists differ in length.", "Give each list one entry per case.")
    rows = np.arange(lengths.pop()) + 1
    names = [name.encode(errors="replace").decode() for name in given]
    columns = [
        column
        for name, cells in zip(names, given.values(), strict=True)
        for column in value_columns(place, rows, name, cells)
    ]
    return RawTable(place, with_unique_names(columns), rows)


def _without_null_rows(nested: list[Any]) -> list[Any]:
    """Return nested lists with a row of nulls in place of each null that stands for a row."""
    first = next((cell for cell in nested if cell is not None), None)
    if not isinstance(first, list):
        return nested
    if any(isinstance(cell, list) for cell in first):
        return [_without_null_rows(x) if isinstance(x, list) else x for x in nested]
    return [[None] * len(first) if row is None else row for row in nested]


def _array(place: str, key: str, nested: list[Any]) -> np.ndarray:
    try:
        array = np.array(nested := _without_null_rows(nested))
    except (ValueError, OverflowError) as error:
        where, fix = f"{place}, '{key}'" if key else place, "Give every case one number per class."
        raise InputError(where, "its lists differ in length.", fix) from error
    if not array.size:
        raise _no_table(place)
    is_rounded = array.dtype.kind == "f" and all(isinstance(cell, int) for cell in nested)
    return np.array(nested, dtype=object) if is_rounded else array
