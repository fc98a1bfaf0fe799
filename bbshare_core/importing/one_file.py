"""One file through the stages that need no other: table, column roles and scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bbshare_core.errors import InputError
from bbshare_core.importing.columns.label_files import (
    LabelFile,
    label_file,
    label_layout,
    listed_classes,
)
from bbshare_core.importing.columns.models import with_weka_classes
from bbshare_core.importing.columns.outputs import adds_up
from bbshare_core.importing.columns.reshaping import widened, with_one_label
from bbshare_core.importing.columns.roles import Layout, find_layout
from bbshare_core.importing.corrections import Corrections, FileCorrections
from bbshare_core.importing.files.sorting import Holds, InputFile, holds_by_name, is_aside
from bbshare_core.importing.report import ColumnReport, FileReport
from bbshare_core.importing.scale.submissions import Submission, parts_of, submission_of
from bbshare_core.tables.cells import Table
from bbshare_core.tables.formats import read_tables
from bbshare_core.tables.json_tables import NoTableError
from bbshare_core.tables.limits import check_at_most
from bbshare_core.tables.words import meaning, names_values
from bbshare_core.valuation.predictions import MAX_PARTIES, MAX_PROBABILITIES


@dataclass
class Contents:
    """All that one file holds. The report says as much as was understood before any problem."""

    file: InputFile
    report: FileReport
    submissions: list[Submission] = field(default_factory=list)
    labels: list[LabelFile] = field(default_factory=list)
    classes: tuple[str, ...] | None = None
    parties: list[str] = field(default_factory=list)  # dropped ones too
    columns: set[str] = field(default_factory=set)

    def note(self, *notes: str) -> None:
        self.report = replace(self.report, notes=(*self.report.notes, *notes))


def read_file(
    file: InputFile, corrections: Corrections, party_files: int, before: Sequence[Submission]
) -> Contents:
    """`party_files` is how many there are in all, and `before` is what those read so far hold."""
    contents = Contents(file, FileReport(file.name, file.place, file.holds))
    own = corrections.for_file(file.name, labels=file.holds != "predictions")
    header = False if file.holds == "classes" and own.header is None else own.header

    def preview(head: Table, rows: int) -> None:
        if file.holds == "predictions":
            _check_ahead(head, rows, own, 1 if corrections.common_cases else party_files)
        else:
            check_at_most(head.place, cases=rows)

    try:
        for table in read_tables(file.place, file.load(), header, preview):
            contents.columns |= {column.name for column in table.columns}
            holds = _holds(file, table)
            if holds is None:
                contents.note(f"Sheet '{table.part}' was skipped.")
            elif holds == "classes":
                contents.classes = listed_classes(table)
                contents.note("It was read as the names of the classes, in order.")
            elif holds == "labels":
                _read_labels(contents, table, own, [*before, *contents.submissions])
            else:
                _read_predictions(contents, table, own, corrections)
        if not contents.columns:
            raise InputError(file.place, "it has no rows of data.", "Export it again.")
    except InputError as error:
        if isinstance(error, NoTableError) and file.incidental:
            contents.note("It holds no table, and was skipped.")
        else:
            contents.report = replace(contents.report, problem=error.with_traceback(None))
    return contents


def _holds(file: InputFile, table: Table) -> Holds | None:
    holds = file.holds
    if table.part and table.form == "workbook":
        if is_aside(table.part) or _is_prose(table):
            return None
        holds = holds_by_name(table.part) if holds == "predictions" else holds
    return "predictions" if holds == "labels" and not file.stated and _has_scores(table) else holds


def _is_prose(table: Table) -> bool:
    cells = [cell for column in table.columns for cell in column.sample if cell]
    return all(cell.count(" ") > 2 for cell in cells) and len(set(cells)) == len(cells)


def _has_scores(table: Table) -> bool:
    """A party may be called Target, or Gold; and a file of labels may hold features too."""
    if not any(column.is_fractional for column in table.columns):
        return False
    try:
        layout = find_layout(table, FileCorrections())
    except InputError:
        return False
    nothing_else = layout.label is None and len(layout.roles()) == len(table.columns)
    return any(
        nothing_else or adds_up(model.scores) or names_values(model.scores[0].header)
        for model in layout.models
        if model.scores
    )


def _check_ahead(head: Table, rows: int, own: FileCorrections, party_files: int) -> None:
    """Refuse from a table's first rows and its length, before the cost of reading it."""
    try:
        layout = find_layout(head.without_blank_rows(), own)
    except InputError:
        return
    width = max((len(model.scores) for model in layout.models), default=0)
    check_at_most(head.place, classes=width)
    long = layout.party or any(meaning(column.header) == "party" for column in head.columns)
    if not long and widened(head) is head and not _repeats_ids(layout):
        check_at_most(head.place, party_files * max(1, len(layout.models)), rows, width)
    elif rows * width > MAX_PROBABILITIES:
        check_at_most(head.place, MAX_PARTIES, rows // MAX_PARTIES + 1, width)


def _repeats_ids(layout: Layout) -> bool:
    return layout.id is not None and 2 * layout.id.distinct <= len(layout.id.cells)


def _read_labels(
    contents: Contents, table: Table, own: FileCorrections, submissions: Sequence[Submission]
) -> None:
    if not contents.submissions:
        _describe(contents, table, None)
    layout = label_layout(table, own, submissions)
    _take_labels(contents, table, layout)
    if not contents.file.stated and (table.part or contents.file.name.lower() != "labels"):
        what = f"Sheet '{table.part}'" if table.part else "It"
        contents.note(f"{what} was read as true labels, because of its name.")


def _take_labels(contents: Contents, table: Table, layout: Layout) -> None:
    check_at_most(table.place, cases=len(table.rows))
    if not contents.submissions:
        _describe(contents, table, layout)
        contents.report = replace(contents.report, holds="labels")
    contents.labels.append(label_file(table, layout, contents.file.name))


def _read_predictions(
    contents: Contents, table: Table, own: FileCorrections, corrections: Corrections
) -> None:
    table = table.without_blank_rows()
    if not own.columns:
        table = with_one_label(widened(table))
    first = not contents.submissions
    if first:
        contents.report = replace(contents.report, holds="predictions")
        _describe(contents, table, None)
    layout = find_layout(table, own)
    if not layout.models:
        _take_labels(contents, table, layout)
        contents.note("It holds no predictions, and was read as true labels.")
        return
    models = tuple(with_weka_classes(model, table.columns) for model in layout.models)
    layout = replace(layout, models=models)
    if first:
        _describe(contents, table, layout)
    contents.note(*table.notes, *layout.notes)
    for part in parts_of(table, layout):
        contents.parties.append(party := part.name or contents.file.name)
        check_at_most(table.place, parties=len(contents.parties))
        if party not in corrections.drop:
            scale = corrections.files.get(party, own).scale or own.scale
            contents.submissions.append(
                submission_of(
                    table, layout, part, contents.file.name, scale, corrections.renormalize
                )
            )


def _describe(contents: Contents, table: Table, layout: Layout | None) -> None:
    contents.report = replace(
        contents.report,
        form=table.form,
        rows=len(table.rows),
        columns=tuple(_columns(table, layout)),
    )
    if layout:
        contents.note(*table.notes, *layout.notes)


def _columns(table: Table, layout: Layout | None) -> Iterator[ColumnReport]:
    roles = layout.roles() if layout else {}
    classes = {
        column: name
        for model in (layout.models if layout else ())
        for column, name in zip(model.scores[::-1], (model.classes or ())[::-1], strict=False)
    }
    for column in table.columns:
        examples = tuple(column.cell(row)[:200] for row in range(min(3, len(table.rows))))
        yield ColumnReport(column.name, roles.get(column, "ignore"), examples, classes.get(column))
