"""The stack q(y | x): calibrated chances of the classes, given the players' predictions on a case.

With two classes, it is a logistic regression on the players' ranks, each turned into the log-odds
that a typical model would give it. With more, it is `learned`'s estimate, corrected class by class.
In both, ramps let the labels bend each player's curve. A labelled case's chances are fitted without
its own label. Where a player gave no answer, the consensus of the others takes its place.

Labels that were chosen by the predictions and by earlier labels leave the fit valid as it is. Only
the prior's base rate and separation are averages over them, and so are weighted.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints, blocks
from bbshare_core.valuation.label_weights import LabelledCases
from bbshare_core.valuation.measures import AUC
from bbshare_core.valuation.methods.base import BLOCK_SIZE
from bbshare_core.valuation.methods.skill.logistic import LogisticFit, Normal, fit_logistic
from bbshare_core.valuation.methods.skill.ranks import KNOTS, RAMPS, completed, ramps, zero_gaps
from bbshare_core.valuation.votes import normalised, sigmoid

_MOST_WITH_ALL_RAMPS = 12  # more players get two ramps each, which bounds the cost
# Two classes. The priors differ in how far the players' weights may stray from the expected ones.
_WEIGHT_SPREADS = (0.35, 0.8, 1.8)
_SCALE_SPREAD, _INTERCEPT_SPREAD, _BEND_SPREAD = 0.4, 3.0, 0.3
_TYPICAL_AUC, _TYPICAL_AUC_LABELS = 0.8, 2  # the prior on the AUC, and its strength in rare labels
_SEPARATIONS = (0.5, 3.5)  # the range of the distance between the classes, in standard deviations
_AGREEMENT_POWER = 3
_TYPICAL_AGREEMENT_CASES = 50  # a player that shares few cases is taken to agree as most do
_LEVEL_SPREAD = 1.0  # of the log-odds by which a player's own cases differ from the rest
# More classes: the spreads of the bends, and the variances of the intercept and the slope.
_CORRECTION_SPREADS, _CORRECTION_VARIANCES = (0.3, 0.8), (0.3, 0.04)


@dataclass(frozen=True, eq=False)
class _Design:
    """The regression's columns: an intercept, the scores, and the ramps of the ranks."""

    scores: Floats  # (cases, columns), in log-odds
    ranks: Floats  # (cases, players)

    @property
    def knots(self) -> Floats:
        """The ranks between which the ramps rise."""
        return KNOTS if self.ranks.shape[1] <= _MOST_WITH_ALL_RAMPS else KNOTS[:: RAMPS // 2]

    @property
    def bends(self) -> int:
        """The number of ramps."""
        return int(self.ranks.shape[1] * (len(self.knots) - 1))

    def of(self, cases: Ints) -> Floats:
        """Return the rows of some cases. Ramps are centred as if no scores were tied."""
        means = np.tile(1 - (self.knots[1:] + self.knots[:-1]) / 2, self.ranks.shape[1])
        bends = zero_gaps(ramps(self.ranks[cases], self.knots) - means)
        return np.column_stack([np.ones(len(cases)), self.scores[cases], bends])


@dataclass(frozen=True, eq=False)
class Stack:
    """The fitted regression for one class."""

    design: _Design
    known: Ints  # the cases whose labels it was fitted on
    fit: LogisticFit

    def chances(self) -> Floats:
        """Return the class's chance on every case."""
        chances = np.empty(len(self.design.scores))
        chances[self.known] = self.fit.held_out
        rest = np.delete(np.arange(len(chances)), self.known)
        for block in blocks(len(rest), BLOCK_SIZE // self.design.bends):
            chances[rest[block]] = self.fit.predict(self.design.of(rest[block]))
        return chances

    def doubt(self, cases: Ints, slopes: Floats) -> Floats:
        """Return the posterior covariance of `slopes` (sums, cases) @ the chances of `cases`."""
        return self.fit.doubt(self.design.of(cases), slopes)


def expected_weights(ranks: Floats, known: LabelledCases, rate: float) -> Floats:
    """Return weights that sum to 1. Players that agree with the others are usually the better.

    They are compared by the chances that their ranks stand for, so that with a rare class their
    order among the hopeless cases does not count.
    """
    answered, ranks = np.isfinite(ranks), completed(ranks)
    scores = _typical_log_odds(ranks, rate, _separation(ranks[known.cases].mean(axis=1), known))
    chances = sigmoid(scores + _intercept(scores.mean(axis=1), rate))
    return normalised(np.maximum(_agreement(chances, answered), 0.02) ** _AGREEMENT_POWER, axis=0)


def stack_of_two(ranks: Floats, weights: Floats, known: LabelledCases, rate: float) -> Stack:
    """Fit the second of two classes on `ranks` (cases, players).

    The prior is centred on the players' `weights` and on the base `rate`.
    """
    players, answered, ranks = ranks.shape[1], np.isfinite(ranks), completed(ranks)
    separation = _separation(ranks[known.cases] @ weights, known)
    scores = _typical_log_odds(ranks, rate, separation)
    weights = weights * scores.std(axis=0).mean() / max((scores @ weights).std(), 0.01)
    levels = (answered - answered.mean(axis=0))[:, ~answered.all(axis=0)]
    design = _Design(np.hstack([scores, levels]), ranks)
    common_scale = np.pad(weights, (1, levels.shape[1] + design.bends))
    expected = np.concatenate([[_intercept(scores @ weights, rate)], common_scale[1:]])

    def prior(spread: float) -> Normal:
        bend = _BEND_SPREAD * spread * separation / np.sqrt(players)
        spreads = [_INTERCEPT_SPREAD, spread * weights.mean(), _LEVEL_SPREAD, bend]
        apart = np.diag(np.repeat(spreads, [1, players, levels.shape[1], design.bends]) ** 2)
        return Normal(expected, apart + _SCALE_SPREAD**2 * np.outer(common_scale, common_scale))

    priors = [prior(spread) for spread in _WEIGHT_SPREADS]
    outcome, positive = known.labels.astype(np.float64), range(1, players + 1)
    return Stack(
        design, known.cases, fit_logistic(design.of(known.cases), outcome, priors, positive)
    )


def corrected(estimate: Floats, ranks: Floats, known: Ints, outcome: Floats) -> Stack:
    """Fit one of several classes, starting from an `estimate` of its chances (cases,)."""
    bounded = estimate.clip(1e-6, 1 - 1e-6)
    design = _Design(np.log(bounded / (1 - bounded))[:, None], ranks)

    def prior(spread: float) -> Normal:
        variances = [*_CORRECTION_VARIANCES, *[spread**2 / ranks.shape[1]] * design.bends]
        return Normal(np.pad([0.0, 1.0], (0, design.bends)), np.diag(variances))

    priors = [prior(spread) for spread in _CORRECTION_SPREADS]
    return Stack(design, known, fit_logistic(design.of(known), outcome, priors))


def base_rate(known: LabelledCases, guess: float = 0.5, strength: int = 2) -> float:
    """Return the rate of the second class, drawn to a `guess` as if by `strength` more labels."""
    seen = known.labels.sum() if known.weights is None else known.labels @ known.weights
    return float(seen + guess * strength) / (len(known.labels) + strength)


def _agreement(chances: Floats, answered: Bools) -> Floats:
    """Return each player's mean correlation with the others, on the cases that both answered."""
    players = chances.shape[1]
    if answered.all():
        total: Floats = np.atleast_2d(np.corrcoef(chances.T)).sum(axis=1) - 1
        return total / max(players - 1, 1)
    present, own = answered.astype(np.float64), chances * answered
    shared = present.T @ present
    counts = np.maximum(shared, 1)
    means = own.T @ present / counts  # [player, other]: the player's mean where both answered
    variances = np.maximum((own**2).T @ present / counts - means**2, 1e-12)
    correlations = (own.T @ own / counts - means * means.T) / np.sqrt(variances * variances.T)
    np.fill_diagonal(shared, 0)
    typical = np.average(correlations, weights=shared) if shared.any() else 1.0
    sums = (correlations * shared).sum(axis=1) + _TYPICAL_AGREEMENT_CASES * typical
    agreement: Floats = sums / (shared.sum(axis=1) + _TYPICAL_AGREEMENT_CASES)
    return agreement


def _separation(consensus: Floats, known: LabelledCases) -> float:
    """Return how far apart two normal classes would be, to give the consensus its AUC."""
    from scipy.special import ndtri

    rows = np.column_stack([-consensus, consensus]).round(12)
    rare = np.bincount(known.labels, minlength=2).min()
    auc = AUC.score(rows, known.labels, known.weights) if rare else _TYPICAL_AUC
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
