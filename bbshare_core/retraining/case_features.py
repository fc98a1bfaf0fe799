"""Read the shared cases' features from a host's table or array, and match them to the cases."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from bbshare_core.arrays import Ints, read_only
from bbshare_core.datasets.labelled_table import NETWORK_ENCODER, feature_columns, feature_matrix
from bbshare_core.errors import InputError, counted, listing
from bbshare_core.importing.alignment.cases import find_ids
from bbshare_core.importing.report import Notes
from bbshare_core.retraining.partial import MIN_CASES
from bbshare_core.tables.features import UserTable, read_column
from bbshare_core.tables.table import text_array
from bbshare_core.tables.vocabulary import meaning
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import Predictions

_FEWEST_LABELS = 20  # with fewer, a feature may equal the label by chance
_COMPARED_CASES = 500
_SPELLINGS = 10  # the most that a column of labels is taken to have for each class


@dataclass(frozen=True)
class MatchedFeatures:
    """The features of a deal's cases, and how they were taken from a table."""

    features: Features
    columns: tuple[str, ...]  # those in use
    usual: tuple[str, ...]  # those that are in use by default
    offered: tuple[str, ...]  # those that can be chosen
    notes: list[str]


def match_features(table: UserTable, predictions: Predictions) -> tuple[Features, list[str]]:
    """Return the default features of the deal's cases, and notes on what was inferred."""
    matched = match_columns(table, predictions)
    return matched.features, matched.notes


def match_columns(
    table: UserTable,
    predictions: Predictions,
    ignored: Collection[str] = (),
    kept: Collection[str] = (),
) -> MatchedFeatures:
    """Return the features of the deal's cases, without the columns `ignored` and with `kept`.

    Rows of other cases are ignored. A column that gives away the label is always left out.
    """
    id_column, rows, notes = _rows_of_cases(table, predictions)
    cases = table.take(rows)
    answers = [
        c for c in cases.frame.columns if c != id_column and _is_label(cases, c, predictions)
    ]
    if answers:
        notes.append(f"Not used as features (they hold the true label): {listing(answers)}.")
    taken = [*filter(None, [id_column]), *answers]
    columns, column_notes = feature_columns([cases], taken, ignored, kept)
    values, cell_notes = feature_matrix([cases], columns)
    _refuse_predictions(table.name, values, predictions)
    return MatchedFeatures(
        Features(PurePath(table.name).name, read_only(values), predictions.case_ids),
        columns,
        NETWORK_ENCODER.default_columns([cases], taken)[0] if ignored or kept else columns,
        tuple(column for column in cases.frame.columns if column not in taken),
        [*table.notes, *notes, *column_notes, *cell_notes],
    )


def case_cells(table: UserTable, predictions: Predictions, cases: Ints) -> dict[str, list[str]]:
    """Return the text of the table's cells for the cases at these positions, by column."""
    id_column, rows, _ = _rows_of_cases(table, predictions)
    shown = table.take(rows[cases])
    columns = (column for column in table.frame.columns if column != id_column)
    return {column: read_column([shown], column).texts.tolist() for column in columns}


def _rows_of_cases(
    table: UserTable, predictions: Predictions
) -> tuple[str | None, Ints, list[str]]:
    """Return the id column, each case's row, and notes. Without ids, rows are taken in order."""
    columns = list(table.frame.columns)
    named = [column for column in columns if meaning(column) == "id"]
    possible = named or [
        column for column in columns if column == columns[0] or meaning(column) in ("key", "index")
    ]
    found = {column: _find(table, column, predictions) for column in possible}
    column = max(found, key=lambda column: (found[column][0] >= 0).sum())
    rows, notes = found[column]
    if not named and meaning(column) != "key" and (rows >= 0).mean() < 0.5:
        if len(table.frame) != predictions.cases:
            raise InputError(
                table.name,
                f"it has no column of the cases' ids, and {counted(len(table.frame), 'row')} for "
                f"{counted(predictions.cases, 'case')}.",
                "Add a column 'id' with the ids that the predictions use.",
            )
        note = "It has no ids, so its rows are taken to be the cases in the predictions' order."
        return None, np.arange(predictions.cases), [note]
    place, ids = f"{table.name}, column '{column}'", read_column([table], column).texts
    if len(missing := np.flatnonzero(rows < 0)):
        raise InputError(
            place,
            f"it lacks the ids of {len(missing):,} of the {predictions.cases:,} shared cases: "
            f"{listing(predictions.case_ids[case] for case in missing.tolist())}.",
            "Give every shared case a row, under the id that the predictions use.",
        )
    repeated = table.frame[column].duplicated(keep=False).to_numpy()[rows]
    if repeated.any():
        cause = f"it repeats the ids {listing(ids[rows[repeated]])}."
        raise InputError(place, cause, "Give each case one row.")
    return column, rows, notes


def _find(table: UserTable, column: str, predictions: Predictions) -> tuple[Ints, list[str]]:
    notes, ids = Notes(), text_array(read_column([table], column).texts.tolist())
    return find_ids(text_array(predictions.case_ids), ids, notes), list(notes.general())


def _is_label(cases: UserTable, column: str, predictions: Predictions) -> bool:
    """Return whether a column is named as the truth, or matches the known labels one to one."""
    known = predictions.labelled
    labels = predictions.labels[known]
    if len(labels) < _FEWEST_LABELS or labels.min() == labels.max():
        return meaning(column) in ("truth", "label")
    if cases.frame[column].iloc[known].nunique() > _SPELLINGS * len(predictions.classes):
        return False
    names = read_column([cases], column).names(predictions.classes)[0][known]
    if (names != "").sum() >= _FEWEST_LABELS and len(set(names)) > len(set(labels.tolist())):
        names, labels = names[names != ""], labels[names != ""]  # it may lack some labels
    pairs = set(zip(names.tolist(), labels.tolist(), strict=True))
    return len(pairs) == len(set(names)) == len(set(labels.tolist())) > 1


def _refuse_predictions(place: str, values: np.ndarray, predictions: Predictions) -> None:
    """Refuse a party's own output, from which the others would learn without any reward."""
    for party, name in enumerate(predictions.parties):
        cases = np.flatnonzero(predictions.answered[party])[:_COMPARED_CASES]
        sample, own = values[cases], predictions.probabilities[party, cases, -1:]
        if len(cases) < min(MIN_CASES, predictions.cases):  # so few may match by chance
            continue
        if len(np.unique(own)) > 2 and (np.abs(sample - own) < 1e-3 * np.ptp(own)).all(0).any():
            raise InputError(
                place,
                f"it holds the predictions of '{name}', which are not features.",
                "Give the cases' inputs: what every party's model was shown.",
            )
