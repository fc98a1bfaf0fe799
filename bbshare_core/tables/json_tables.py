"""JSON and JSON Lines: rows, columns, pandas' orientations, and our NPZ layout's keys."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.tables.binary import array_tables
from bbshare_core.tables.cells import Column, Table, named, text_array
from bbshare_core.tables.limits import check_at_most, check_shape
from bbshare_core.tables.vectors import entries
from bbshare_core.tables.words import meaning, names_values

_FORM = "JSON"


class NoTableError(InputError):
    """A sound JSON document that holds something else, such as a model's settings."""


def read_json(place: str, text: bytes, *, cases: bool) -> Iterator[Table]:
    check_shape(place, text.count(b","), 1)
    if cases:
        _check_length(place, text)
    try:
        yield from _tables(place, _document(place, text))
    except RecursionError as error:
        raise _no_table(place) from error


def _check_length(place: str, text: bytes) -> None:
    """Count the cases of a flat list of rows, or of JSON Lines, without parsing them."""
    head = text[:4096].lstrip()
    first = head.removeprefix(b"[").lstrip()
    opening = first[:1]
    end = first.find(b"}" if opening == b"{" else b"]")
    if opening in (b"{", b"[") and end > 0 and first[end + 1 :].lstrip(b", \n\t")[:1] == opening:
        row = first[:end]
        if row.count(opening) == 1 and b'"party"' not in row and b'"model"' not in row:
            rows = text.count(opening) - (opening == b"[" and head != first)
            check_at_most(place, cases=rows)


def _document(place: str, text: bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        fault = error
    if getattr(fault, "msg", "") == "Extra data":
        lines = []
        for number, line in enumerate(text.split(b"\n"), 1):
            try:
                lines += [json.loads(line)] if line.strip() else []
            except ValueError as error:
                raise _not_json(f"{place}, line {number}", error) from error
        return lines
    raise _not_json(f"{place}, line {getattr(fault, 'lineno', 1)}", fault) from fault


def _not_json(place: str, error: ValueError) -> InputError:
    finding = getattr(error, "msg", "a number is too long").lower()
    return InputError(place, f"it is not valid JSON ({finding}).", "Export it again.")


def _no_table(place: str) -> NoTableError:
    return NoTableError(
        place, "it holds no table.", "Give a list of rows, or an object with one list a column."
    )


def _tables(place: str, document: Any) -> Iterator[Table]:
    if isinstance(document, list) and document:
        if all(isinstance(row, dict) for row in document) or _is_ranking(document[0]):
            yield _from_rows(place, document)
        else:
            yield from array_tables(place, {"": _array(place, "", document)}, _FORM)
    elif isinstance(document, dict) and document:
        yield from _from_object(place, document)
    else:
        raise _no_table(place)


def _from_object(place: str, document: dict[str, Any]) -> Iterator[Table]:
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    mappings = {key: value for key, value in document.items() if isinstance(value, dict)}
    records = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
    if {"columns", "data"} <= lists.keys():  # pandas' "split"
        rows = _array(place, "data", lists["data"])
        if rows.shape[1:] != (len(lists["columns"]),):
            raise _no_table(place)
        columns = {"": lists["index"]} if len(lists.get("index", ())) == len(rows) else {}
        columns |= dict(zip(map(str, lists["columns"]), rows.T.tolist(), strict=True))
        yield _from_columns(place, columns)
    elif records and len(records) == len(lists):
        for key, rows_of in records.items():
            several = len(records) > 1
            table = _from_rows(f"{place}, '{key}'" if several else place, rows_of)
            yield replace(table, part=key if several else "")
    elif len(lists) == len(document) and _keyed_by_case(lists):
        yield _from_columns(place, {"id": list(lists), "probabilities": list(lists.values())})
    elif records:
        yield _from_columns(place, {k: v for k, v in lists.items() if k != "classes"})
    elif lists:
        arrays = {key: _array(place, key, value) for key, value in lists.items()}
        yield from array_tables(place, arrays, _FORM)
    elif len(mappings) == len(document) > 1:
        yield _from_nested(place, mappings)
    elif len(mappings) == 1 and (len(document) == 1 or names_values(next(iter(mappings)))):
        yield from _tables(place, next(iter(mappings.values())))
    elif not mappings and all(any(map(str.isdigit, key)) for key in document):
        yield _from_columns(place, {"id": list(document), "": list(document.values())})
    else:
        raise _no_table(place)


def _keyed_by_case(inner: Mapping[str, Any]) -> bool:
    """Whether each value is one case's row, rather than a column."""
    first = next(iter(inner.values()))
    if any(meaning(key) in ("id", "label", "truth") for key in inner):
        return False
    if isinstance(first, dict) and any(meaning(key) in ("label", "prediction") for key in first):
        return True
    rows = [list(row.values()) if isinstance(row, dict) else row for row in inner.values()]
    if not all(isinstance(cell, int | float) for row in rows[:20] for cell in row):
        return len(inner) > len(first) and not isinstance(rows[0][0] if rows[0] else 0, list)
    return all(0.98 < sum(row) < 1.02 for row in rows[:20]) or len(inner) > len(first)


def _from_nested(place: str, mappings: dict[str, dict[str, Any]]) -> Table:
    if _keyed_by_case(mappings):
        return _from_rows(place, [{"id": key, **row} for key, row in mappings.items()])
    index = list(dict.fromkeys(key for column in mappings.values() for key in column))
    check_shape(place, len(index), len(mappings))
    columns = {name: [cells.get(key) for key in index] for name, cells in mappings.items()}
    return _from_columns(place, {"": index, **columns})


def _from_rows(place: str, rows: Sequence[Any]) -> Table:
    rows = [{"scores": row} if _is_ranking(row) else row for row in rows]
    if not all(isinstance(row, dict) for row in rows):
        raise InputError(place, "its rows are not all objects.", "Write every row the same way.")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    check_shape(place, len(rows), len(keys))
    return _from_columns(place, {key: [row.get(key) for row in rows] for key in keys})


def _is_ranking(cell: Any) -> bool:
    """[{"label": "cat", "score": 0.9}, ...], as Hugging Face's pipelines give."""
    return (
        isinstance(cell, list)
        and bool(cell)
        and all(isinstance(item, dict) and item.keys() == {"label", "score"} for item in cell)
    )


def _from_columns(place: str, given: Mapping[str, Sequence[Any]]) -> Table:
    lengths = {len(cells) for cells in given.values()}
    if len(lengths) != 1:
        raise InputError(place, "its lists differ in length.", "Give each one entry a case.")
    columns = []
    for name, cells in given.items():
        if cells and all(map(_is_ranking, cells)):
            pairs = ([(_text(item["label"]), item["score"]) for item in cell] for cell in cells)
            cells = [dict(sorted(pair, key=lambda item: item[0])) for pair in pairs]
        if all(isinstance(cell, dict) and "values" not in cell for cell in cells):
            keys = list(dict.fromkeys(key for cell in cells for key in cell))
            check_shape(place, len(cells), len(keys))
            arrays = [text_array([_text(cell.get(key)) for cell in cells]) for key in keys]
            columns += entries(_text(name), arrays, list(map(_text, keys)))
        else:
            columns.append(Column(_text(name).strip(), text_array(list(map(_text, cells)))))
    return Table(place, named(columns), np.arange(lengths.pop()) + 1, _FORM)


def _text(cell: Any) -> str:
    text = json.dumps(cell) if isinstance(cell, list | dict) else "" if cell is None else str(cell)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _array(place: str, key: str, nested: list[Any]) -> np.ndarray:
    try:
        array = np.array(nested)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{place}, '{key}'" if key else place,
            "its lists differ in length.",
            "Give every case one number a class.",
        ) from error
    if not array.size:
        raise _no_table(place)
    return array
