"""Finding the order of a party's classes that fits other evidence, such as labels, best."""

from math import lgamma

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.tables.table import sample_rows
from bbshare_core.valuation.predictions import UNLABELLED

_SAMPLE_VALUES = 100_000
_SMALLEST_GAIN = 0.1  # as a part of the best order's fit
_FEWEST_FOR_ACCURACY = 20


def best_pairs(fit: Floats) -> dict[int, int]:
    """Return the column for each row of `fit` that gives the largest sum. None is used twice."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(fit, maximize=True)
    return dict(zip(rows.tolist(), columns.tolist(), strict=True))


def fit_by_label(table: Floats, labels: Ints, count: int) -> Floats:
    """Return how far each column is above its mean where each label is given: (count, columns)."""
    fit = np.zeros((count, table.shape[1]))
    np.add.at(fit, labels, table - table.mean(axis=0))
    return fit


def mean_answer(tables: Floats) -> tuple[Floats, Bools]:
    """Return the mean of the answers to each case, and which cases have any.

    `tables` is (parties, cases, classes), and 0 where a party has no answer.
    """
    counts = tables.any(axis=2).sum(axis=0)
    return tables.sum(axis=0) / np.maximum(counts, 1)[:, None], counts > 0


def labelled_sample(table: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """Return enough of the rows of `table` (cases, classes) that have a label, and their labels."""
    rows = np.flatnonzero(labels != UNLABELLED)
    rows = rows[sample_rows(len(rows), max(2000, _SAMPLE_VALUES // table.shape[1]))]
    return table[rows], labels[rows]


def better_order(table: Floats, labels: Ints) -> list[int] | None:
    """Return the class that each column of `table` (cases, classes) really is for, or else None.

    The columns that move must now be near chance or worse for their classes, and fit the new ones
    better than the best of all orders would with unrelated labels, but once in about 1,000 times.
    """
    table, labels = labelled_sample(table, labels)
    count = table.shape[1]
    # Some order fits any predictions to classes with one label each, so only repeats are evidence.
    if not 2 <= len(np.unique(labels)) <= (1 - _SMALLEST_GAIN) * len(labels):
        return None
    fit = fit_by_label(table, labels, count).T
    most = fit.max(axis=1).sum()
    bound = min(most, fit.max(axis=0).sum())  # no order uses a column or a class twice
    if most < 1e-9 or bound - np.trace(fit) < _SMALLEST_GAIN * most:
        return None
    pairs = best_pairs(fit + 1e-9 * np.eye(count))
    order = np.array([pairs[column] for column in range(count)])
    moved = np.flatnonzero(order != np.arange(count))
    gain = (fit[moved, order[moved]] - fit[moved, moved]).sum()
    if gain < _SMALLEST_GAIN * most or fit[moved, moved].sum() > 0.2 * gain:
        return None
    change = table[:, order.argsort()] - table
    change -= change.mean(axis=0)
    choices = lgamma(count + 1) - lgamma(count - len(moved) + 1)  # log of the ways to move so many
    is_clear = _surprise(change, labels, gain) > 4 + choices
    # Few labels of a rare class cannot show how cases are ranked, but they do show its rate.
    is_opposite = count == 2 and (table.argmax(axis=1) == labels).mean() < 0.25
    return (
        order.tolist()
        if is_clear or (is_opposite and len(labels) >= _FEWEST_FOR_ACCURACY)
        else None
    )


def _surprise(change: Floats, labels: Ints, gain: float) -> float:
    """Return minus the log of the chance that unrelated labels would pick `gain` from `change`.

    `change` is (cases, classes), with columns that sum to 0. The normal approximation is far too
    bold where a few of many classes get all the probability, so Chernoff's bound must agree.
    """
    present, counts = np.unique(labels, return_counts=True)
    change, rates = change[:, present], counts / len(labels)
    variance = max((change**2 @ rates - (change @ rates) ** 2).sum(), 1e-18)
    top = change.max(axis=1)
    bounds = [
        slope * (gain - top.sum()) - np.log(np.exp(slope * (change - top[:, None])) @ rates).sum()
        for slope in gain / variance * np.geomspace(1e-3, 4, 25)
    ]
    return float(min(gain**2 / (2 * variance), max(bounds)))
