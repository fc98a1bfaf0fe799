"""From users' tables to a study.

With an intercept, features are measured from their average over all parties, so the intercept is
the prediction for an average row and is nearly independent of the slopes.
"""

from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.errors import InputError, listing
from bbshare_core.rates.bayes.matrices import MAX_PARAMETERS, blind_spots, check_size
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.samples import Model, Sample
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.cells import (
    Table,
    Texts,
    aligned,
    check_rows,
    holds_numbers,
    numbers,
    texts,
)
from bbshare_core.rates.columns import Roles, assign_roles
from bbshare_core.rates.setup import Columns
from bbshare_core.valuation.predictions import checked_names

INTERCEPT = "Intercept"

_PRIOR_WIDTH = 2.5  # in the data's own standard deviations


def study_from_tables(tables: Sequence[Table], columns: Columns) -> Study:
    """Rows with an empty cell are left out, with a note. The prior is wide, to the data's scale."""
    check_rows(sum(len(table.frame) for table in tables), "tables")
    tables = aligned(tables)
    roles = assign_roles(tables, columns)
    owners = _owners(tables, roles.party)
    parties = [party for party in dict.fromkeys(owners) if party]
    features: dict[str, Floats] = {}
    for column in roles.features:
        features |= _feature(tables, column, roles.model)
    place = f"party column '{roles.party}'" if roles.party else "tables"
    check_size(len(parties), 1, place)
    check_size(2, len(features) + roles.intercept, "features")

    y, target_notes = _target(tables, roles, len(owners))
    x = np.array(list(features.values())).reshape(len(features), len(y)).T
    complete = ~np.isnan(x).any(axis=1) & ~np.isnan(y) & (owners != "")
    row_notes = _dropped_rows(parties, owners, complete)
    x, y, owners = x[complete], y[complete], owners[complete]
    _check_features(x, list(features), roles)
    if roles.intercept:
        x = np.column_stack([np.ones(len(x)), x - x.mean(axis=0)])
    samples = [Sample(name, roles.model, x[owners == name], y[owners == name]) for name in parties]
    reading_notes = dict.fromkeys(note for table in tables for note in table.notes)
    return Study(
        (INTERCEPT,) * roles.intercept + tuple(features),
        tuple(samples),
        _default_prior(x, y, roles),
        notes=(*reading_notes, *roles.notes, *target_notes, *row_notes),
    )


def _owners(tables: Sequence[Table], column: str | None) -> Texts:
    if column is not None:
        return texts(tables, column)
    names = checked_names((table.party for table in tables), len(tables), "party names")
    return np.repeat(np.array(names, dtype=object), [len(table.frame) for table in tables])


def _feature(tables: Sequence[Table], column: str, model: Model) -> dict[str, Floats]:
    """A column of categories becomes one 0/1 feature for each but the first."""
    if holds_numbers(tables, column) or model == "mean":
        return {column: numbers(tables, column)}
    words = texts(tables, column)
    levels = sorted(set(words) - {""})
    if not 2 <= len(levels) <= MAX_PARAMETERS:
        raise InputError(
            f"feature '{column}'",
            f"it holds no numbers, and {len(levels):,} different texts.",
            f"Leave it out, or make it numbers or 2 to {MAX_PARAMETERS} categories.",
        )
    return {
        f"{column} = {level}": np.where(words == "", np.nan, words == level) for level in levels[1:]
    }


def _target(tables: Sequence[Table], roles: Roles, rows: int) -> tuple[Floats, list[str]]:
    if roles.target is None:
        return np.zeros(rows), []
    place = f"target '{roles.target}'"
    if roles.model == "linear":
        y = numbers(tables, roles.target)
        if len(np.unique(y[~np.isnan(y)])) < 2:
            raise InputError(place, "it is constant or empty.", "Choose a column that varies.")
        return y, []
    words = texts(tables, roles.target)
    levels = sorted(set(words) - {""})
    if len(levels) != 2:
        raise InputError(
            place,
            f"logistic regression needs two different values, and it has {len(levels):,}"
            + (f" ({listing(levels)})." if levels else "."),
            "Give a column of two values, such as 0 and 1, or choose linear regression.",
        )
    notes = [f"The model predicts the chance that '{roles.target}' is '{levels[1]}'."]
    return np.where(words == "", np.nan, words == levels[1]), [] if levels == ["0", "1"] else notes


def _dropped_rows(parties: Sequence[str], owners: Texts, complete: Bools) -> list[str]:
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


def _check_features(x: Floats, names: Sequence[str], roles: Roles) -> None:
    """Refuse features that not even all parties' rows together can tell apart."""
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
            "Leave it out." + " The model already has an intercept." * roles.intercept,
        )
    x = x - x.mean(axis=0) if centred else x
    if len(collinear := named[blind_spots(x.T @ x)]):
        raise InputError(
            f"features {listing(collinear)}",
            "they are collinear: one follows from the others, so no rows can tell them apart.",
            "Leave one of them out.",
        )


def _default_prior(x: Floats, y: Floats, roles: Roles) -> Normal:
    """Independent and weakly informative, so that no result depends on the columns' units."""
    if roles.model == "mean":
        return Normal(x.mean(axis=0), np.diag(1 / (_PRIOR_WIDTH * x.std(axis=0)) ** 2))
    mean, y_square = np.zeros(x.shape[1]), 1.0
    if roles.model == "linear":
        mean[0] = y.mean() if roles.intercept else 0
        y_square = float(((y - mean[0]) ** 2).mean()) or 1
    return Normal(mean, np.diag((x**2).mean(axis=0) / (_PRIOR_WIDTH**2 * y_square)))
