"""Reading NumPy arrays: NPY and NPZ files, whose headers are checked before any data is read."""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from bbshare_core.errors import InputError, listing
from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.limits import check_bytes, check_deal_limits, check_shape, empty_error
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names
from bbshare_core.tables.vectors import vector_columns
from bbshare_core.valuation.predictions import UNLABELLED, checked_names, default_party_names

_CLASS_KEYS = ("classes", "classes_", "class_names", "target_names", "label_names")
_PARTY_KEYS = ("parties", "models", "party_names", "model_names")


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
    classes, parties = _pop_names(arrays, _CLASS_KEYS), _pop_names(arrays, _PARTY_KEYS)
    for key, array in arrays.items():
        if array.shape[1:2] == (1,) and key != "probabilities":
            arrays[key] = array[:, 0]
    stacks = [key for key, array in arrays.items() if array.ndim > 2]
    stacks = ["probabilities"] if "probabilities" in stacks else stacks
    if not arrays or len(stacks) > 1 or any(array.ndim > 3 for array in arrays.values()):
        cause = f"it holds arrays of shape {listing(a.shape for a in given.values()) or '()'}."
        fix = "Give one array of shape (cases, classes) or (parties, cases, classes)."
        raise InputError(place, cause, fix)
    main = arrays.pop(stacks[0]) if stacks else max(arrays.values(), key=lambda a: a.ndim)
    count = main.shape[1 if stacks else 0]
    if classes and main.ndim > 1:
        classes = checked_names(classes, main.shape[-1], f"{place}, classes")
    if main.ndim > 1 and "probabilities" in given and "labels" in arrays:
        classes = classes or tuple(map(str, range(main.shape[-1])))
        arrays["labels"] = _label_names(place, arrays["labels"], classes)
    shared = []
    for key, array in arrays.items():
        if array.ndim > 2:
            continue
        if len(array) != count:
            cause = f"it has {len(array):,} rows for {count:,} cases."
            raise InputError(f"{place}, array '{key}'", cause, "Give one row per case.")
        shared += _columns(place, key, array, classes)
    roles = {"id": "case_ids", "label": "labels"} if "probabilities" in given else {}
    rows = np.arange(count) + 1
    table = RawTable(place, with_unique_names(shared), rows, form, declared_roles=roles)
    if not stacks:
        yield table
        return
    names = checked_names(parties or default_party_names(len(main)), len(main), f"{place}, parties")
    for name, matrix in zip(names, main, strict=True):
        own = _columns(place, stacks[0] or "probabilities", matrix, classes)
        columns = with_unique_names([*shared, *own])
        yield replace(table, place=f"{place}, party '{name}'", columns=columns, part=name)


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


def _pop_names(arrays: dict[str, np.ndarray], keys: Sequence[str]) -> tuple[str, ...] | None:
    """Remove and return the first list of names that `arrays` has under one of `keys`."""
    for key in keys:
        if key in arrays and arrays[key].ndim == 1:
            return tuple(RawColumn(key, _cells(arrays.pop(key))).text.to_pylist())
    return None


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
    parts = [_cells(cells) for cells in array.reshape(len(array), -1).T]
    if not key or (len(parts) == 1 and not classes):
        return [RawColumn(key, cells) for cells in parts]
    return vector_columns(key, parts, classes if classes and len(classes) == len(parts) else None)


def _cells(array: np.ndarray) -> pa.Array:
    if array.dtype.kind in "fiub":
        return pa.array(array.astype(np.float64 if array.dtype.kind == "f" else np.int64))
    return text_array([_text(cell) for cell in array.tolist()])


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell).encode(errors="replace").decode()
