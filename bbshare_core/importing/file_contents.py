"""Reading one file as far as is possible without the others: tables, column roles and scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from bbshare_core.errors import InputError, check_text
from bbshare_core.importing.columns.chances import is_sheet, may_be_scores, with_label_roles
from bbshare_core.importing.columns.label_files import LabelFile, find_label_layout, listed_classes
from bbshare_core.importing.columns.models import with_weka_classes
from bbshare_core.importing.columns.other_roles import other_roles
from bbshare_core.importing.columns.reshaping import (
    join_one_hot_labels,
    join_ranked_classes,
    pivot_classes,
)
from bbshare_core.importing.columns.roles import TableLayout, find_layout
from bbshare_core.importing.columns.scores import sums_to_one
from bbshare_core.importing.corrections import Corrections, FileCorrections, encoding_remedy
from bbshare_core.importing.files.sorting import Holds, InputFile, holds_by_name
from bbshare_core.importing.proposals import Proposal
from bbshare_core.importing.report import ColumnReport, Details, FileReport
from bbshare_core.importing.submissions import (
    Submission,
    read_submission,
    split_by_party,
    with_vote_classes,
)
from bbshare_core.importing.trials import TRIAL_BYTES
from bbshare_core.tables.formats import check_text_size, read_tables
from bbshare_core.tables.json_tables import NoTableError
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.remarks import Remark
from bbshare_core.tables.table import RawTable
from bbshare_core.tables.text import STATE_ENCODING, guess_note
from bbshare_core.tables.vocabulary import is_auxiliary, meaning, names_output, words
from bbshare_core.valuation.predictions import MAX_PARTIES, MAX_PROBABILITIES

LARGE_BYTES = 100_000_000  # from here, loading a file is slow enough to count its lines first


@dataclass
class FileContents:
    """Everything that one file holds, collected while it is read."""

    file: InputFile
    report: FileReport
    rows_if_party: int = 0  # of a table that was taken for a sheet, but could hold a party's scores
    submissions: list[Submission] = field(default_factory=list)
    labels: list[LabelFile] = field(default_factory=list)
    classes: tuple[str, ...] | None = None
    parties: list[str] = field(default_factory=list)  # including dropped ones
    column_names: set[str] = field(default_factory=set)
    needs_earlier: bool = False  # whether it has labels, which are read in the light of the parties
    keeps_table: bool = False
    table: RawTable | None = None  # the one that the report describes

    def note(self, *notes: str) -> None:
        """Add notes to the report."""
        self.report = replace(self.report, notes=(*self.report.notes, *notes))

    def refuse(self, error: InputError) -> None:
        """Make `error` the report's problem, unless the file is nobody's and can be skipped."""
        name = self.file.name
        if isinstance(error, NoTableError) and self.file.incidental:
            self.note("It holds no table, and was skipped.")
            return
        if STATE_ENCODING in error.remedies:  # the other files may be in other encodings
            error.remedies = (encoding_remedy(name),)
        error.remedies = tuple(
            x.for_file(name) if isinstance(x, Proposal) else x for x in error.remedies
        )
        self.report = replace(self.report, problem=error.with_traceback(None))

    def describe(self, table: RawTable, layout: TableLayout | None = None) -> None:
        """Describe a table's columns in the report, unless an earlier table gave predictions."""
        if layout:
            self.note(*table.notes, *layout.notes)
        if self.submissions:
            return
        self.table = table if self.keeps_table else None
        roles = layout.roles() if layout else {}
        classes = {
            column: name
            for model in (layout.models if layout else ())
            for column, name in zip(model.scores[::-1], (model.classes or ())[::-1], strict=False)
        }
        first_rows, columns = range(min(3, len(table.rows))), []
        for column in table.columns:
            examples = tuple(column.cell(row)[:200] for row in first_rows)
            role = roles.get(column, "ignore")
            columns.append(ColumnReport(column.name, role, examples, classes.get(column)))
        self.report = replace(
            self.report, form=table.form, rows=len(table.rows), columns=tuple(columns)
        )

    def discard_labels(self) -> None:
        """Forget any true labels that were read, and say so."""
        if self.labels or any(own.labels is not None for own in self.submissions):
            self.note(Remark("Its labels are not used, since only the host gives labels."))
        self.labels = []
        self.submissions = [replace(own, labels=None, chances=None) for own in self.submissions]

    def other_roles(self) -> list[Proposal]:
        """Return likely readings of the table in which its columns have other roles."""
        roles = {column.name: column.role for column in self.report.columns}
        predicts = self.file.holds == "predictions"
        found = other_roles(self.table, roles, predicts=predicts) if self.table else ()
        return [proposal.for_file(self.file.name) for proposal in found]


def read_file(
    file: InputFile,
    corrections: Corrections,
    party_files: int,
    earlier: Sequence[Submission] = (),
    *,
    sheets: bool = True,
    details: Details = "all",
) -> FileContents:
    """Return a file's contents. A refusal is not raised, but becomes the report's `problem`.

    `party_files` is the number of files of predictions, and `earlier` is what those read so far
    hold. Without `sheets`, no table is taken for labels because of its column `chance`.
    """
    report = FileReport(file.name, file.place, file.holds)
    contents = FileContents(file, report, keeps_table=file.size * party_files <= 2 * TRIAL_BYTES)
    own = corrections.for_file(file.name, file.holds == "predictions")
    header = False if file.holds == "classes" and own.header is None else own.header

    def preview(head: RawTable, rows: int) -> None:
        if file.holds == "predictions":
            _check_size_early(head, rows, own, 1 if corrections.common_cases else party_files)
        else:
            check_deal_limits(head.place, cases=rows)

    try:
        if file.on_disk and file.size > LARGE_BYTES and details != "all":
            check_text_size(file.place, file.on_disk, header, own.encoding, preview)
        content = file.load()
        if details != "none":
            digest = file.digest or sha256(content).hexdigest()
            contents.report = replace(contents.report, digest=digest)
        for table in read_tables(file.place, content, header, own.encoding, preview):
            names = {column.name for column in table.columns}
            check_text(file.place, ", ".join([table.place, table.part, *sorted(names)]))
            contents.column_names |= names
            contents.report = replace(contents.report, kind=table.kind)
            if table.guessed_encoding:  # noted at once, since it may explain a refusal
                contents.note(guess_note(table.guessed_encoding))
            holds = _table_holds(file, table)
            if sheets and not file.stated and is_sheet(table, own):
                if holds == "predictions" and may_be_scores(table):
                    contents.rows_if_party = len(table.rows)
                holds = "labels"
            if holds is None:
                contents.note(f"Sheet '{table.part}' was skipped.")
            elif holds == "classes":
                contents.classes = listed_classes(table)
                contents.note(Remark("It was read as the class names, in order."))
            elif holds == "labels":
                _read_labels(contents, table, own, [*earlier, *contents.submissions])
            else:
                _read_predictions(contents, table, own, corrections)
    except InputError as error:
        contents.refuse(error)
    if file.ignores_labels and file.holds == "predictions":
        contents.discard_labels()
    return contents


def _table_holds(file: InputFile, table: RawTable) -> Holds | None:
    """Return what a table holds, or None for a sheet that is to be skipped."""
    holds = file.holds
    if table.part and table.kind == "workbook":
        if is_auxiliary(table.part) or _is_prose(table):
            return None
        holds = holds_by_name(table.part) if holds == "predictions" else holds
    return "predictions" if holds == "labels" and not file.stated and _has_scores(table) else holds


def _is_prose(table: RawTable) -> bool:
    cells = [cell for column in table.columns for cell in column.sample if cell]
    return all(cell.count(" ") > 2 for cell in cells) and len(set(cells)) == len(cells)


def _has_scores(table: RawTable) -> bool:
    """Return whether a table named like labels holds a party's scores, and not just features.

    A party may well be called Target or Gold.
    """
    if not any(column.is_fractional for column in table.columns):
        return False
    try:
        layout = find_layout(with_label_roles(table), FileCorrections())
    except InputError:
        return False
    nothing_else = layout.label is None and len(layout.roles()) == len(table.columns)
    groups = [model.scores for model in layout.models if model.scores]
    return any(nothing_else or sums_to_one(g) or names_output(g[0].header) for g in groups)


def _check_size_early(head: RawTable, rows: int, own: FileCorrections, party_files: int) -> None:
    """Refuse a table that is too large from its first rows and its length, before reading it."""
    try:
        layout = find_layout(head.without_blank_rows(), own)
    except InputError:
        return
    width = max((len(model.scores) for model in layout.models), default=0)
    check_deal_limits(head.place, classes=width)
    has_parties = layout.party or any(meaning(column.header) == "party" for column in head.columns)
    repeats_ids = layout.id and 2 * layout.id.distinct <= len(layout.id.cells)
    if not has_parties and not repeats_ids and pivot_classes(head) is head:
        check_deal_limits(head.place, party_files * max(1, len(layout.models)), rows, width)
    elif rows * width > MAX_PROBABILITIES:
        check_deal_limits(head.place, MAX_PARTIES, rows // MAX_PARTIES + 1, width)


def _read_labels(
    contents: FileContents, table: RawTable, own: FileCorrections, parties: Sequence[Submission]
) -> None:
    contents.needs_earlier = True
    contents.describe(table)
    _add_labels(contents, table, find_label_layout(table, own, parties))
    subject = f"Sheet '{table.part}'" if table.part else "It"
    if contents.file.stated or (not table.part and contents.file.name.lower() == "labels"):
        return
    if is_sheet(table, own):
        contents.note(Remark(f"{subject} was read as true labels, because of its column 'chance'."))
    else:
        note = f"{subject} was read as true labels, because of its name."
        is_plain = {"labels", "truth"} & set(words(table.part or contents.file.name))
        contents.note(Remark(note) if is_plain else note)  # a party may be called Target


def _add_labels(contents: FileContents, table: RawTable, layout: TableLayout) -> None:
    check_deal_limits(table.place, cases=len(table.rows))
    if not contents.submissions:
        contents.describe(table, layout)
        contents.report = replace(contents.report, holds="labels")
    labels = LabelFile(contents.file.name, table, layout, contents.file.adds)
    if layout.chance and not any(labels.values.names):
        contents.note("None of its labels is filled in yet.")
    else:
        contents.labels.append(labels)


def _read_predictions(
    contents: FileContents, table: RawTable, own: FileCorrections, corrections: Corrections
) -> None:
    table, file = table.without_blank_rows(), contents.file.name
    if not own.columns:
        table = join_one_hot_labels(join_ranked_classes(pivot_classes(table)))
    contents.report = replace(contents.report, holds="predictions")
    contents.describe(table)  # so that the columns are shown even if their layout is refused
    layout = find_layout(table, own, must_predict=contents.file.stated and not table.part)
    if not layout.models:
        _add_labels(contents, table, layout)
        contents.note("It holds no predictions, and was read as true labels.")
        return
    layout = replace(
        layout, models=tuple(with_weka_classes(m, table.columns) for m in layout.models)
    )
    contents.describe(table, layout)
    for cells in split_by_party(table, layout):
        party = cells.name or file
        contents.parties.append(party)
        check_deal_limits(table.place, parties=len(contents.parties))
        if party not in corrections.drop:
            scale = corrections.files.get(party, own).scale or own.scale
            submission = read_submission(cells, file, scale, corrections)
            classes = corrections.files.get(file, FileCorrections()).classes
            contents.submissions.append(with_vote_classes(submission, classes))
