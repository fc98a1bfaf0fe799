"""A second opinion: Shapley values of the game in which a coalition is worth its accuracy.

A coalition predicts the mean of its members' answers and is scored on the labelled cases. Without
an answer it guesses at random among the K classes, so the empty one is worth 1/K. The values sum to
the accuracy of the plain mean minus 1/K. They can be negative and they reward overconfidence, so
they are shown only for comparison and do not affect payments.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints, blocks, read_only
from bbshare_core.errors import InputError
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.shapley import coalitions, shapley_values
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import Z95
from bbshare_core.valuation.votes import hits, on_label

# Work is measured in additions of single probabilities.
_EXACT_PARTIES, _EXACT_WORK = 18, 4_000_000_000
_SAMPLED_WORK, _MIN_PAIRS, _MAX_PAIRS = 400_000_000, 10, 1_000
_INNER_PARTIES = 7
_BLOCK_SIZE = 4_000_000


@dataclass(frozen=True, eq=False)
class SecondOpinion:
    """Each party's Shapley value in the accuracy game."""

    values: Floats  # (parties,), in units of accuracy
    margins: Floats  # (parties,): half the width of a 95% interval for the sampling; 0 if exact
    orders: int | None  # how many permutations of the parties were sampled; None if exact
    empty_value: float


@cached_by_digest(32)
def second_opinion(predictions: Predictions, progress: Progress = ignore_progress) -> SecondOpinion:
    """Return the Shapley values: exact if that is fast enough, and sampled otherwise."""
    if not predictions.label_count:
        cause = "it measures accuracy, and no case has a label."
        raise InputError("second opinion", cause, "Add labels.")
    known = labelled_cases(predictions)
    probabilities, labels = predictions.sent(0.0)[:, known.cases], known.labels
    parties, cases, classes = probabilities.shape
    if parties <= _EXACT_PARTIES and 2**parties * cases * classes <= _EXACT_WORK:
        values = shapley_values(
            coalition_accuracies(probabilities, labels, progress, known.weights)
        )
        return SecondOpinion(read_only(values), read_only(np.zeros(parties)), None, 1 / classes)
    pairs = int(np.clip(_SAMPLED_WORK // (2 * probabilities.size), _MIN_PAIRS, _MAX_PAIRS))
    values, margins = sampled_values(probabilities, labels, pairs, progress, known.weights)
    return SecondOpinion(read_only(values), read_only(margins), 2 * pairs, 1 / classes)


def coalition_accuracies(
    probabilities: Floats,
    labels: Ints,
    progress: Progress = ignore_progress,
    weights: Floats | None = None,
) -> Floats:
    """Return the accuracy of every coalition, indexed by bitmask: (2ⁿ,). `weights` average 1."""
    parties, cases, classes = probabilities.shape
    inner = min(parties, _INNER_PARTIES)
    step = int(np.clip(_BLOCK_SIZE // (2 ** max(inner, parties - inner) * classes), 1, 512))
    correct = np.zeros(2**parties)
    for block in blocks(cases, step):
        own = None if weights is None else weights[block]
        correct += _count_correct(probabilities[:, block], labels[block], own, inner) / cases
        progress(min(1.0, block.stop / cases))
    return correct


def _count_correct(
    probabilities: Floats, labels: Ints, weights: Floats | None, inner: int
) -> Floats:
    """Return how many of these cases each coalition predicts correctly: (2ⁿ,).

    A coalition is correct where the label's summed lead over every other class is positive. Subset
    sums are precomputed for the first `inner` parties and for the rest, and are combined in 16-bit
    integers, which is many times faster. The few leads within rounding error of 0 are then
    recomputed in full precision.
    """
    parties, cases, classes = probabilities.shape
    leads = on_label(probabilities, labels)[..., None] - probabilities
    rivals = leads[:, np.arange(classes) != labels[:, None]].reshape(parties, cases, classes - 1)
    quantised = np.rint(rivals.swapaxes(1, 2) * (32_000 // parties)).astype(np.int16, order="C")
    inner_leads = np.ascontiguousarray(_subset_sums(quantised[:inner]).swapaxes(0, 1))
    inner_sums = _subset_sums(probabilities[:inner])
    outer_sums = _subset_sums(probabilities[inner:])
    sizes = np.maximum(coalitions(parties).sum(axis=1), 1).reshape(-1, 2**inner)
    slack = parties // 2 + 1
    correct = np.empty(sizes.shape)
    for outer, outer_leads in enumerate(_subset_sums(quantised[inner:])):
        smallest_lead = (inner_leads + outer_leads[:, None]).min(axis=0)
        right = smallest_lead > slack
        correct[outer] = right.sum(axis=1, dtype=np.uint16) if weights is None else right @ weights
        subsets, close = np.divmod(np.flatnonzero(np.abs(smallest_lead) <= slack), cases)
        if len(close):
            sums = inner_sums[subsets, close] + outer_sums[outer, close]
            scored = hits(sums / sizes[outer, subsets, None], labels[close])
            scored *= 1 if weights is None else weights[close]
            correct[outer] += np.bincount(subsets, scored, 2**inner)
    return correct.ravel()


def _subset_sums(tables: np.ndarray) -> np.ndarray:
    """Return the sum of every subset of `tables`, indexed by bitmask."""
    sums = np.zeros((2 ** len(tables), *tables.shape[1:]), tables.dtype)
    for bit, table in enumerate(tables):
        np.add(sums[: 2**bit], table, out=sums[2**bit : 2 ** (bit + 1)])
    return sums


def sampled_values(
    probabilities: Floats,
    labels: Ints,
    pairs: int,
    progress: Progress = ignore_progress,
    weights: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Return values and their 95% margins, from `pairs` random permutations and their reverses."""
    parties, cases, classes = probabilities.shape
    # Permuting the parties ranked by quality makes the result independent of their given order.
    ranked = np.argsort(on_label(probabilities, labels).mean(axis=1).round(12), kind="stable")
    tables = np.ascontiguousarray(probabilities.swapaxes(1, 2))  # a maximum over rows is faster
    rng = np.random.default_rng(0)
    gains = np.zeros((pairs, parties))
    for pair, gain in enumerate(gains):
        order = rng.permutation(ranked)
        for joining in (order, order[::-1]):
            total, before = np.zeros((classes, cases)), 1 / classes
            for size, party in enumerate(joining, 1):
                total += tables[party]
                worth = float(np.average(hits((total / size).T, labels), weights=weights))
                gain[party] += (worth - before) / 2
                before = worth
        progress((pair + 1) / pairs)
    student = Z95 + (Z95**3 + Z95) / (4 * (pairs - 1))  # Student's t, to first order
    return gains.mean(axis=0), student * gains.std(axis=0, ddof=1) / np.sqrt(pairs)
