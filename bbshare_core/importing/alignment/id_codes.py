"""Numbering and sorting ids. Plain numbers, the commonest kind, go much faster than text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Ints

_MOST_DIGITS = 18  # that always fit in 64 bits


def coded_ids(ids: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Return each id's position among the distinct ids, and those in the order of appearance."""
    numbers, count = _as_numbers(ids), len(ids)
    if numbers is None or (span := int(numbers.max()) + 1) > 2 * count:
        keys = ids if numbers is None else pa.chunked_array([numbers])
        encoded = keys.dictionary_encode().combine_chunks()
        return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary.cast(pa.string())
    first = np.full(span, count)  # a table of every number is faster than hashing
    np.minimum.at(first, numbers, np.arange(count))
    distinct = numbers[np.sort(first[first < count])]
    return code_positions(distinct, span)[numbers], pa.array(distinct).cast(pa.string())


def code_positions(codes: Ints, count: int) -> Ints:
    """Return the position in `codes` of each code from 0 to `count`, or −1 if it is absent."""
    positions = np.full(count, -1)
    positions[codes] = np.arange(len(codes))
    return positions


def sorted_order(names: pa.Array) -> Ints:
    """Return the positions of distinct ids in their sorted order, where 9 comes before 10."""
    if (numbers := _as_numbers(names)) is not None:
        return numbers.argsort()
    table = pa.table({"length": pc.utf8_length(names), "id": names})
    order = pc.sort_indices(table, [("length", "ascending"), ("id", "ascending")])
    return np.asarray(order, dtype=np.int64)


def _as_numbers(ids: pa.Array | pa.ChunkedArray) -> Ints | None:
    """Return the ids as integers, or None if that would lose their spelling."""
    lengths = pc.binary_length(ids)
    if not pc.all(pc.ascii_is_decimal(ids)).as_py() or pc.max(lengths).as_py() > _MOST_DIGITS:
        return None
    are_padded = pc.any(pc.and_(pc.starts_with(ids, "0"), pc.greater(lengths, 1))).as_py()
    return None if are_padded else np.asarray(ids.cast(pa.int64()))
