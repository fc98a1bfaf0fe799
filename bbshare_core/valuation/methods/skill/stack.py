"""The stack q(y | x): calibrated chances of the classes, given the players' predictions on a case.

With two classes, it is a logistic regression on the players' ranks, each turned into the log-odds
that a typical model would give it. With more, it is `learned`'s estimate, corrected class by class.
In both, ramps let the labels bend each player's curve. A labelled case's chances are fitted without
its own label.
"""

from collections.abc import Callable, Sequence

import numpy as np

from bbshare_core.arrays import Floats, Ints, blocks
from bbshare_core.valuation.measures import AUC
from bbshare_core.valuation.methods.base import BLOCK_SIZE
from bbshare_core.valuation.methods.skill.evidence import rank_correlations
from bbshare_core.valuation.methods.skill.logistic import Normal, fit_logistic
from bbshare_core.valuation.methods.skill.ranks import KNOTS, RAMPS, ramps

_MOST_WITH_ALL_RAMPS = 12  # more players get two ramps each, which bounds the cost
# Two classes. The priors differ in how far the players' weights may stray from the expected ones.
_WEIGHT_SPREADS = (0.35, 0.8, 1.8)
_SCALE_SPREAD, _INTERCEPT_SPREAD, _BEND_SPREAD = 0.4, 3.0, 0.3
_TYPICAL_AUC, _TYPICAL_AUC_LABELS = 0.8, 2  # the prior on the AUC, and its strength in rare labels
_SEPARATIONS = (0.5, 3.5)  # the range of the distance between the classes, in standard deviations
_AGREEMENT_POWER = 3  # players that agree with the others are expected to be the better ones
# More classes: the spreads of the bends, and the variances of the intercept and the slope.
_CORRECTION_SPREADS, _CORRECTION_VARIANCES = (0.3, 0.8), (0.3, 0.04)


def stack_of_two(ranks: Floats, known: Ints, outcome: Floats) -> Floats:
    """Return the second class's chance on every case, from `ranks` (cases, players) alone.

    `outcome` holds the labels of the cases at `known`.
    """
    players = ranks.shape[1]
    rate = (outcome.sum() + 1) / (len(outcome) + 2)
    agreement = rank_correlations(ranks[None]).sum(axis=1) / max(players - 1, 1)
    weights = np.maximum(agreement, 0.02) ** _AGREEMENT_POWER
    separation = _separation(ranks[known] @ weights, outcome)
    scores = _typical_log_odds(ranks, rate, separation)
    weights *= scores.std(axis=0).mean() / (scores @ weights).std()
    bends = _bends(ranks)
    width = bends(known[:1]).shape[1]
    expected = np.concatenate([[_intercept(scores @ weights, rate)], weights, np.zeros(width)])
    common_scale = np.pad(weights, (1, width)) * _SCALE_SPREAD

    def prior(spread: float) -> Normal:
        bend = _BEND_SPREAD * spread * separation / np.sqrt(players)
        spreads = np.repeat([_INTERCEPT_SPREAD, spread * weights.mean(), bend], [1, players, width])
        return Normal(expected, np.diag(spreads**2) + np.outer(common_scale, common_scale))

    priors = [prior(spread) for spread in _WEIGHT_SPREADS]
    return _chances(scores, bends, known, outcome, priors, positive=range(1, players + 1))


def corrected(estimate: Floats, ranks: Floats, known: Ints, outcome: Floats) -> Floats:
    """Return one class's chance on every case, starting from an `estimate` of it (cases,)."""
    bounded = estimate.clip(1e-6, 1 - 1e-6)
    bends = _bends(ranks)
    width = bends(known[:1]).shape[1]
    expected = np.pad([0.0, 1.0], (0, width))
    priors = [
        Normal(expected, np.diag([*_CORRECTION_VARIANCES, *[spread**2 / ranks.shape[1]] * width]))
        for spread in _CORRECTION_SPREADS
    ]
    return _chances(np.log(bounded / (1 - bounded))[:, None], bends, known, outcome, priors)


def _chances(
    scores: Floats,
    bends: Callable[[Ints], Floats],
    known: Ints,
    outcome: Floats,
    priors: Sequence[Normal],
    positive: Sequence[int] = (),
) -> Floats:
    """Fit an intercept, `scores` (cases, columns) and the bends, and predict every case."""

    def design(cases: Ints) -> Floats:
        return np.column_stack([np.ones(len(cases)), scores[cases], bends(cases)])

    fit = fit_logistic(design(known), outcome, priors, positive)
    chances = np.empty(len(scores))
    chances[known] = fit.held_out
    rest = np.setdiff1d(np.arange(len(scores)), known)
    for block in blocks(len(rest), BLOCK_SIZE // len(priors[0].mean)):
        chances[rest[block]] = fit.predict(design(rest[block]))
    return chances


def _bends(ranks: Floats) -> Callable[[Ints], Floats]:
    """Return a function that gives some cases' ramps, centred as if no scores were tied."""
    knots = KNOTS if ranks.shape[1] <= _MOST_WITH_ALL_RAMPS else KNOTS[:: RAMPS // 2]
    means = np.tile(1 - (knots[1:] + knots[:-1]) / 2, ranks.shape[1])
    return lambda cases: ramps(ranks[cases], knots) - means


def _separation(consensus: Floats, outcome: Floats) -> float:
    """Return how far apart two normal classes would be, to give the consensus its AUC."""
    from scipy.special import ndtri

    rows = np.column_stack([-consensus, consensus]).round(12)
    rare = min(outcome.sum(), len(outcome) - outcome.sum())
    auc = AUC.score(rows, outcome.astype(np.int64)) if rare else _TYPICAL_AUC
    shrunk = np.average([auc, _TYPICAL_AUC], weights=[rare, _TYPICAL_AUC_LABELS])
    return float(np.clip(np.sqrt(2) * ndtri(shrunk), *_SEPARATIONS))


def _typical_log_odds(ranks: Floats, rate: float, separation: float) -> Floats:
    """Return the centred log-odds that each rank stands for, if both classes' scores are normal."""
    from scipy.special import ndtr

    grid = np.linspace(-8, 8, 1601)
    below = (1 - rate) * ndtr(grid + separation / 2) + rate * ndtr(grid - separation / 2)
    log_odds = separation * np.interp(ranks, below, grid)
    centred: Floats = log_odds - log_odds.mean(axis=0)
    return centred


def _intercept(log_odds: Floats, rate: float) -> float:
    """Return the shift of `log_odds` at which the mean chance is `rate`."""
    from scipy.optimize import brentq
    from scipy.special import expit

    return float(brentq(lambda shift: expit(log_odds + shift).mean() - rate, -100, 100))
