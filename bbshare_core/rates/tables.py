"""Build a study from users' tables.

With an intercept, features are measured from their average over all parties. The intercept is then
the prediction for an average row, and is nearly independent of the slopes.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.errors import InputError, Remedy, broken_text, listing
from bbshare_core.rates.bayes.matrices import (
    check_parameters,
    check_parties,
    undetermined_parameters,
)
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.samples import PartySample
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.columns import RATES_ENCODER, ColumnRoles, assign_roles
from bbshare_core.rates.setup import ColumnChoice
from bbshare_core.tables.features import Texts, UserTable, aligned, open_user_table, read_column
from bbshare_core.valuation.predictions import checked_names

INTERCEPT = "Intercept"
MAX_ROWS = 200_000  # of all parties together

_PRIOR_WIDTH = 2.5  # in the data's own standard deviations


def party_of_file(name: str) -> str:
    """Return the party that a table belongs to by default: its file name without the extension."""
    return PurePath(name).stem.strip() or name


def open_table(
    name: str, content: bytes, party: str | None = None, encoding: str | None = None
) -> UserTable:
    """Read a table for a study. Its rows are `party`'s, unless a party column is chosen."""
    try:
        table = open_user_table(name, content, encoding)
    except UnicodeEncodeError as error:
        raise broken_text(name, error) from error
    check_rows([table], name)
    return replace(table, party=party or party_of_file(name))


def check_rows(tables: Sequence[UserTable], place: str) -> None:
    """Raise an `InputError` about `place` if the tables together have more than `MAX_ROWS`."""
    if (rows := sum(len(table.frame) for table in tables)) > MAX_ROWS:
        raise InputError(
            place,
            f"there are {rows:,} rows, and the limit is {MAX_ROWS:,} in all.",
            "Take the same fraction of each party's rows at random.",
        )


def study_from_tables(
    tables: Sequence[UserTable], columns: ColumnChoice, ignored: Collection[str] = ()
) -> Study:
    """Return the study of the tables' complete rows, under a wide prior on their scale.

    The columns in `ignored` are not features.
    """
    check_rows(tables, "tables")
    tables = aligned(tables)
    roles = assign_roles(tables, columns, ignored)
    owners, party_notes = _owners(tables, roles.party)
    parties = [party for party in dict.fromkeys(owners) if party]
    features, feature_notes = _features(tables, roles)
    parameters = (INTERCEPT, *features) if roles.intercept else tuple(features)
    check_parties(len(parties), f"party column '{roles.party}'" if roles.party else "tables")
    check_parameters(len(parameters), "features", Remedy("feature", "COLUMN"))

    y, target_notes = _target(tables, roles, len(owners))
    x = np.array(list(features.values())).reshape(len(features), len(y)).T
    complete = ~np.isnan(x).any(axis=1) & ~np.isnan(y) & (owners != "")
    row_notes = _dropped_rows(parties, owners, complete)
    x, y, owners = x[complete], y[complete], owners[complete]
    _check_features(x, list(features), roles)
    if roles.intercept:
        x = np.column_stack([np.ones(len(x)), x - x.mean(axis=0)])
    samples = [PartySample(p, roles.model, x[owners == p], y[owners == p]) for p in parties]
    reading_notes = dict.fromkeys(note for table in tables for note in table.notes)
    notes = (*reading_notes, *party_notes, *roles.notes, *feature_notes, *target_notes, *row_notes)
    prior = _default_prior(x, y, roles)
    return Study(
        parameters, tuple(samples), prior, notes=notes, target=roles.target, columns=roles.features
    )


def _owners(tables: Sequence[UserTable], column: str | None) -> tuple[Texts, list[str]]:
    """Return each row's party, from the party column or else from its table, and notes."""
    if column is not None:
        return read_column(tables, column).names()
    names = checked_names((table.party for table in tables), len(tables), "party names")
    return np.repeat(np.array(names, dtype=object), [len(table.frame) for table in tables]), []


def _features(
    tables: Sequence[UserTable], roles: ColumnRoles
) -> tuple[dict[str, Floats], list[str]]:
    """Return each feature's values by its name, and notes on how they were read."""
    if roles.model != "mean":
        features, notes = RATES_ENCODER.encode(tables, roles.features)
        return dict(features), notes
    read = {c: RATES_ENCODER.numbers(tables, c) for c in roles.features}  # categories have no mean
    notes = [note for _, own in read.values() for note in own]
    return {column: numbers for column, (numbers, _) in read.items()}, notes


def _target(tables: Sequence[UserTable], roles: ColumnRoles, rows: int) -> tuple[Floats, list[str]]:
    """Return each row's target, with NaN for a blank, and a note on how it was coded."""
    if roles.target is None:
        return np.zeros(rows), []
    place = f"target '{roles.target}'"
    if roles.model == "linear":
        y, notes = RATES_ENCODER.numbers(tables, roles.target)
        if len(np.unique(y[~np.isnan(y)])) < 2:
            raise InputError(place, "it is constant or empty.", "Choose a column that varies.")
        return y, notes
    words, notes = read_column(tables, roles.target).names()
    levels = sorted(set(words) - {""})
    if len(levels) != 2:
        raise InputError(
            place,
            f"logistic regression needs two different values, and it has {len(levels):,}"
            + (f" ({listing(levels)})." if levels else "."),
            "Give a column of two values, such as 0 and 1, or choose linear regression.",
        )
    if levels != ["0", "1"]:
        notes.append(f"The model predicts the chance that '{roles.target}' is '{levels[1]}'.")
    return np.where(words == "", np.nan, words == levels[1]), notes


def _dropped_rows(parties: Sequence[str], owners: Texts, complete: Bools) -> list[str]:
    """Return a note on the incomplete rows, after checking that every party keeps some."""
    for party in parties:
        if not complete[owners == party].any():
            raise InputError(
                f"party '{party}'",
                "every one of its rows has an empty cell.",
                "Fill them in, or leave out the feature that it does not record.",
            )
    lost = [
        f"{count:,} of " + (f"'{party}'" if party else "no party")
        for party in (*parties, "")
        if (count := int((~complete[owners == party]).sum()))
    ]
    return [f"Rows with an empty cell are left out: {', '.join(lost)}."] if lost else []


def _check_features(x: Floats, names: Sequence[str], roles: ColumnRoles) -> None:
    """Raise an `InputError` if even all parties' rows together cannot separate the features."""
    if not names:
        return
    centred = roles.intercept or roles.model == "mean"
    if len(x) < len(names) + centred:
        raise InputError(
            "tables",
            f"{len(x)} rows in all are too few for {len(names)} features.",
            "Add rows, or choose fewer features.",
        )
    named = np.array(names, dtype=object)
    if len(constant := named[np.ptp(x, axis=0) == 0 if centred else ~x.any(axis=0)]):
        raise InputError(
            f"feature {listing(constant)}",
            "it is constant over all rows, so there is nothing to learn about it.",
            "Leave it out: the model has an intercept." if roles.intercept else "Leave it out.",
        )
    x = x - x.mean(axis=0) if centred else x
    if len(collinear := named[undetermined_parameters(x.T @ x)]):
        raise InputError(
            f"features {listing(collinear)}",
            "they are collinear: one follows from the others, so no rows can tell them apart.",
            "Leave one of them out.",
        )


def _default_prior(x: Floats, y: Floats, roles: ColumnRoles) -> Normal:
    """Return an independent, weakly informative prior, so that the columns' units do not matter."""
    if roles.model == "mean":
        return Normal(x.mean(axis=0), np.diag(1 / (_PRIOR_WIDTH * x.std(axis=0)) ** 2))
    mean, y_square = np.zeros(x.shape[1]), 1.0
    if roles.model == "linear":
        mean[0] = y.mean() if roles.intercept else 0
        y_square = float(((y - mean[0]) ** 2).mean()) or 1
    return Normal(mean, np.diag((x**2).mean(axis=0) / (_PRIOR_WIDTH**2 * y_square)))
