"""Reading NumPy arrays: NPY and NPZ files, whose headers are checked before any data is read."""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from bbshare_core.errors import InputError, damaged, listing
from bbshare_core.tables.dates import dates_as_text
from bbshare_core.tables.limits import check_bytes, check_deal_limits, check_shape, empty_error
from bbshare_core.tables.named_scores import (
    ListColumn,
    join_parallel,
    may_list_classes,
    vector_columns,
)
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names
from bbshare_core.valuation.predictions import UNLABELLED, checked_names, default_party_names

CLASS_KEYS = ("classes", "classes_", "class_names", "target_names", "label_names")
_PARTY_KEYS = ("parties", "models", "party_names", "model_names")
_OWN_ROLES = {"id": "case_ids", "label": "labels", "chance": "chance"}  # in bbshare's own layout


def read_npy(place: str, content: bytes, are_cases: bool) -> Iterator[RawTable]:
    """Return the tables in an NPY file. With `are_cases`, the limits of a deal apply."""
    _check_header(place, io.BytesIO(content), are_cases)
    return tables_from_arrays(place, {"": _read_array(place, io.BytesIO(content))}, "NPY array")


def read_npz(place: str, archive: zipfile.ZipFile, are_cases: bool) -> Iterator[RawTable]:
    """Return the tables in an NPZ file. With `are_cases`, the limits of a deal apply."""
    keys = {name.removesuffix(".npy"): name for name in archive.namelist()}
    for key, name in keys.items():
        _check_header(f"{place}, array '{key}'", archive.open(name), are_cases)
    arrays = {key: _read_array(place, archive.open(name)) for key, name in keys.items()}
    return tables_from_arrays(place, arrays, "NPZ arrays")


def tables_from_arrays(
    place: str, given: Mapping[str, np.ndarray], form: str = ""
) -> Iterator[RawTable]:
    """Yield arrays of equal length as one table, or as one table per party.

    There are several parties if an array has the shape (parties, cases, classes).
    """
    arrays = {key: array for key, array in given.items() if array.ndim}
    class_key, classes = _pop_names(arrays, CLASS_KEYS)
    party_key, parties = _pop_names(arrays, _PARTY_KEYS)
    for key, array in arrays.items():
        if array.shape[1:2] == (1,) and key != "probabilities":
            arrays[key] = array[:, 0]
    stacks = [key for key, array in arrays.items() if array.ndim > 2]
    stacks = [key for key in stacks if key == "probabilities" or "probabilities" not in arrays]
    unused = [k for k, a in given.items() if not a.ndim or (k in arrays and arrays[k].ndim > 2)]
    unused = [key for key in unused if key not in stacks]
    arrays = {key: array for key, array in arrays.items() if key not in unused}
    if not arrays or len(stacks) > 1 or any(array.ndim > 3 for array in arrays.values()):
        cause = f"it holds arrays of shape {listing(a.shape for a in given.values()) or '()'}."
        fix = "Give one array of shape (cases, classes) or (parties, cases, classes)."
        raise InputError(place, cause, fix)
    main = arrays.pop(stacks[0]) if stacks else max(arrays.values(), key=lambda a: a.ndim == 2)
    count = main.shape[1 if stacks else 0]
    if classes and main.ndim > 1:
        classes = checked_names(classes, main.shape[-1], f"{place}, classes")
    if main.ndim > 1 and "probabilities" in given and "labels" in arrays:
        classes = classes or tuple(map(str, range(main.shape[-1])))
        arrays["labels"] = _label_names(place, arrays["labels"], classes)
    unused += [party_key] if parties and not stacks else []
    unused += [class_key] if classes and main.ndim == 1 else []
    for key, array in arrays.items():
        if len(array) != count:
            cause = f"it has {len(array):,} rows for {count:,} cases."
            raise InputError(f"{place}, array '{key}'", cause, "Give one row per case.")
    rows = np.arange(count) + 1
    joined, notes = join_parallel(place, rows, [] if class_key else _as_lists(arrays))
    shared = [
        column
        for key, array in arrays.items()
        for column in (joined[key] if key in joined else _columns(place, key, array, classes))
    ]
    roles = _OWN_ROLES if "probabilities" in given else {}
    notes += unused_note("Arrays", unused)
    table = RawTable(
        place, with_unique_names(shared), rows, form, notes=tuple(notes), declared_roles=roles
    )
    if not stacks:
        yield table
        return
    names = checked_names(parties or default_party_names(len(main)), len(main), f"{place}, parties")
    for name, matrix in zip(names, main, strict=True):
        own = _columns(place, stacks[0] or "probabilities", matrix, classes)
        columns = with_unique_names([*shared, *own])
        yield replace(table, place=f"{place}, party '{name}'", columns=columns, part=name)


def unused_note(what: str, names: Sequence[str]) -> tuple[str, ...]:
    """Return a note that names the parts of a file that were not used, if there are any."""
    return (f"{what} not used: {listing(map(_text, names), most=100)}.",) if names else ()


def _as_lists(arrays: Mapping[str, np.ndarray]) -> list[ListColumn]:
    """Return the matrices as lists, if one of them may name the classes of each case's scores."""
    matrices = {key: array for key, array in arrays.items() if array.ndim == 2}
    if not any(
        a.dtype.kind in "US" or (a.dtype.kind in "iu" and may_list_classes(key))
        for key, a in matrices.items()
    ):
        return []
    return [
        ListColumn(key, np.full(len(array), array.shape[1]), RawColumn(key, _cells(array.ravel())))
        for key, array in matrices.items()
    ]


def _check_header(place: str, file: IO[bytes], are_cases: bool) -> None:
    """Refuse an array from its header if it is pickled, too large or empty."""
    npy = np.lib.format
    try:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
    except Exception as error:  # numpy evaluates the header, and lets any parser's error through
        raise damaged(place, "not a NumPy array") from error
    if dtype.hasobject:
        cause = "it holds pickled Python objects, which could run code and are never opened."
        fix = "Save numbers or text, with array.astype(float) or array.astype(str)."
        raise InputError(place, cause, fix)
    if are_cases and len(shape) == 3:
        check_deal_limits(place, *shape)
    elif are_cases and len(shape) in (1, 2):
        check_deal_limits(place, 1, *shape)
    check_bytes(place, math.prod(shape) * max(dtype.itemsize, 1), unpacked=True)
    if 0 in shape:
        raise empty_error(place)


def _read_array(place: str, file: IO[bytes]) -> np.ndarray:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, TypeError, OverflowError) as error:
        raise damaged(place, "an array is cut short") from error


def _pop_names(
    arrays: dict[str, np.ndarray], keys: Sequence[str]
) -> tuple[str, tuple[str, ...] | None]:
    """Remove the first list of names that `arrays` has under one of `keys`; return key and list."""
    for key in keys:
        if key in arrays and arrays[key].ndim == 1:
            return key, tuple(RawColumn(key, _cells(arrays.pop(key))).text.to_pylist())
    return "", None


def _label_names(place: str, labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Replace numeric labels by class names. In bbshare's own layout, they are class indices."""
    if labels.dtype.kind not in "iuf" or labels.ndim != 1:
        return labels
    labels = np.where(np.isnan(labels), UNLABELLED, labels)
    unknown = ~np.isin(labels, np.arange(UNLABELLED, len(classes)))
    if unknown.any():
        cause = f"no class has index {listing(np.unique(labels[unknown]).tolist())}."
        fix = f"Count the classes from 0 to {len(classes) - 1}, and give -1 for no label."
        raise InputError(f"{place}, labels", cause, fix)
    return np.array([*classes, ""], dtype=object).take(labels.astype(np.int64))


def _columns(
    place: str, key: str, array: np.ndarray, classes: Sequence[str] | None
) -> list[RawColumn]:
    """Return the columns of an array that has one row per case."""
    if fields := array.dtype.names:
        return [column for f in fields for column in _columns(place, f, array[f], classes)]
    if array.ndim == 1:
        return [RawColumn(key, _cells(array))]
    check_shape(place, len(array), array[0].size)
    by_column, rows = array.reshape(len(array), -1).T, len(array)
    if array.dtype.kind == "f":  # converted in one go, since there may be a thousand columns
        whole = _cells(by_column.ravel())
        parts = [whole.slice(start, rows) for start in range(0, len(whole), rows)]
    else:
        parts = [_cells(cells) for cells in by_column]
    if not key or (len(parts) == 1 and not classes):
        return [RawColumn(key, cells) for cells in parts]
    return vector_columns(key, parts, classes if classes and len(classes) == len(parts) else None)


def _cells(array: np.ndarray) -> pa.Array:
    if kind := {"f": np.float64, "i": np.int64, "b": np.int64, "u": np.uint64}.get(
        array.dtype.kind
    ):
        return pa.array(array.astype(kind, copy=False))
    if array.dtype.kind in "Mm":
        return text_array(dates_as_text(array))
    cells = array.tolist()
    if set(map(type, cells)) == {str}:
        with suppress(UnicodeEncodeError):  # half of a surrogate pair, which `_text` replaces
            return text_array(cells)
    return text_array([_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell).encode(errors="replace").decode()
