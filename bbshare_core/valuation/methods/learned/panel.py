"""The cases that `learned` is fitted on, and their folds, chosen by content and not by position.

A seeded shuffle would make the shares depend on the order of the rows. Here cases are ranked by
integer hashes that no reordering of parties, cases or classes changes, on any machine, and every
k-th is taken. Identical cases are interchangeable and get successive ranks; cases that differ only
by a symmetry of the whole deal get one rank, and so are treated alike.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Ints
from bbshare_core.valuation.predictions import UNLABELLED, Predictions
from bbshare_core.valuation.votes import is_top

FOLDS = 5
# The panel is bounded, so the time of all else is linear in the cases.
MOST_CASES = 5_000
_MOST_PROBABILITIES = 6_000_000

_Hashes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Panel:
    cases: Ints  # positions in the deal; labelled cases come first
    labels: Ints  # of the first cases
    folds: Ints  # likewise; each fold gets its part of every class


def choose_panel(predictions: Predictions) -> Panel:
    parties, _, classes = predictions.probabilities.shape
    room = min(MOST_CASES, _MOST_PROBABILITIES // (parties * classes))
    ranks = _ranks(predictions)
    known = _spread(np.flatnonzero(predictions.labelled), ranks, room)
    others = _spread(np.flatnonzero(~predictions.labelled), ranks, room - len(known))
    folds = _dense(ranks[known]) % FOLDS
    return Panel(np.concatenate([known, others]), predictions.labels[known], folds)


def _spread(cases: Ints, ranks: Ints, room: int) -> Ints:
    """About `room` of `cases`, evenly spaced by rank."""
    if len(cases) <= max(room, 0):
        return cases
    chosen: Ints = cases[_dense(ranks[cases]) * room % len(cases) < room]
    return chosen


def _dense(ranks: Ints) -> Ints:
    return np.unique(ranks, return_inverse=True)[1]


def _ranks(predictions: Predictions) -> Ints:
    """By label, then votes, then probabilities: a party that sharpens moves few cases."""
    probabilities, labels = predictions.probabilities, predictions.labels
    parties, cases, classes = probabilities.shape
    tallies = np.array([is_top(table).sum(axis=0) for table in probabilities], dtype=np.uint64)
    counts = np.bincount(labels[labels != UNLABELLED], minlength=classes).astype(np.uint64)
    class_hashes = _mix(_mix(tallies).sum(axis=0) + counts)
    cell_hashes = _mix(_mix(_mix(tallies + class_hashes).sum(axis=1))[:, None] + class_hashes)
    by_position = _mix(np.arange(parties * classes, dtype=np.uint64)).reshape(parties, classes)
    by_votes, by_values, identity = np.zeros((3, cases), dtype=np.uint64)
    for table, cells, positions in zip(probabilities, cell_hashes, by_position, strict=True):
        values = _mix(table.view(np.uint64) >> np.uint64(28))  # the first seven digits or so
        by_votes += (is_top(table) * cells).sum(axis=1)
        by_values += _mix(values + cells).sum(axis=1)
        identity += _mix(values + positions).sum(axis=1)
    repeat = _repeats(identity + labels.astype(np.uint64))
    keys = np.array([repeat, by_values, by_votes, class_hashes[labels] * (labels != UNLABELLED)])
    order = np.lexsort(keys)
    ranks = np.zeros(cases, dtype=np.int64)
    ranks[order[1:]] = np.cumsum((keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
    return ranks


def _repeats(keys: _Hashes) -> _Hashes:
    """How many equal keys come before each."""
    order = np.argsort(keys, kind="stable")
    repeats = np.empty(len(keys), dtype=np.uint64)
    repeats[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return repeats


def _mix(values: _Hashes) -> _Hashes:
    """The SplitMix64 scrambler. Sums of hashes wrap around, so their order does not matter."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    hashes: _Hashes = mixed ^ (mixed >> np.uint64(31))
    return hashes
