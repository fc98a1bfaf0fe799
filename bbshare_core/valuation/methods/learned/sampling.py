"""The sample of cases that `learned` is fitted on, and its cross-validation folds.

Cases are chosen by their content, because a seeded shuffle would make the shares depend on the
order of the rows. They are ranked by integer hashes, which are the same on every machine and under
any reordering of parties, cases or classes, and every k-th case is taken. Identical cases are
interchangeable and get successive ranks. Cases that differ only by a symmetry of the whole deal get
the same rank, so they are treated alike.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Ints, blocks
from bbshare_core.parallel import in_parallel
from bbshare_core.valuation.predictions import UNLABELLED, Predictions
from bbshare_core.valuation.votes import is_top

FOLDS = 5
# Bounding the sample keeps the total time linear in the number of cases.
MAX_SAMPLE_CASES = 5_000
_MAX_PROBABILITIES = 6_000_000
_BLOCK_VALUES = 50_000  # hashed at once, which keeps them in a core's cache

_Hashes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class FittingSample:
    """The cases that the model is fitted on."""

    cases: Ints  # positions in the deal; labelled cases come first
    labels: Ints  # the labels of those first cases
    folds: Ints  # their folds, stratified by class


def sample_size(predictions: Predictions) -> int:
    """Return how many cases the sample may hold."""
    return min(MAX_SAMPLE_CASES, _MAX_PROBABILITIES // predictions.probabilities[:, 0].size)


def choose_sample(predictions: Predictions) -> FittingSample:
    """Return the cases to fit on. Labelled cases take priority if there are too many."""
    size = sample_size(predictions)
    ranks = _ranks(predictions)
    known = _evenly_spaced(np.flatnonzero(predictions.labelled), ranks, size)
    others = _evenly_spaced(np.flatnonzero(~predictions.labelled), ranks, size - len(known))
    folds = _dense_ranks(ranks[known]) % FOLDS
    return FittingSample(np.concatenate([known, others]), predictions.labels[known], folds)


def _evenly_spaced(cases: Ints, ranks: Ints, size: int) -> Ints:
    """Return about `size` of `cases`, evenly spaced by rank."""
    if len(cases) <= max(size, 0):
        return cases
    return cases[_dense_ranks(ranks[cases]) * size % len(cases) < size]


def _dense_ranks(ranks: Ints) -> Ints:
    return np.unique(ranks, return_inverse=True)[1]


def _ranks(predictions: Predictions) -> Ints:
    """Rank the cases by label, then by a hash of the votes, then by a hash of the probabilities.

    Votes come before probabilities so that a party that sharpens its output moves few cases.
    """
    probabilities, labels = predictions.probabilities, predictions.labels
    parties, cases, classes = probabilities.shape
    top = np.array([is_top(table) for table in probabilities])
    tallies = np.einsum("pck->pk", top, dtype=np.uint64)
    counts = np.bincount(labels[labels != UNLABELLED], minlength=classes).astype(np.uint64)
    class_hashes = _hash(_hash(tallies).sum(axis=0) + counts)
    cell_hashes = _hash(_hash(_hash(tallies + class_hashes).sum(axis=1))[:, None] + class_hashes)
    by_position = _hash(np.arange(parties * classes, dtype=np.uint64)).reshape(parties, classes)
    by_votes, by_values, identity = np.zeros((3, cases), dtype=np.uint64)

    def add_hashes(rows: slice) -> None:
        values = _hash(probabilities[:, rows].view(np.uint64) >> np.uint64(28))  # about 7 digits
        by_votes[rows] = np.einsum("pck,pk->c", top[:, rows], cell_hashes)
        by_values[rows] = np.einsum("pck->c", _hash(values + cell_hashes[:, None]))
        identity[rows] = np.einsum("pck->c", _hash(values + by_position[:, None]))

    in_parallel(add_hashes, blocks(cases, _BLOCK_VALUES // (parties * classes)))
    repeat = _repeats(identity + labels.astype(np.uint64))
    keys = np.array([repeat, by_values, by_votes, class_hashes[labels] * (labels != UNLABELLED)])
    order = np.lexsort(keys)
    ranks = np.zeros(cases, dtype=np.int64)
    ranks[order[1:]] = np.cumsum((keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
    return ranks


def _repeats(keys: _Hashes) -> _Hashes:
    """Return how many equal keys come before each key."""
    order = np.argsort(keys, kind="stable")
    repeats = np.empty(len(keys), dtype=np.uint64)
    repeats[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return repeats


def _hash(values: _Hashes) -> _Hashes:
    """Apply the SplitMix64 hash. Sums of hashes wrap around, so they do not depend on order."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    hashes: _Hashes = mixed ^ (mixed >> np.uint64(31))
    return hashes
