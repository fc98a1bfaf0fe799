"""Files that hold true labels, or the names of the classes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.reshaping import are_flags, one_hot_labels
from bbshare_core.importing.columns.roles import Layout
from bbshare_core.importing.columns.unclaimed import Unclaimed, id_columns, label_columns
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.importing.names import folded
from bbshare_core.importing.scale.submissions import Ids, Submission, ids_of, values_of
from bbshare_core.tables.cells import Column, Table, Values
from bbshare_core.tables.words import meaning
from bbshare_core.valuation.predictions import MAX_CLASSES, checked_names


@dataclass(frozen=True, eq=False)
class LabelFile:
    file: str
    place: str
    rows: Ints
    ids: Ids | None
    values: Values
    header: str | None  # of a lone column, which may really be the first label

    def fitted(self, count: int, classes: Collection[str]) -> tuple[Values, list[str]]:
        """The labels of `count` cases, by position. Blank lines count only where they must."""
        names, codes = self.values.names, self.values.codes
        filled = np.flatnonzero(codes != names.index("")) if "" in names else np.arange(len(codes))
        last = int(filled[-1]) + 1 if len(filled) else 0
        if self.header and len(codes) == count - 1 and folded(self.header) in map(folded, classes):
            first = Values((*names, self.header), np.r_[len(names), codes])
            return first.renamed(first.names), [f"'{self.header}' was read as the first label."]
        if last <= count <= len(codes):
            return self.values.take(np.arange(count)), []
        if len(filled) == count:
            return self.values.take(filled), []
        if self.header == "" and last == count + 1 and names[codes[0]] == "0":
            note = "There is one label too many, so the first, 0, was read as pandas' header."
            return self.values.take(np.arange(1, last)), [note]
        raise InputError(
            self.place,
            f"it has {last:,} labels for {count:,} cases, and there are no ids to match them by.",
            "Give one label a row, in the order of the predictions, or an id column in every file.",
        )


def label_layout(
    table: Table, corrections: FileCorrections, submissions: Sequence[Submission]
) -> Layout:
    """The id and label columns. The predictions help to find labels among features."""
    columns = Unclaimed.of(table, corrections)
    label = columns.one("label") or columns.claim(label_columns(columns))
    if label is None and len(columns.free) == 1:
        label = columns.claim(columns.free)
    case = columns.one("id") or columns.claim(id_columns(columns, None))
    label = label or _unnamed_label(table, columns, submissions)
    if label.is_fractional:
        raise InputError(
            f"{table.place}, column '{label.name}'",
            "it holds fractions, not labels.",
            "Give each case's true class.",
        )
    notes = [
        f"Column '{column.name}' was read as {what}."
        for column, usual, what in ((case, "id", "the case's id"), (label, "label", "the label"))
        if column and column not in columns.stated and len(table.columns) > 1
        if folded(column.header) != usual
    ]
    return Layout(case, label, None, (), tuple(notes))


def label_file(table: Table, layout: Layout, file: str) -> LabelFile:
    assert layout.label is not None
    lone = layout.label.header if len(table.columns) == 1 and "text" in table.form else None
    ids = ids_of(table, layout.id, np.arange(len(table.rows)))
    return LabelFile(file, table.place, table.rows, ids, values_of(layout.label), lone)


def listed_classes(table: Table) -> tuple[str, ...]:
    """One name a row, in the order of the class columns; or all of them in one row."""
    table = table.without_blank_rows()
    if len(table.rows) == 1:
        names = [column.cell(0) for column in table.columns]
    else:
        names = min(table.columns, key=lambda column: column.is_numeric).text.to_pylist()
        names = names[1:] if meaning(names[0]) in ("label", "key") else names
    return checked_names(names, len(names), table.place)


def with_own_labels(submission: Submission, labels: LabelFile) -> Submission:
    values, notes = labels.fitted(len(submission.rows), submission.classes or ())
    return replace(submission, labels=values, notes=(*submission.notes, *notes))


def _unnamed_label(table: Table, columns: Unclaimed, submissions: Sequence[Submission]) -> Column:
    rest = [c for c in columns.free if meaning(c.header) != "aside" and not c.is_empty]
    if len(rest) == 1:
        return rest[0]
    headers = {folded(name) for submission in submissions for name in submission.columns}
    classes = {
        folded(name)
        for submission in submissions
        for name in (submission.hard.names if submission.hard else submission.classes or ())
    }
    if len(rest) > 1 and are_flags(rest):
        return one_hot_labels(table, rest, [c.entry for c in rest if c.entry] or _counted(rest))
    alike = [column for column in rest if folded(column.header) in headers] or [
        column
        for column in rest
        if column.distinct <= MAX_CLASSES
        and set(map(folded, column.values.present)) <= classes
        and not column.is_numeric
    ]
    if len(alike) != 1:
        raise InputError(
            table.place,
            f"it is not clear which of {listing(c.name for c in table.columns)} holds the labels.",
            "Call that column 'label', or name it (--column FILE:NAME=label).",
        )
    return alike[0]


def _counted(columns: Sequence[Column]) -> list[str] | None:
    return list(map(str, range(len(columns)))) if columns[0].vector else None
