"""Reading files that hold true labels, or the names of the classes."""

from collections.abc import Collection, Sequence

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.columns.chances import read_chances, with_label_roles
from bbshare_core.importing.columns.models import label_values
from bbshare_core.importing.columns.pool import ColumnPool, id_candidates, label_candidates
from bbshare_core.importing.columns.reshaping import are_flags, flag_values, one_hot_labels
from bbshare_core.importing.columns.roles import TableLayout
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.importing.proposals import propose
from bbshare_core.importing.submissions import Submission, case_ids
from bbshare_core.tables.cells import folded
from bbshare_core.tables.remarks import Remark
from bbshare_core.tables.table import CodedValues, RawColumn, RawTable
from bbshare_core.tables.vocabulary import meaning
from bbshare_core.valuation.predictions import MAX_CLASSES, checked_names


class LabelFile:
    """The true labels in one table of the file called `file`. See `InputFile` for `adds`."""

    def __init__(self, file: str, table: RawTable, layout: TableLayout, adds: bool) -> None:
        assert layout.label is not None
        self.file, self.place, self.rows = file, table.place, table.rows
        self.ids = case_ids(table, layout.id, np.arange(len(table.rows)))
        self.spare, self.adds = layout.spare, adds
        self.chances = read_chances(table, layout.chance, layout.label)
        self.values = label_values(layout.label)
        # The header of a single column of text may really be the first label.
        is_plain_list = len(table.columns) == 1 and table.kind == "delimited"
        self.header = layout.label.header if is_plain_list else None

    def by_position(
        self, count: int, classes: Collection[str]
    ) -> tuple[CodedValues, Floats | None, list[str]]:
        """Return the labels and chances of `count` cases in the file's order, and any notes."""
        names, codes = self.values.names, self.values.codes
        if self.header and len(codes) == count - 1 and folded(self.header) in map(folded, classes):
            longer = CodedValues((*names, self.header), np.r_[len(names), codes])
            note = f"'{self.header}' was read as the first label."
            return longer.renamed(longer.names), None, [note]
        rows, notes = self._rows_of(count)
        return self.values.take(rows), None if self.chances is None else self.chances[rows], notes

    def _rows_of(self, count: int) -> tuple[Ints, list[str]]:
        """Blank lines are unlabelled cases only where the count requires that."""
        names, codes = self.values.names, self.values.codes
        filled = np.flatnonzero(codes != names.index("")) if "" in names else np.arange(len(codes))
        last = int(filled[-1]) + 1 if len(filled) else 0
        if last <= count <= len(codes):
            return np.arange(count), []
        if len(filled) == count:
            return filled, []
        if self.header == "" and last == count + 1 and names[codes[0]] == "0":
            note = "There is one label too many, so the first, 0, was read as pandas' header."
            return np.arange(1, last), [note]
        cause = f"it has {last:,} labels for {count:,} cases, and no ids to match them by."
        fix = "Give one label per row, in the predictions' order, or an id column in every file."
        raise InputError(self.place, cause, fix)


def find_label_layout(
    table: RawTable, corrections: FileCorrections, submissions: Sequence[Submission]
) -> TableLayout:
    """Return the id and label columns. The parties' classes help to find labels among features."""
    pool = ColumnPool(with_label_roles(table), corrections)
    label = pool.stated_once("label") or pool.claim_first(label_candidates(pool))
    if label is None and len(pool.free) == 1:
        label = pool.claim_first(pool.free)
    case = pool.stated_id() or pool.claim_first(id_candidates(pool, None))
    label = label or _unnamed_label(pool, submissions)
    if label.is_fractional:
        place = f"{table.place}, column '{label.name}'"
        raise InputError(place, "it holds fractions, not labels.", "Give each case's true class.")
    notes = pool.role_note(case, "id", "the case's id")
    notes += pool.role_note(label, "label", "the label")
    notes += map(
        Remark, pool.unused_note([c for c in table.columns if c not in pool.free or c is label])
    )
    return TableLayout(
        case,
        label,
        notes=tuple(notes) if len(table.columns) > 1 else (),
        id_parts=tuple(pool.stated_as("id")),
        spare=pool.spare([label]),
        chance=pool.stated_once("chance"),
    )


def listed_classes(table: RawTable) -> tuple[str, ...]:
    """Return the class names in a table that has one per row, or all of them in one row."""
    table = table.without_blank_rows()
    if len(table.rows) == 1:
        names = [column.cell(0) for column in table.columns]
    else:
        names = min(table.columns, key=lambda column: column.is_numeric).text.to_pylist()
        names = names[1:] if meaning(names[0]) in ("label", "key") else names
    return checked_names(names, len(names), table.place)


def _unnamed_label(pool: ColumnPool, submissions: Sequence[Submission]) -> RawColumn:
    """Find the labels when no header says "label": by elimination, as one-hot, or by value."""
    rest = [c for c in pool.free if meaning(c.header) != "metadata" and not c.is_empty]
    if len(rest) == 1:
        return rest[0]
    if not rest:
        fix = "Fill in each known case's true class, or leave the file out."
        raise InputError(pool.table.place, "it holds no labels.", fix)
    headers = {folded(name) for submission in submissions for name in submission.columns}
    classes = {folded(name) for submission in submissions for name in submission.class_names}
    named = [column for column in rest if folded(column.header) in headers | classes]
    # Flags for classes that no party has belong to the labels if no case then has two labels.
    flags = [column for column in rest if are_flags([column])]
    if flags and (np.sum(list(map(flag_values, flags)), axis=0) > 1).any():
        flags = named if len(named) > 1 else rest
    if len(flags) > 1 and are_flags(flags) and (flags == rest or len(named) > 1):
        pool.claim(flags)
        numbers = list(map(str, range(len(flags)))) if flags[0].vector else []
        return one_hot_labels(pool.table, flags, [c.entry for c in flags if c.entry] or numbers)
    alike = [column for column in rest if folded(column.header) in headers]
    if not alike:
        worded = [c for c in rest if not c.is_numeric and c.distinct <= MAX_CLASSES]
        alike = [column for column in worded if set(map(folded, column.values.present)) <= classes]
    if len(alike) != 1:
        names = listing(column.name for column in pool.table.columns)
        cause = f"it is not clear which of {names} holds the labels."
        fix = "Call that column 'label', or say which one it is."
        likely = [c for c in rest if not c.is_fractional and 2 * c.distinct <= len(c.cells)]
        proposals = [
            propose(f"Read '{column.name}' as the labels", columns={column.name: "label"})
            for column in likely[:4]
        ]
        remedy = Remedy("column", "FILE:NAME=label")
        raise InputError(pool.table.place, cause, fix, *proposals, remedy)
    return alike[0]
