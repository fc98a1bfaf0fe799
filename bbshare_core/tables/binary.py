"""NPY, NPZ and Parquet. Their headers are checked before any data is read."""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.errors import InputError, listing
from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.cells import Column, Preview, Table, named, text_array
from bbshare_core.tables.limits import check_at_most, check_bytes, check_shape
from bbshare_core.tables.vectors import entries
from bbshare_core.valuation.predictions import UNLABELLED, checked_names, default_party_names

_CLASS_KEYS = ("classes", "classes_", "class_names", "target_names", "label_names")
_PARTY_KEYS = ("parties", "models", "party_names", "model_names")


def read_npy(place: str, content: bytes, *, cases: bool) -> Iterator[Table]:
    _check_header(place, io.BytesIO(content), cases)
    return array_tables(place, {"": _array(place, io.BytesIO(content))}, "NPY array")


def read_npz(place: str, archive: zipfile.ZipFile, *, cases: bool) -> Iterator[Table]:
    for name in archive.namelist():
        with archive.open(name) as member:
            _check_header(f"{place}, array '{name[:-4]}'", member, cases)
    arrays = {}
    for name in archive.namelist():
        with archive.open(name) as member:
            arrays[name[:-4]] = _array(place, member)
    return array_tables(place, arrays, "NPZ arrays")


def array_tables(place: str, given: Mapping[str, np.ndarray], form: str) -> Iterator[Table]:
    """Arrays of one length as one table, or as one a party where an array has three dimensions."""
    arrays = {key: array for key, array in given.items() if array.ndim}
    classes, parties = (_names(arrays, keys) for keys in (_CLASS_KEYS, _PARTY_KEYS))
    arrays = {
        k: a[:, 0] if a.shape[1:2] == (1,) and k != "probabilities" else a
        for k, a in arrays.items()
    }
    stacks = [key for key, array in arrays.items() if array.ndim > 2]
    stacks = ["probabilities"] if "probabilities" in stacks else stacks
    if not arrays or len(stacks) > 1 or any(array.ndim > 3 for array in arrays.values()):
        raise InputError(
            place,
            f"it holds arrays of shape {listing(a.shape for a in given.values()) or '()'}.",
            "Give one of (cases, classes), or one of (parties, cases, classes).",
        )
    main = arrays.pop(stacks[0]) if stacks else max(arrays.values(), key=lambda a: a.ndim)
    count = main.shape[1 if stacks else 0]
    if classes and main.ndim > 1:
        classes = checked_names(classes, main.shape[-1], f"{place}, classes")
    if main.ndim > 1 and "probabilities" in given and "labels" in arrays:
        classes = classes or tuple(map(str, range(main.shape[-1])))
        arrays["labels"] = _label_names(place, arrays["labels"], classes)
    shared = []
    for key, array in arrays.items():
        if array.ndim < 3 and len(array) != count:
            raise InputError(
                f"{place}, array '{key}'",
                f"it has {len(array):,} rows for {count:,} cases.",
                "Give one a case.",
            )
        shared += _columns(place, key, array, classes) if array.ndim < 3 else []
    rows = np.arange(count) + 1
    marked = {"id": "case_ids", "label": "labels"} if "probabilities" in given else {}
    if not stacks:
        yield Table(place, named(shared), rows, form, marked=marked)
        return
    names = checked_names(parties or default_party_names(len(main)), len(main), f"{place}, parties")
    for name, matrix in zip(names, main, strict=True):
        own = _columns(place, stacks[0] or "probabilities", matrix, classes)
        yield Table(
            f"{place}, party '{name}'", named([*shared, *own]), rows, form, (), name, marked
        )


def read_parquet(place: str, content: bytes, preview: Preview) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        groups = [meta.row_group(group) for group in range(meta.num_row_groups)]
        check_bytes(place, sum(group.total_byte_size for group in groups), unpacked=True)
        check_shape(place, meta.num_rows, meta.num_columns)
        for batch in file.iter_batches(100, use_threads=False):
            preview(_arrow_table(place, pa.Table.from_batches([batch])), meta.num_rows)
            break
        whole = file.read(use_threads=False)
        whole.validate(full=True)
        return _arrow_table(place, whole)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged(place, "not a whole Parquet file") from error


def _arrow_table(place: str, table: pa.Table) -> Table:
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        header = "" if name.startswith("__index_level_") else name.strip()
        columns += _arrow_columns(place, header, cells.combine_chunks())
    return Table(place, named(columns), np.arange(len(table)) + 1, "Parquet")


def _arrow_columns(place: str, name: str, cells: pa.Array) -> list[Column]:
    kind = cells.type
    if pa.types.is_struct(kind):
        keys = [field.name for field in kind]
        if "values" in keys:  # Spark's vector
            return _arrow_columns(place, name, cells.field("values"))
        return entries(name, [_plain(field) for field in cells.flatten()], keys)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        widths = pc.unique(pc.list_value_length(cells)).to_pylist()
        if len(widths) == 1 and widths[0]:
            check_shape(place, len(cells), widths[0])
            return entries(
                name, [_plain(pc.list_element(cells, i)) for i in range(widths[0])], None
            )
    return [Column(name, _plain(cells))]


def _plain(cells: pa.Array) -> pa.Array:
    """Numbers or text, whatever the type was."""
    if pa.types.is_floating(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_integer(cells.type):
        return cells
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return text_array(["" if cell is None else str(cell) for cell in cells.to_pylist()])


def _check_header(place: str, file: IO[bytes], cases: bool) -> None:
    npy = np.lib.format
    try:
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    except Exception as error:  # numpy evaluates the header, and lets any parser's error through
        raise damaged(place, "not a NumPy array") from error
    if dtype.hasobject:
        raise InputError(
            place,
            "it holds pickled Python objects, which could run code and are never opened.",
            "Save numbers or text: array.astype(float) or array.astype(str).",
        )
    if cases and 0 < len(shape) <= 3:
        sizes = (*shape, 1) if len(shape) == 1 else shape
        check_at_most(place, *(1, *sizes)[-3:])
    check_bytes(place, math.prod(shape) * max(dtype.itemsize, 1), unpacked=True)
    if 0 in shape:
        raise InputError(place, "it is empty.", "Export it again.")


def _array(place: str, file: IO[bytes]) -> np.ndarray:
    try:
        array: np.ndarray = np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, TypeError, OverflowError) as error:
        raise damaged(place, "an array is cut short") from error
    return array


def _names(arrays: dict[str, np.ndarray], keys: Sequence[str]) -> tuple[str, ...] | None:
    """Take a list of names out of `arrays`."""
    for key in keys:
        if key in arrays and arrays[key].ndim == 1:
            return tuple(Column(key, _cells(arrays.pop(key))).text.to_pylist())
    return None


def _label_names(place: str, labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """In our own layout, a label that is a number is a class's position."""
    if labels.dtype.kind not in "iuf" or labels.ndim != 1:
        return labels
    labels = np.where(np.isnan(labels), UNLABELLED, labels)
    unknown = ~np.isin(labels, np.arange(UNLABELLED, len(classes)))
    if unknown.any():
        raise InputError(
            f"{place}, labels",
            f"no class has index {listing(np.unique(labels[unknown]).tolist())}.",
            f"Count the classes from 0 to {len(classes) - 1}, and give -1 for no label.",
        )
    names: np.ndarray = np.array([*classes, ""], dtype=object)[labels.astype(np.int64)]
    return names


def _columns(
    place: str, key: str, array: np.ndarray, classes: Sequence[str] | None
) -> list[Column]:
    if array.dtype.names:
        return [c for f in array.dtype.names for c in _columns(place, f, array[f], classes)]
    if array.ndim == 1:
        return [Column(key, _cells(array))]
    check_shape(place, len(array), array[0].size)
    parts = [_cells(cells) for cells in array.reshape(len(array), -1).T]
    if not key:
        return [Column("", cells) for cells in parts]
    columns = entries(key, parts, classes if classes and len(classes) == len(parts) else None)
    return columns if len(parts) > 1 or classes else [replace(columns[0], header=key, vector="")]


def _cells(array: np.ndarray) -> pa.Array:
    if array.dtype.kind in "fiub":
        return pa.array(array.astype(np.float64 if array.dtype.kind == "f" else np.int64))
    return text_array([_text(cell) for cell in array.tolist()])


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell).encode(errors="replace").decode()
