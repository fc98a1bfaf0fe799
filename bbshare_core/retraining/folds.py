"""Cross-fitting for add-ons: no case is scored by a model that its row or its label has reached.

An ensemble may be fitted to the labels, so every one of its rows can depend on every label. Each
fold therefore has an ensemble of its own, made with that fold's labels hidden.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.datasets.dataset import Singles
from bbshare_core.deal.rewards import reward_order
from bbshare_core.parallel import in_parallel
from bbshare_core.progress import Progress
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import combine, weigh
from bbshare_core.valuation.label_weights import LabelledCases, labelled_cases
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import UNLABELLED, Predictions

FOLDS = 5
_MOST_SCORED = 20_000  # cases
_MOST_SCORED_PROBABILITIES = 20_000_000  # of all parties at one number of rows
_MOST_AT_ONCE = 2_000_000  # probabilities; a larger deal makes one fold at a time, to save memory
_FEWEST_TO_TELL_SKEW = 20  # labels
_FALSE_ALARMS = 0.01  # labels that were picked at random count as skewed less often than this


@dataclass(frozen=True, eq=False)
class Fold:
    """Cases to score, and the reward rows with which to train for them."""

    scored: Ints  # positions in the deal
    expected: Floats  # (scored, classes): their rows of the ensemble, made without their labels
    reward: Ints  # every other case, in the order in which rows are handed out
    soft_labels: Singles  # (reward, classes)
    method: Method  # another than the deal's if too few labels were left for that


def make_folds(
    predictions: Predictions, method: Method, seed: int, progress: Progress
) -> list[Fold]:
    """Divide the cases into folds, by their ids and by whether they have a label.

    Of very many cases only a sample is scored, in which labelled ones come first. If those are
    unlike the others, they cannot vouch for them, and are the only ones scored.
    """
    parties, _, classes = predictions.probabilities.shape
    order = reward_order(predictions.case_ids, seed)
    # The rows that are handed out last are scored first.
    queue = order[::-1][np.argsort(~predictions.labelled[order[::-1]], kind="stable")]
    scored = queue[: min(_MOST_SCORED, _MOST_SCORED_PROBABILITIES // (parties * classes))]
    if labels_are_skewed(predictions):
        scored = scored[: predictions.label_count]

    def fold(number: int) -> Fold:
        inside = scored[number::FOLDS]
        used, rows = _rows_without(predictions, method, inside)
        reward = order[~np.isin(order, inside)]
        return Fold(inside, rows[inside], reward, rows[reward].astype(np.float32), used)

    def report(done: float, step: str = "") -> None:
        progress(done, "Combining the predictions without each fold's labels")

    report(0)
    if predictions.probabilities.size <= _MOST_AT_ONCE:
        return in_parallel(fold, range(FOLDS), report)
    folds = []
    for number in range(FOLDS):
        folds.append(fold(number))
        report(len(folds) / FOLDS)
    return folds


@cached_by_digest(4)
def labels_are_skewed(predictions: Predictions) -> bool:
    """Return whether the labelled cases were clearly picked neither at random nor by chances.

    Labels without a chance must also pass by themselves, as a random pick either from all the
    cases or from those that were not chosen.
    """
    rows = predictions.probabilities.mean(axis=0)
    if _is_unlike(labelled_cases(predictions), rows):
        return True
    if predictions.chances is None:
        return False
    left = np.isnan(predictions.chances)
    cases = np.flatnonzero(predictions.labelled & left)
    random = LabelledCases(cases, predictions.labels[cases], None)
    return _is_unlike(random, rows) and _is_unlike(random, rows, left)


def _is_unlike(known: LabelledCases, rows: Floats, among: Bools | None = None) -> bool:
    """Return whether `rows` find some class much likelier on `known` cases, or much less likely.

    Bernstein's inequality says how much, and holds for a rare class too.
    """
    if (count := known.effective_count) < _FEWEST_TO_TELL_SKEW:
        return False
    others = rows if among is None else rows[among]
    gaps = np.abs(known.mean(rows[known.cases].T) - others.mean(axis=0))
    needed = np.log(2 * len(gaps) / _FALSE_ALARMS) * (2 * others.var(axis=0) + 2 * gaps / 3)
    return bool((count * gaps**2 > needed + 1e-12).any())


def _rows_without(predictions: Predictions, method: Method, cases: Ints) -> tuple[Method, Floats]:
    """Return the ensemble's rows as they would be without these cases' labels, and its method."""
    if not method.definition.needs_labels:
        return method, combine(predictions, method).probabilities
    labels = predictions.labels.copy()
    labels[cases] = UNLABELLED
    hidden = predictions.with_labels(labels, predictions.chances)  # a chance goes with its label
    used = default_method(hidden) if method.definition.lacks(hidden) else method
    return used, weigh(hidden, used).probabilities
