"""What one party sent, before it is matched with the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError
from bbshare_core.importing.columns.models import Model, is_weka, weka_name
from bbshare_core.importing.columns.roles import Layout
from bbshare_core.importing.corrections import Scale
from bbshare_core.importing.scale.detection import Scores, as_probabilities
from bbshare_core.tables.cells import Column, Table, Values, plain_name, text_array
from bbshare_core.tables.limits import check_at_most
from bbshare_core.tables.words import meaning


@dataclass(frozen=True, eq=False)
class Ids:
    text: pa.Array
    is_index: bool  # from a column that a tool adds by itself, rather than one called an id

    @cached_property
    def counts_from(self) -> int | None:
        """0 or 1 where the ids only number the rows."""
        first = self.text[0].as_py()
        if first not in ("0", "1"):
            return None
        numbers = pa.array(np.arange(len(self.text)) + int(first)).cast(pa.string())
        return int(first) if self.text.equals(numbers) else None

    @property
    def says_nothing(self) -> bool:
        return self.is_index and self.counts_from is not None


@dataclass(frozen=True, eq=False)
class Submission:
    """It has `scores`, or `hard` labels, or both: then the one score is the label's confidence."""

    party: str
    file: str
    place: str
    rows: Ints  # each case's row in the file
    ids: Ids | None
    labels: Values | None
    scores: Floats | None = None  # (cases, columns), as probabilities
    scale: Scale | None = None
    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] | None = None  # as in `Model`
    stated: bool = False
    hard: Values | None = None
    notes: tuple[str, ...] = ()
    flags_header: str = ""  # of hard labels that are all 0 or 1, and may be a class's column
    unsure_labels: bool = False  # their header could as well mean the predicted label

    @cached_property
    def width(self) -> int:
        """How many classes have a column. A lone column counts only if it is named and sure."""
        if self.scores is None or self.hard is not None:
            return 0
        sure = self.classes is not None and len(self.classes) == 1 and (self.scores == 1).all()
        return self.scores.shape[1] if self.scores.shape[1] > 1 or sure else 0


@dataclass(frozen=True)
class Part:
    """One party's rows and columns in a table."""

    name: str  # blank where the table is all one party's
    model: Model
    positions: Ints


def parts_of(table: Table, layout: Layout) -> Iterator[Part]:
    groups = {"": np.arange(len(table.rows))}
    if layout.party:
        parties = layout.party.values
        _refuse_blank(table, layout.party, "party")
        check_at_most(table.place, parties=len(parties.names))
        groups = {n: np.flatnonzero(parties.codes == i) for i, n in enumerate(parties.names)}
    for name, positions in groups.items():
        for model in layout.models:
            own = model.name if len(layout.models) > 1 else ""
            yield Part(" ".join(filter(None, (name or table.part, own))), model, positions)


def submission_of(
    table: Table, layout: Layout, part: Part, file: str, scale: Scale | None, renormalize: bool
) -> Submission:
    model, positions = part.model, part.positions
    named = part.name and f"'{part.name}'" not in table.place
    place = f"{table.place}, party '{part.name}'" if named else table.place
    check_at_most(place, cases=len(positions), classes=len(model.scores))
    submission = Submission(
        part.name or file,
        file,
        place,
        table.rows[positions],
        ids_of(table, layout.id, positions),
        values_of(layout.label).take(positions) if layout.label else None,
        hard=values_of(model.hard).take(positions) if model.hard else None,
        flags_header=_flags_header(model),
        unsure_labels=layout.label is not None and meaning(layout.label.header) != "truth",
    )
    if not model.scores:
        return submission
    # In a long table, a class that a party lacks is blank in all of its rows.
    kept = [
        position
        for position, column in enumerate(model.scores)
        if not (layout.party and model.classes and _is_blank(column, positions))
    ] or list(range(len(model.scores)))
    columns = tuple(model.scores[position] for position in kept)
    classes = model.classes
    if classes and len(kept) < len(model.scores):
        classes = tuple(classes[position] for position in kept)
    scores = Scores(place, columns, positions, submission.rows)
    values, found, notes = as_probabilities(scores, scale, renormalize)
    return replace(
        submission,
        scores=values,
        scale=found,
        columns=tuple(column.name for column in columns),
        classes=classes,
        stated=model.stated,
        notes=tuple(notes),
    )


def ids_of(table: Table, column: Column | None, positions: Ints) -> Ids | None:
    if column is None:
        return None
    _refuse_blank(table, column, "id")
    text = column.text
    if column.is_numeric and pc.any(pc.match_substring_regex(text, r"\.0*$|[eE]\+")).as_py():
        text = text_array([plain_name(cell) for cell in text.to_pylist()])
    is_index = not column.header or meaning(column.header) == "index"
    return Ids(text if len(positions) == len(text) else text.take(positions), is_index)


def values_of(column: Column) -> Values:
    values = column.values
    return values.renamed(map(weka_name, values.names)) if is_weka(column) else values


def _flags_header(model: Model) -> str:
    column = model.hard
    if column is None or model.scores or meaning(column.header) or not column.is_whole:
        return ""
    names = set(column.values.names)
    if column.header == "0":  # pandas calls any lone column so, and prints a probability as 1.0
        return "0" if names == {"1"} and column.cell(0) != "1" else ""
    return column.header if names <= {"0", "1"} else ""


def _is_blank(column: Column, positions: Ints) -> bool:
    return bool(np.isnan(column.numbers[positions]).all()) and not column.cell(int(positions[0]))


def _refuse_blank(table: Table, column: Column, what: str) -> None:
    row = pc.index(column.text, "").as_py()
    if row >= 0:
        raise InputError(
            f"{table.place}, row {table.rows[row]}, column '{column.name}'",
            f"the {what} is empty.",
            f"Give every row its {what}, or delete the row.",
        )
