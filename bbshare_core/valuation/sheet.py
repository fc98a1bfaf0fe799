"""Which cases to label next: a random draw that favours those whose labels say most about shares.

A case's chance depends only on the predictions and on earlier labels, so a model of the labels can
be fitted as if they were random, and averages can be weighted (see `label_weights`).
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import MAX_SEED, Floats, Ints, blocks, read_only
from bbshare_core.errors import InputError, check_range, counted
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_cases, sheets_so_far
from bbshare_core.valuation.methods.base import BLOCK_SIZE
from bbshare_core.valuation.methods.learned.posterior import estimate_posterior
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.methods.skill.logistic import mean_chance
from bbshare_core.valuation.methods.skill.players import form_teams
from bbshare_core.valuation.methods.skill.ranks import class_ranks
from bbshare_core.valuation.methods.skill.stack import base_rate, expected_weights, stack_of_two
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import sigmoid

# The parts of a sheet that go to any case, to those on which the stack is in doubt, and to those on
# which the parties disagree. The first two keep scores steady, and the last does most for shares.
_MIX = (0.15, 0.25, 0.6)
_ANY_WITH_MORE_CLASSES = 0.3
_GUESSED_RATE_LABELS = 20  # in the base rate, the mean prediction counts as this many labels
_UNEVEN = 2  # a sheet this many times longer or shorter than the earlier ones is scaled to them
_DIGITS = 4  # of a chance


@dataclass(frozen=True, eq=False)
class Sheet:
    """The cases to label. They are in random order, so any first part is a fair sample too."""

    cases: Ints  # their positions in the deal
    chances: Floats


def choose_cases(predictions: Predictions, count: int, seed: int = 0) -> Sheet:
    """Return `count` unlabelled cases, each with the chance that it had of being picked.

    Every sheet has the same say in an average. So the chances of one that is far longer or shorter
    than the earlier ones are scaled to their length, which gives each label the same say instead.
    """
    free = np.flatnonzero(~predictions.labelled)
    if not len(free):
        raise InputError("labels", "every case already has one.", "No sheet is needed.")
    if not 1 <= count <= len(free):
        cause = f"it is {count:,}, and {counted(len(free), 'case has', 'cases have')} no label."
        raise InputError("count", cause, f"Give a number from 1 to {len(free):,}.")
    check_range("seed", seed, 0, MAX_SEED)
    interest, kinds = (values[free] for values in _interest(predictions))
    chances = _inclusion_chances(interest, count)
    # Taking every so many cases along a sorted list spreads the sheet over all kinds of case.
    random = np.random.default_rng([seed, predictions.label_count])
    shuffled = random.permutation(np.argsort(np.array(predictions.case_ids)[free]))
    order = shuffled[np.argsort(kinds[shuffled].round(9), kind="stable")]
    marks = np.searchsorted(chances[order].cumsum()[:-1], random.random() + np.arange(count))
    picked = random.permutation(order[marks])
    stated = np.minimum(chances[picked] * _scale(predictions, count), 1)
    return Sheet(free[picked], np.array([float(f"{chance:.{_DIGITS}g}") for chance in stated]))


def _scale(predictions: Predictions, count: int) -> float:
    if not predictions.chosen_count:
        return 1.0
    ratio = predictions.chosen_count / sheets_so_far(predictions) / count
    return 1.0 if 1 / _UNEVEN <= ratio <= _UNEVEN else ratio


def _inclusion_chances(interest: Floats, count: int) -> Floats:
    """Return chances that sum to `count`, and are proportional to `interest` but at most 1."""
    falling = np.sort(interest)[::-1]
    factors = (count - np.arange(count)) / falling[::-1].cumsum()[::-1][:count]
    certain = int((factors * falling[:count] <= 1 + 1e-12).argmax())
    chances: Floats = np.minimum(factors[certain] * interest, 1)
    return chances


@cached_by_digest(8)
def _interest(predictions: Predictions) -> tuple[Floats, Floats]:
    """Return how much each case's label is worth, and a number that is close for similar cases."""
    estimate = _of_two_classes if len(predictions.classes) == 2 else _of_more_classes
    interest, kinds = estimate(predictions)
    return read_only(interest), read_only(kinds)


def _of_two_classes(predictions: Predictions) -> tuple[Floats, Floats]:
    """Use the stack of `skill`, which without labels is its prior."""
    ranks = class_ranks(predictions.probabilities, predictions.answered)
    if not (teams := form_teams(predictions.probabilities, ranks)):
        return np.ones(predictions.cases), np.zeros(predictions.cases)
    ranks, known = ranks[0][:, [team[0] for team in teams]], labelled_cases(predictions)
    guess = float(np.median(predictions.probabilities[..., 1].mean(axis=1)).clip(0.01, 0.99))
    rate = base_rate(known, guess, _GUESSED_RATE_LABELS)
    weights = expected_weights(ranks, known, rate)
    stack, cases = stack_of_two(ranks, weights, known, rate), np.arange(predictions.cases)
    parts = blocks(len(cases), BLOCK_SIZE // stack.design.bends)
    mean, variance = np.hstack([stack.fit.log_odds(stack.design.of(cases[p])) for p in parts])
    chances = mean_chance(mean, variance)
    scores = stack.design.scores[:, : len(teams)]
    by_player = sigmoid(scores + (mean - scores @ weights)[:, None])
    disagreement = (by_player - (by_player @ weights)[:, None]) ** 2 @ weights
    unsure = chances * (1 - chances)
    kinds = np.ones(len(cases)), unsure * variance, np.sqrt(unsure * disagreement)
    return _mixed(_MIX, kinds), chances


def _of_more_classes(predictions: Predictions) -> tuple[Floats, Floats]:
    """Use the estimate of `learned` or, while labels are too few for it, the mean prediction."""
    chances = predictions.probabilities.mean(axis=0)
    if predictions.label_count >= METHODS["learned"].labels_wanted(predictions):
        estimated = estimate_posterior(predictions).probabilities
        chances = np.where(np.isnan(estimated), chances, estimated)
    unsure = np.maximum(1 - (chances**2).sum(axis=1), 0)
    mix = _ANY_WITH_MORE_CLASSES, 1 - _ANY_WITH_MORE_CLASSES
    return _mixed(mix, (np.ones(len(unsure)), np.sqrt(unsure))), chances.argmax(axis=1) + unsure


def _mixed(mix: tuple[float, ...], kinds: tuple[Floats, ...]) -> Floats:
    mixed: Floats = np.array(mix) @ [kind / max(kind.sum(), 1e-6) for kind in kinds]
    return mixed
