"""Converting layouts to the usual one: one-hot labels, a row per class, and ranked classes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.headers import classes_in_headers
from bbshare_core.tables.limits import check_shape
from bbshare_core.tables.named_scores import ListColumn, join_fields, vector_columns
from bbshare_core.tables.remarks import Remark
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names
from bbshare_core.tables.vocabulary import meaning, names_output


def join_one_hot_labels(table: RawTable) -> RawTable:
    """Return the table with columns such as `true_cat, true_dog` joined into one label column."""
    groups: dict[str, dict[RawColumn, str | None]] = defaultdict(dict)  # {stem: {column: class}}
    for column in table.columns:
        match = re.fullmatch(r"(?i)(y_true|true|truth|actual|label|target)[_ .](.+)", column.header)
        if column.vector and meaning(column.vector) in ("truth", "label"):
            groups[column.vector][column] = column.entry
        elif match and not column.vector and not meaning(match[2]):
            groups[match[1]][column] = match[2]
    for stem, group in groups.items():
        rest = [column for column in table.columns if column not in group]
        if len(group) > 1 and are_flags(list(group)) and any(names_output(c.header) for c in rest):
            names = [name or str(position) for position, name in enumerate(group.values())]
            label = replace(one_hot_labels(table, list(group), names), header=stem)
            return replace(table, columns=with_unique_names([*rest, label]))
    return table


def are_flags(columns: Sequence[RawColumn]) -> bool:
    """Return whether every cell of these columns is 0 or 1, or else true or false."""
    return all(np.isin(flag_values(column), (0, 1)).all() for column in columns)


def flag_values(column: RawColumn) -> Floats:
    """Return a column's numbers, with 1 for true and 0 for false."""
    if column.is_numeric or column.distinct > 2:
        return column.numbers
    values = [{"true": 1.0, "false": 0.0}.get(name.lower(), np.nan) for name in column.values.names]
    return np.array(values)[column.values.codes]


def one_hot_labels(
    table: RawTable, columns: Sequence[RawColumn], names: Sequence[str]
) -> RawColumn:
    """Return one label column for these flags. Without `names`, their headers name the classes."""
    flags = np.column_stack(list(map(flag_values, columns)))
    counts = flags.sum(axis=1)
    if (counts > 1).any():
        place = f"{table.place}, row {listing(table.rows[counts > 1].tolist())}"
        cause = "these are multi-label data: a case has several labels at once."
        fix = "bbshare needs exactly one class per case, so make a separate deal for each label."
        raise InputError(place, cause, fix)
    numbers = list(map(str, range(len(columns))))
    names = names or classes_in_headers([column.header for column in columns]) or numbers
    cells = text_array([*names, ""]).take(np.where(counts == 1, flags.argmax(axis=1), len(names)))
    return RawColumn("label", cells, "label")


def pivot_classes(table: RawTable) -> RawTable:
    """Return a table of `id, class, probability` with one row per case and one column per class.

    Any other table is returned as it is.
    """

    def named_like(*kinds: str) -> list[RawColumn]:
        return [column for column in table.columns if meaning(column.header) in kinds]

    scores = [column for column in table.columns if not column.vector and column.is_fractional]
    keys = named_like("id", "key")
    if len(scores) != 1 or not keys or 2 * keys[0].distinct > len(table.rows):
        return table
    score, case = scores[0], keys[0].values.codes
    if parties := named_like("party"):
        case = np.unique(parties[0].values.codes * len(case) + case, return_inverse=True)[1]
    count = int(case.max()) + 1
    for column in named_like("label", "prediction"):
        width = len(column.values.names)
        cell = case * width + column.values.codes
        if width > 1 and count * width == len(case) == len(np.unique(cell)):
            check_shape(table.place, count, width)
            rows = np.argsort(cell).reshape(count, width)
            entries = [score.cells.take(positions) for positions in rows.T]
            wide = vector_columns("probability", entries, column.values.names)
            wide = [replace(new, decimal_comma=score.decimal_comma) for new in wide]
            rest = tuple(c for c in table.columns if c not in (column, score))
            cases = replace(table, columns=rest).take(rows[:, 0])
            cases = cases.with_note(f"Each case has one row per class, named in '{column.name}'.")
            return replace(cases, columns=with_unique_names([*cases.columns, *wide]))
    return table


def join_ranked_classes(table: RawTable) -> RawTable:
    """Return a table of `first class, its score, second class, its score, ...` by class.

    If the rows do not list every class, only the first pair is kept. Any other table is returned as
    it is, such as one in which the pairs are several models' and so may name the same class.
    """
    pairs = [
        (name, score)
        for name, score in pairwise(table.columns)
        if score.is_fractional and not (name.is_fractional or name.vector or score.vector)
    ]
    rows = len(table.rows)
    if len(pairs) < 2 or (np.diff([score.numbers for _, score in pairs], axis=0) > 0).any():
        return table

    def by_row(columns: Sequence[RawColumn], header: str) -> ListColumn:
        order = np.arange(rows * len(pairs)).reshape(len(pairs), rows).T.ravel()
        cells = pa.concat_arrays([column.text for column in columns]).take(order)
        entries = RawColumn(header, cells, decimal_comma=columns[0].decimal_comma)
        return ListColumn(header, np.full(rows, len(pairs)), entries)

    names, scores = (
        by_row([pair[i] for pair in pairs], x) for i, x in enumerate(("class", "score"))
    )
    count = len(names.entries.values.names)
    if names.repeats.any() or pairs[0][0].distinct < 2 or count > max(len(pairs), rows // 2):
        return table
    if count > len(pairs):
        roles = {"prediction": pairs[0][0].name, "confidence": pairs[0][1].name}
        return replace(table, declared_roles={**table.declared_roles, **roles})
    wide = join_fields(table.place, table.rows, "probability", [names, scores]) or []
    rest = [column for column in table.columns if all(column not in pair for pair in pairs)]
    table = table.with_note(Remark("Each row lists the classes from the likeliest down."))
    return replace(table, columns=with_unique_names([*rest, *wide]))
