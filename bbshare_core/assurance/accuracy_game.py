"""A second opinion: Shapley values of the game in which a coalition is worth its accuracy.

A coalition predicts the mean of its members' probabilities and is scored on the labelled cases.
The empty coalition guesses evenly, and so is worth 1/K. The values sum to the accuracy of `average`
less 1/K. They can be negative, and reward loudness as the mean does: nobody is paid by them.
"""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.assurance.quality import Z95
from bbshare_core.errors import InputError
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.shapley import coalitions, shapley_values
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits, on_label

# Work is counted in sums of one probability.
_EXACT_PARTIES, _EXACT_WORK = 18, 4_000_000_000
_SAMPLED_WORK, _LEAST_PAIRS, _MOST_PAIRS = 400_000_000, 10, 1_000
_INNER_PARTIES = 7
_BLOCK = 4_000_000


@dataclass(frozen=True, eq=False)
class SecondOpinion:
    values: Floats  # (parties,), in units of accuracy
    margins: Floats  # (parties,): half the width of a 95% interval for the sampling; 0 if exact
    orders: int | None  # how many orders of joining were sampled; None if exact
    empty_value: float


@cached(LRUCache(32), key=lambda predictions, progress=None: predictions.digest, lock=Lock())
def second_opinion(predictions: Predictions, progress: Progress = ignore_progress) -> SecondOpinion:
    if not predictions.label_count:
        raise InputError(
            "second opinion", "it measures accuracy, and no case has a label.", "Add labels."
        )
    probabilities = predictions.probabilities[:, predictions.labelled]
    labels = predictions.labels[predictions.labelled]
    parties, cases, classes = probabilities.shape
    if parties <= _EXACT_PARTIES and 2**parties * cases * classes <= _EXACT_WORK:
        values = shapley_values(coalition_accuracies(probabilities, labels, progress))
        return SecondOpinion(read_only(values), read_only(np.zeros(parties)), None, 1 / classes)
    pairs = int(np.clip(_SAMPLED_WORK // (2 * probabilities.size), _LEAST_PAIRS, _MOST_PAIRS))
    values, margins = sampled_values(probabilities, labels, pairs, progress)
    return SecondOpinion(read_only(values), read_only(margins), 2 * pairs, 1 / classes)


def coalition_accuracies(
    probabilities: Floats, labels: Ints, progress: Progress = ignore_progress
) -> Floats:
    """Every coalition's value, by bitmask: (2ⁿ,)."""
    parties, cases, classes = probabilities.shape
    inner = min(parties, _INNER_PARTIES)
    step = int(np.clip(_BLOCK // (2 ** max(inner, parties - inner) * classes), 1, 512))
    right = np.zeros(2**parties)
    for start in range(0, cases, step):
        block = slice(start, start + step)
        right += _right_cases(probabilities[:, block], labels[block], inner) / cases
        progress(min(1.0, block.stop / cases))
    return right


def _right_cases(probabilities: Floats, labels: Ints, inner: int) -> Floats:
    """How many of these cases each coalition gets right.

    A coalition is right where the label's summed lead over every other class is positive. Sums are
    tabled for the first `inner` parties and for the rest, and joined in 16-bit integers, which is
    many times faster. The few leads within rounding of 0 are then settled in full precision.
    """
    parties, cases, classes = probabilities.shape
    leads = on_label(probabilities, labels)[..., None] - probabilities
    rivals = leads[:, np.arange(classes) != labels[:, None]].reshape(parties, cases, classes - 1)
    rough = np.rint(rivals.swapaxes(1, 2) * (32_000 // parties)).astype(np.int16, order="C")
    inner_leads = np.ascontiguousarray(_subset_sums(rough[:inner]).swapaxes(0, 1))
    inner_sums, outer_sums = (
        _subset_sums(probabilities[:inner]),
        _subset_sums(probabilities[inner:]),
    )
    sizes = np.maximum(coalitions(parties).sum(axis=1), 1).reshape(-1, 2**inner)
    slack = parties // 2 + 1
    right = np.empty(sizes.shape)
    for outer, outer_leads in enumerate(_subset_sums(rough[inner:])):
        least = (inner_leads + outer_leads[:, None]).min(axis=0)
        right[outer] = (least > slack).sum(axis=1, dtype=np.uint16)
        subsets, close = np.divmod(np.flatnonzero(np.abs(least) <= slack), cases)
        if len(close):
            sums = inner_sums[subsets, close] + outer_sums[outer, close]
            scored = hits(sums / sizes[outer, subsets, None], labels[close])
            right[outer] += np.bincount(subsets, scored, 2**inner)
    return right.ravel()


def _subset_sums(tables: np.ndarray) -> np.ndarray:
    """The sum of every subset of `tables`, by bitmask."""
    sums = np.zeros((2 ** len(tables), *tables.shape[1:]), tables.dtype)
    for bit, table in enumerate(tables):
        np.add(sums[: 2**bit], table, out=sums[2**bit : 2 ** (bit + 1)])
    return sums


def sampled_values(
    probabilities: Floats, labels: Ints, pairs: int, progress: Progress = ignore_progress
) -> tuple[Floats, Floats]:
    """Values and their 95% margins, from `pairs` random orders of joining and their reverses."""
    parties, cases, classes = probabilities.shape
    # Orders are drawn over the parties ranked by merit, so their order in the deal is immaterial.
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
                worth = float(hits((total / size).T, labels).mean())
                gain[party] += (worth - before) / 2
                before = worth
        progress((pair + 1) / pairs)
    student = Z95 + (Z95**3 + Z95) / (4 * (pairs - 1))  # Student's t, to first order
    return gains.mean(axis=0), student * gains.std(axis=0, ddof=1) / np.sqrt(pairs)
