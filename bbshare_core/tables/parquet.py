"""Reading Parquet files. Their metadata and first rows are checked before the rest is read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.limits import check_bytes, check_shape
from bbshare_core.tables.table import (
    PreviewCheck,
    RawColumn,
    RawTable,
    text_array,
    with_unique_names,
)
from bbshare_core.tables.vectors import vector_columns


def read_parquet(place: str, content: bytes, preview: PreviewCheck) -> RawTable:
    """Return the table in a Parquet file."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        groups = [meta.row_group(group) for group in range(meta.num_row_groups)]
        check_bytes(place, sum(group.total_byte_size for group in groups), unpacked=True)
        check_shape(place, meta.num_rows, meta.num_columns)
        if batch := next(file.iter_batches(100, use_threads=False), None):
            preview(_from_arrow(place, pa.Table.from_batches([batch])), meta.num_rows)
        whole = file.read(use_threads=False)
        whole.validate(full=True)
        return _from_arrow(place, whole)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged(place, "not a whole Parquet file") from error


def _from_arrow(place: str, table: pa.Table) -> RawTable:
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        header = "" if name.startswith("__index_level_") else name.strip()
        columns += _flatten(place, header, cells.combine_chunks())
    return RawTable(place, with_unique_names(columns), np.arange(len(table)) + 1, "Parquet")


def _flatten(place: str, name: str, cells: pa.Array) -> list[RawColumn]:
    """Return one column per entry for structs and equally long lists, or else one column."""
    kind = cells.type
    if pa.types.is_struct(kind):
        keys = [field.name for field in kind]
        if "values" in keys:  # a Spark vector
            return _flatten(place, name, cells.field("values"))
        return vector_columns(name, list(map(_numbers_or_text, cells.flatten())), keys)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        widths = pc.unique(pc.list_value_length(cells)).to_pylist()
        if len(widths) == 1 and widths[0]:
            check_shape(place, len(cells), widths[0])
            entries = [_numbers_or_text(pc.list_element(cells, i)) for i in range(widths[0])]
            return vector_columns(name, entries)
    return [RawColumn(name, _numbers_or_text(cells))]


def _numbers_or_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_integer(cells.type):
        return cells
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return text_array(["" if cell is None else str(cell) for cell in cells.to_pylist()])
