"""Reading Parquet files. Their metadata and first rows are checked before the rest is read."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError, damaged
from bbshare_core.tables.dates import dates_as_text
from bbshare_core.tables.limits import check_bytes, check_shape
from bbshare_core.tables.named_scores import (
    ListColumn,
    field_header,
    is_spark_vector,
    is_vector,
    join_fields,
    join_parallel,
    vector_columns,
)
from bbshare_core.tables.table import (
    PreviewCheck,
    RawColumn,
    RawTable,
    text_array,
    with_unique_names,
)

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)  # a map is a list of pairs


def read_parquet(place: str, content: bytes, preview: PreviewCheck) -> RawTable:
    """Return the table in a Parquet file."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        groups = [meta.row_group(group) for group in range(meta.num_row_groups)]
        check_bytes(place, sum(group.total_byte_size for group in groups), unpacked=True)
        check_shape(place, meta.num_rows, meta.num_columns)
        chunks = (group.column(i) for group in groups for i in range(group.num_columns))
        check_shape(place, sum(chunk.num_values for chunk in chunks) // 2, 1)  # lists hold many
        pandas = file.schema_arrow.pandas_metadata or {}
        if batch := next(file.iter_batches(100, use_threads=False), None):
            head = _with_index(pa.Table.from_batches([batch]), pandas, meta.num_rows)
            preview(_from_arrow(place, head), meta.num_rows)
        whole = file.read(use_threads=False)
        whole.validate(full=True)
        return _from_arrow(place, _with_index(whole, pandas, meta.num_rows))
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged(place, "not a whole Parquet file") from error


def _with_index(table: pa.Table, pandas: dict[str, Any], count: int) -> pa.Table:
    """Return the table with its pandas index in front, where a CSV file would have it.

    pandas keeps an evenly spaced index only in the metadata. It is left out if it merely counts
    the rows and has no name, or if it does not have the file's `count` rows.
    """
    front = []
    table = _with_periods(table, pandas)
    for level in pandas.get("index_columns", ()):
        if isinstance(level, str) and level in table.column_names:
            name = "" if level.startswith("__index_level_") else level
            front.append((name, table[level]))
            table = table.drop_columns(level)
        elif isinstance(level, dict) and level["kind"] == "range":
            ids = range(level["start"], level["stop"], level["step"])
            name = "" if level["name"] is None else str(level["name"])
            if len(ids) == count and (name or ids != range(count)):
                front.append((name, pa.array(ids[: len(table)], pa.int64())))
    for name, cells in reversed(front):
        table = table.add_column(0, name, cells)
    return table


def _with_periods(table: pa.Table, pandas: dict[str, Any]) -> pa.Table:
    """Return the table with pandas' periods, which are stored as counts, as text like 2024-01."""
    for about in pandas.get("columns", ()):
        kind, name = str(about.get("numpy_type")), about.get("field_name")
        if kind.startswith("period[") and name in table.column_names:
            import pandas as pd

            periods = pd.PeriodIndex.from_ordinals(table[name].to_numpy(), freq=kind[7:-1])
            position = table.column_names.index(name)
            table = table.set_column(position, name, text_array(dates_as_text(periods)))
    return table


def _from_arrow(place: str, table: pa.Table) -> RawTable:
    rows = np.arange(len(table)) + 1
    parts = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        header = "" if name.startswith("__index_level_") else name.strip()
        parts += _flatten(place, rows, header, cells.combine_chunks())
    lists = {part: _as_list(part.header, part.cells) for part in parts if _is_flat_list(part.cells)}
    joined, notes = join_parallel(place, rows, list(lists.values()) if len(lists) > 1 else [])
    columns = []
    for part in parts:
        is_joined = part in lists and part.header in joined
        columns += joined[part.header] if is_joined else _split_by_position(place, part)
    return RawTable(place, with_unique_names(columns), rows, "Parquet", notes=tuple(notes))


def _flatten(place: str, rows: Ints, name: str, cells: pa.Array) -> list[RawColumn]:
    """Return the columns in a struct, a map or a list of structs. Other cells stay as they are."""
    kind = cells.type
    if pa.types.is_struct(kind):
        fields = dict(zip((field.name for field in kind), cells.flatten(), strict=True))
        if is_spark_vector(list(fields)):
            return _flatten(place, rows, name, fields["values"])
        if not any(pa.types.is_nested(field.type) for field in fields.values()):
            plain = [RawColumn(key, _numbers_or_text(field)) for key, field in fields.items()]
            if is_vector(plain):
                return vector_columns(name, [column.cells for column in plain], list(fields))
        columns = []
        for key, field in fields.items():
            header = field_header(name, key, is_nested=pa.types.is_nested(field.type))
            columns += _flatten(place, rows, header, field)
        return columns
    if pa.types.is_map(kind):
        cells = cells.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    if isinstance(cells.type, _LISTS) and pa.types.is_struct(cells.type.value_type):
        items, lengths = cells.flatten(), _lengths(cells)
        lists = [
            ListColumn(f"{name}.{key.name}", lengths, RawColumn(key.name, _numbers_or_text(field)))
            for key, field in zip(items.type, items.flatten(), strict=True)
        ]
        if joined := join_fields(place, rows, name, lists):
            return joined
    return [RawColumn(name, cells)]


def _is_flat_list(cells: pa.Array) -> bool:
    return isinstance(cells.type, _LISTS) and not pa.types.is_nested(cells.type.value_type)


def _lengths(cells: pa.Array) -> Ints:
    return np.asarray(pc.list_value_length(cells).fill_null(0), dtype=np.int64)


def _as_list(name: str, cells: pa.Array) -> ListColumn:
    return ListColumn(name, _lengths(cells), RawColumn(name, _numbers_or_text(cells.flatten())))


def _split_by_position(place: str, column: RawColumn) -> list[RawColumn]:
    """Return one column per entry for equally long lists, or else one column."""
    cells = column.cells
    if isinstance(cells.type, _LISTS):
        widths = pc.unique(pc.list_value_length(cells)).drop_null().to_pylist()
        if len(widths) == 1 and widths[0]:
            check_shape(place, len(cells), widths[0])
            entries = [_numbers_or_text(pc.list_element(cells, i)) for i in range(widths[0])]
            return vector_columns(column.header, entries)
    return [replace(column, cells=_numbers_or_text(cells))]


def _numbers_or_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_floating(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_integer(cells.type):
        return cells
    if pa.types.is_temporal(cells.type):
        return text_array(dates_as_text(cells.to_pandas()))
    if not isinstance(cells.type, pa.BaseExtensionType):  # such as UUIDs, which are stored as bytes
        with suppress(pa.ArrowException):
            return cells.cast(pa.string())
    return text_array(["" if cell is None else str(cell) for cell in cells.to_pylist()])
