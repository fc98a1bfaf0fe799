"""The checks on the arrays from which `Predictions` are made."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bbshare_core.arrays import Bools, Floats, Ints, read_only
from bbshare_core.errors import InputError, counted, listing

UNLABELLED = -1
SMALLEST_CHANCE = 1e-12  # of having been picked for labelling
_ROW_SUM_SLACK = 0.01


def normalise_rows(table: Floats, party: str, ids: Sequence[str]) -> None:
    """Check one party's (cases, classes) table, and scale its rows in place to sum to 1."""

    def error_in(bad: ArrayLike, cause: str, fix: str) -> InputError:
        cases = listing(ids[row] for row in np.flatnonzero(bad).tolist())
        return InputError(f"party '{party}', case {cases}", cause, fix)

    if not 0 <= table.min() <= table.max() < np.inf:
        bad = ~(np.isfinite(table) & (table >= 0)).all(axis=1)
        cause = "a probability is negative or not a finite number."
        raise error_in(bad, cause, "Give numbers between 0 and 1.")
    sums = table.sum(axis=1)
    if (bad := np.abs(sums - 1) > _ROW_SUM_SLACK + 1e-9).any():
        cause = f"the probabilities sum to {sums[bad][0]:.4g}, not 1."
        raise error_in(bad, cause, "Give one probability per class, summing to 1.")
    # Rows that already sum to 1 are left untouched, so that saving and loading keeps the digest.
    inexact = np.abs(sums - 1) > 1e-12
    if inexact.any():
        table /= np.where(inexact, sums, 1.0)[:, None]


def checked_labels(labels: ArrayLike | None, cases: int, classes: int) -> Ints:
    """Return each case's class index, or UNLABELLED."""
    if labels is None:
        return np.full(cases, UNLABELLED, dtype=np.int64)
    given = np.asarray(labels)
    fix = f"Give one class index (0 to {classes - 1}) per case, or -1 for an unlabelled one."
    if given.shape != (cases,):
        raise InputError("labels", f"their shape is {given.shape} for {cases:,} cases.", fix)
    if given.dtype.kind not in "iufb":
        raise InputError("labels", "they are not numbers.", fix)
    unknown = ~np.isin(given, np.arange(UNLABELLED, classes))
    if unknown.any():
        raise InputError("labels", f"no class has index {listing(np.unique(given[unknown]))}.", fix)
    return given.astype(np.int64)


def checked_answers(answered: ArrayLike | None, parties: Sequence[str], cases: int) -> Bools:
    """Return which cases each party answered. A party must answer at least one."""
    given = np.ones((len(parties), cases), np.bool_) if answered is None else np.asarray(answered)
    if given.shape != (len(parties), cases) or given.dtype.kind != "b":
        cause = f"it is an array of {given.dtype} with shape {given.shape}."
        raise InputError("answered", cause, "Give True or False for each party and case.")
    if silent := [name for name, own in zip(parties, given, strict=True) if not own.any()]:
        raise InputError(f"party {listing(silent)}", "it answered no case.", "Leave it out.")
    return given


def checked_chances(chances: ArrayLike | None, labels: Ints) -> Floats | None:
    """Return the chances of the labelled cases, as `Predictions.chances` holds them."""
    if chances is None:
        return None
    given = np.asarray(chances)
    fix = "Give each case a number above 0 and at most 1, or NaN for a random pick."
    if given.shape != labels.shape or given.dtype.kind not in "iuf":
        raise InputError("chances", f"they are not {counted(len(labels), 'number')}.", fix)
    kept = np.where(labels == UNLABELLED, np.nan, given.astype(np.float64))
    if (impossible := (kept < SMALLEST_CHANCE) | (kept > 1)).any():
        raise InputError("chances", f"one is {kept[impossible][0]:g}.", fix)
    return any_chances(kept)


def any_chances(chances: Floats) -> Floats | None:
    """Return the chances, or None if no case has one."""
    return None if np.isnan(chances).all() else read_only(chances)
