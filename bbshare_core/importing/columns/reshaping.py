"""Layouts that are another one in disguise: one-hot true labels, and one row a case and class."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bbshare_core.errors import InputError, listing
from bbshare_core.tables.cells import Column, Table, named, text_array
from bbshare_core.tables.limits import check_shape
from bbshare_core.tables.vectors import entries
from bbshare_core.tables.words import class_names, meaning, names_values


def with_one_label(table: Table) -> Table:
    """Turn columns such as `true_cat, true_dog` beside the scores into one label column."""
    groups: dict[str, list[tuple[Column, str | None]]] = defaultdict(list)
    for column in table.columns:
        match = re.fullmatch(r"(?i)(y_true|true|truth|actual|label|target)[_ .](.+)", column.header)
        if column.vector and meaning(column.vector) in ("truth", "label"):
            groups[column.vector].append((column, column.entry))
        elif match and not column.vector and not meaning(match[2]):
            groups[match[1]].append((column, match[2]))
    for stem, group in groups.items():
        columns = [column for column, _ in group]
        rest = [column for column in table.columns if column not in columns]
        if len(group) > 1 and are_flags(columns) and any(names_values(c.header) for c in rest):
            names = [name or str(position) for position, (_, name) in enumerate(group)]
            label = replace(one_hot_labels(table, columns, names), header=stem)
            return replace(table, columns=named([*rest, label]))
    return table


def are_flags(columns: Sequence[Column]) -> bool:
    return all(column.is_whole and np.isin(column.numbers, (0, 1)).all() for column in columns)


def one_hot_labels(table: Table, columns: Sequence[Column], names: Sequence[str] | None) -> Column:
    flags = np.column_stack([column.numbers for column in columns])
    counts = flags.sum(axis=1)
    if (counts > 1).any():
        raise InputError(
            f"{table.place}, row {listing(table.rows[counts > 1].tolist())}",
            "these are multi-label data: a case has several labels at once.",
            "bbshare needs exactly one class a case, so make a deal for each label on its own.",
        )
    names = names or class_names([c.header for c in columns]) or list(map(str, range(len(columns))))
    cells = text_array([*names, ""]).take(np.where(counts == 1, flags.argmax(axis=1), len(names)))
    return Column("label", cells, "label")


def widened(table: Table) -> Table:
    """Turn `id, class, probability`, with one row for each case and class, into class columns."""
    kinds = [meaning(column.header) for column in table.columns]

    def called(*wanted: str) -> list[Column]:
        return [c for c, kind in zip(table.columns, kinds, strict=True) if kind in wanted]

    scores = [column for column in table.columns if not column.vector and column.is_fractional]
    keys = called("id", "key")[:1]
    if len(scores) != 1 or not keys or 2 * keys[0].distinct > len(table.rows):
        return table
    case = keys[0].values.codes
    for party in called("party")[:1]:
        case = np.unique(party.values.codes * len(case) + case, return_inverse=True)[1]
    count = int(case.max()) + 1
    for column in called("label", "prediction"):
        width = len(column.values.names)
        cell = case * width + column.values.codes
        if width > 1 and count * width == len(case) == len(np.unique(cell)):
            check_shape(table.place, count, width)
            rows = np.argsort(cell).reshape(count, width)
            arrays: list[pa.Array] = [scores[0].cells.take(positions) for positions in rows.T]
            wide = entries("probability", arrays, column.values.names)
            wide = [replace(new, decimal_comma=scores[0].decimal_comma) for new in wide]
            rest = tuple(c for c in table.columns if c not in (column, scores[0]))
            firsts = replace(table, columns=rest).take(rows[:, 0])
            return replace(firsts, columns=named([*firsts.columns, *wide])).noting(
                f"Each case has one row a class, which '{column.name}' names."
            )
    return table
