"""What one party sent, before it is matched with the other parties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.chances import read_chances
from bbshare_core.importing.columns.models import ModelColumns, label_values
from bbshare_core.importing.columns.roles import TableLayout
from bbshare_core.importing.corrections import Corrections, Scale
from bbshare_core.importing.scale.probabilities import ScoreCells, to_probabilities
from bbshare_core.tables.cells import plain_name
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.table import CodedValues, RawColumn, RawTable, text_array
from bbshare_core.tables.vocabulary import meaning, natural_key


@dataclass(frozen=True, eq=False)
class CaseIds:
    """The ids of a file's cases."""

    text: pa.Array
    is_index: bool  # whether they come from a column that a tool added, and not one called an id
    column: RawColumn | None = None

    @cached_property
    def counts_from(self) -> int | None:
        """0 or 1 if the ids only number the rows from there, or else None."""
        first = self.text[0].as_py()
        if first not in ("0", "1"):
            return None
        numbers = pa.array(np.arange(len(self.text)) + int(first)).cast(pa.string())
        return int(first) if self.text.equals(numbers) else None

    @property
    def are_row_numbers(self) -> bool:
        """Whether the ids are row numbers that a tool added, and so identify nothing."""
        return self.is_index and self.counts_from is not None


@dataclass(frozen=True, eq=False)
class Submission:
    """One party's predictions: `scores`, `hard` labels, or a hard label and its confidence."""

    party: str
    file: str
    place: str
    rows: Ints  # each case's row number in the file
    ids: CaseIds | None
    labels: CodedValues | None
    scores: Floats | None = None  # (cases, columns), as probabilities; NaN in a blank row
    scale: Scale | None = None
    columns: tuple[str, ...] = ()  # the names of the score columns
    classes: tuple[str, ...] | None = None  # of the score columns; None if they are not named
    classes_stated: bool = False  # whether the user named the classes
    hard: CodedValues | None = None
    notes: tuple[str, ...] = ()
    flag_header: str = ""  # the header of hard labels that are all 0 or 1, which may name a class
    labels_may_be_predicted: bool = False  # whether their header could also mean predicted labels
    guessed_encoding: str | None = None
    scale_stated: bool = False
    votes: CodedValues | None = None  # its hard labels as written, if it has no scores
    predicted: RawColumn | None = None  # its own predicted label, beside its scores
    spare: tuple[RawColumn, ...] = ()  # the file's unused columns, if it is the only party there
    chances: Floats | None = None  # (cases,): that each label had of being picked
    lines: range | None = None  # the numbers of all its rows, if blank ones were left out

    @cached_property
    def blank(self) -> Bools:
        """Which of its rows have no scores, though others have: (cases,)."""
        if self.scores is None:
            return np.zeros(len(self.rows), dtype=bool)
        return np.isnan(self.scores[:, 0])

    @cached_property
    def width(self) -> int:
        """How many classes have a column. A single column counts only if it is named and all 1."""
        if self.scores is None or self.hard is not None:
            return 0
        is_certain = len(self.classes or ()) == 1 and (self.scores[~self.blank] == 1).all()
        return self.scores.shape[1] if self.scores.shape[1] > 1 or is_certain else 0

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes that the party names, in its predicted labels or else in its headers."""
        return self.hard.names if self.hard else self.classes or ()


@dataclass(frozen=True)
class PartyCells:
    """One party's part of a table: its model's columns, in the rows at `positions`."""

    name: str  # blank if the whole table is one party's
    table: RawTable
    layout: TableLayout
    model: ModelColumns
    positions: Ints


def split_by_party(table: RawTable, layout: TableLayout) -> Iterator[PartyCells]:
    """Yield one party for each value of the party column and each model."""
    groups = {table.part: np.arange(len(table.rows))}
    if layout.party:
        parties = layout.party.values
        _refuse_blank_cell(table, layout.party, "party")
        check_deal_limits(table.place, parties=len(parties.names))
        groups = {n: np.flatnonzero(parties.codes == i) for i, n in enumerate(parties.names)}
    for name, positions in groups.items():
        for model in layout.models:
            suffix = model.name if len(layout.models) > 1 else ""
            party = " ".join(filter(None, (name, suffix)))
            yield PartyCells(party, table, layout, model, positions)


def read_submission(
    cells: PartyCells, file: str, scale: Scale | None, corrections: Corrections
) -> Submission:
    """Return one party's submission. `scale` is the one that the user stated for it."""
    table, layout, model, positions = cells.table, cells.layout, cells.model, cells.positions
    needs_name = cells.name and f"'{cells.name}'" not in table.place
    place = f"{table.place}, party '{cells.name}'" if needs_name else table.place
    check_deal_limits(place, cases=len(positions), classes=len(model.scores))
    chances = read_chances(table, layout.chance, layout.label)
    submission = Submission(
        cells.name or file,
        file,
        place,
        table.rows[positions],
        case_ids(table, layout.id, positions),
        label_values(layout.label).take(positions) if layout.label else None,
        classes_stated=model.classes_stated,
        hard=label_values(model.hard).take(positions) if model.hard else None,
        flag_header=_flag_header(model),
        labels_may_be_predicted=bool(layout.label and meaning(layout.label.header) != "truth"),
        guessed_encoding=table.guessed_encoding,
        scale_stated=scale is not None,
        predicted=_at(layout.predicted, positions) if layout.predicted else None,
        spare=() if layout.party else layout.spare,
        chances=None if chances is None else chances[positions],
        lines=None if layout.party else table.lines,
    )
    if not model.scores:
        return submission
    columns, classes = model.scores, model.classes
    if layout.party and classes:  # in a long table, a class that a party lacks is blank in its rows
        kept = [i for i, column in enumerate(columns) if not _is_blank(column, positions)]
        if 0 < len(kept) < len(columns):
            columns, classes = tuple(columns[i] for i in kept), tuple(classes[i] for i in kept)
    score_cells = ScoreCells(
        place, columns, positions, submission.rows, partial(_other_columns, table, layout)
    )
    scores, scale, notes = to_probabilities(score_cells, scale, corrections)
    names = tuple(column.name for column in columns)
    return replace(
        submission, scores=scores, scale=scale, columns=names, classes=classes, notes=tuple(notes)
    )


def with_vote_classes(submission: Submission, classes: Sequence[str] | None) -> Submission:
    """Give a party that sends only hard labels the stated class for each, in their sorted order."""
    votes = submission.hard
    if votes is None or submission.scores is not None:
        return submission
    if classes is None:
        return replace(submission, votes=votes)
    own = sorted(votes.present, key=natural_key)
    if len(own) != len(classes):
        cause = f"{len(classes)} classes were named for its predicted labels {listing(own)}."
        raise InputError(submission.place, cause, "Name one class for each, in that order.")
    meant = dict(zip(own, classes, strict=True))
    hard = votes.renamed(meant.get(name, name) for name in votes.names)
    return replace(submission, hard=hard, votes=votes, flag_header="", classes_stated=True)


def case_ids(table: RawTable, column: RawColumn | None, positions: Ints) -> CaseIds | None:
    """Return the ids in `column` at these positions, or None if there is no id column."""
    if column is None:
        return None
    _refuse_blank_cell(table, column, "id")
    text = column.text
    has_marks = column.is_numeric and not pc.all(pc.ascii_is_decimal(text)).as_py()
    if has_marks and pc.any(pc.match_substring_regex(text, r"\.0*$|[eE]\+")).as_py():
        text = text_array([plain_name(cell) for cell in text.to_pylist()])
    is_index = not column.header or meaning(column.header) == "index"
    text = text if len(positions) == len(text) else text.take(positions)
    return CaseIds(text, is_index, replace(column, cells=text))


def _at(column: RawColumn, positions: Ints) -> RawColumn:
    is_whole = len(positions) == len(column.cells)
    return column if is_whole else replace(column, cells=column.cells.take(positions))


def _other_columns(table: RawTable, layout: TableLayout) -> str:
    """Return a sentence on the roles of the columns that are not scores."""
    roles = layout.roles()
    named = {c.vector or c.name: roles.get(c, "not used") for c in table.columns}
    others = [f"'{name}' ({role})" for name, role in named.items() if role != "class"]
    more = f" and {len(others) - 12:,} more" if len(others) > 12 else ""
    return f"Its other columns: {', '.join(others[:12])}{more}." if others else ""


def _flag_header(model: ModelColumns) -> str:
    column = model.hard
    if column is None or model.scores or meaning(column.header) or not column.is_whole:
        return ""
    names = set(column.values.present)
    if column.header == "0":  # pandas calls any single column so, and prints a probability as 1.0
        return "0" if names == {"1"} and column.cell(0) != "1" else ""
    return column.header if names <= {"0", "1"} else ""


def _is_blank(column: RawColumn, positions: Ints) -> bool:
    return bool(np.isnan(column.numbers[positions]).all()) and not column.cell(int(positions[0]))


def _refuse_blank_cell(table: RawTable, column: RawColumn, role: str) -> None:
    row = pc.index(column.text, "").as_py()
    if row >= 0:
        fix = f"Give every row its {role}, or delete the row."
        raise InputError(table.cell_place(row, column), f"the {role} is empty.", fix)
