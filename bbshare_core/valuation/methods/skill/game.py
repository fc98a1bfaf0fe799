"""The game: a group is worth the part of the labels' variance that its predictions explain.

    v(C) = 1 − Σ_k RSS_k(C) (T − 1) / (T − 1 − df_k(C)) / Σ_k TSS_k

For each class k, "the label is k" is regressed on the members' ramps for that class, with
non-negative coefficients, so predictions count only as named. RSS is what is left, and df counts
the positive coefficients, so that noise earns next to nothing.

A missing label is replaced by its probability. The variance that this leaves out is added to both
sums, where no group can explain it. A party's ramps are centred on the cases that it answered, and
are 0 elsewhere.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, blocks
from bbshare_core.valuation.methods.base import BLOCK_SIZE
from bbshare_core.valuation.methods.skill.ranks import RAMPS, ramps, zero_gaps

_RIDGE = 1e-9  # makes every fit unique
_ZERO = 1e-7  # a smaller coefficient counts as 0
_FLAT = 1e-14  # a smaller slope counts as 0
_MOST_PIVOTS = 20


@dataclass(frozen=True, eq=False)
class ClassRegression:
    """The moments from which any group's regression for one class follows."""

    cases: int
    means: Floats  # (features,); the features are each player's ramps in turn
    covariances: Floats  # (features, features)
    with_outcome: Floats  # (features,): each one's covariance with the outcome
    variance: float  # of the outcome
    usable: Bools  # (features,); false for those that ties make redundant

    def fit(self, groups: Bools) -> tuple[Floats, Floats]:
        """Return the variance that each of `groups` (groups, players) explains, and coefficients.

        Each fit starts from the one before, so similar groups should follow each other.
        """
        coefficients = np.zeros((len(groups), len(self.means)))
        positive, earlier = np.zeros((2, len(self.means)), dtype=np.bool_)
        for fitted, members in zip(coefficients, groups, strict=True):
            allowed = members.repeat(RAMPS) & self.usable
            self._solve(fitted, allowed, allowed & (positive | ~earlier))
            positive, earlier = fitted > 0, allowed
        explained = coefficients @ self.with_outcome
        used = np.minimum((coefficients > _ZERO).sum(axis=1), self.cases - 2)
        return explained - (self.variance - explained) * used / (
            self.cases - 1 - used
        ), coefficients

    def predict(self, ranks: Floats, coefficients: Floats) -> Floats:
        """Return each fit's deviations from the base rate on some cases: (fits, cases)."""
        centred = zero_gaps(ramps(ranks) - self.means).astype(np.float32)  # for speed
        deviations: Floats = np.matmul(coefficients.astype(np.float32), centred.T)
        return deviations

    def _solve(self, fitted: Floats, allowed: Bools, free: Bools) -> None:
        """Fit on the `allowed` features, guessing that the `free` ones get positive coefficients.

        Every wrong guess is reversed at once (block pivoting), which from a good start is many
        times faster than SciPy's solver. That one takes over if the guesses go round in circles.
        """
        from scipy.linalg.lapack import dposv

        for _ in range(_MOST_PIVOTS):
            fitted[:], slopes = 0, self.with_outcome
            if len(chosen := np.flatnonzero(free)):
                rows = self.covariances[chosen]
                fitted[chosen] = dposv(rows.take(chosen, axis=1).T, slopes[chosen])[1]
                slopes = slopes - fitted[chosen] @ rows
            wrong = np.where(free, fitted < 0, allowed & (slopes > _FLAT))
            if not wrong.any():
                return
            free = free ^ wrong
        among = self.covariances[np.ix_(allowed, allowed)]
        fitted[allowed] = _non_negative_fit(among, self.with_outcome[allowed])


@dataclass(frozen=True, eq=False)
class Game:
    """The regressions of all classes, and the variance of the labels that they try to explain."""

    regressions: tuple[ClassRegression, ...]
    variances: Floats  # (classes,)

    def worth(self, groups: Bools) -> Floats:
        """Return v(C) for each of `groups` (groups, players)."""
        worths: Floats = self.worth_by_class(groups).sum(axis=1)
        return worths

    def worth_by_class(self, groups: Bools) -> Floats:
        """Return each class's part of v(C) for each of `groups`: (groups, classes)."""
        explained = np.column_stack([regression.fit(groups)[0] for regression in self.regressions])
        parts: Floats = explained / self.variances.sum()
        return parts


def set_up_game(ranks: Floats, outcomes: Floats) -> Game:
    """Return the game of `ranks` (classes, cases, players) and `outcomes` (classes, cases)."""
    rates = outcomes.mean(axis=1)
    return Game(tuple(map(_regression, ranks, outcomes)), rates * (1 - rates))


def _regression(ranks: Floats, outcome: Floats) -> ClassRegression:
    cases, width = len(ranks), ranks.shape[1] * RAMPS
    centred = outcome - outcome.mean()
    means, products, with_outcome = np.zeros(width), np.zeros((width, width)), np.zeros(width)
    parts, answers = blocks(cases, BLOCK_SIZE // width), np.isfinite(ranks).sum(axis=0)
    if is_partial := answers.min() < cases:
        sums = sum(np.nansum(ramps(ranks[block]), axis=0) for block in parts)
        in_gaps = sums / answers.repeat(RAMPS)
    for block in parts:
        features = ramps(ranks[block])
        if is_partial:
            features = np.where(np.isnan(features), in_gaps, features)
        means += features.sum(axis=0) / cases
        products += features.T @ features / cases
        with_outcome += centred[block] @ features / cases
    covariances = products - np.outer(means, means)
    usable = np.concatenate([_needed(covariances[own, own]) for own in blocks(width, RAMPS)])
    covariances += _RIDGE * np.eye(width)
    return ClassRegression(cases, means, covariances, with_outcome, float(centred.var()), usable)


def _needed(covariances: Floats) -> Bools:
    """Return which of a player's ramps are not sums of its others, as tied scores can make them.

    Such ramps add nothing to a fit, but would be counted against it.
    """
    needed: Bools = covariances.diagonal() > 1e-12
    if np.linalg.eigvalsh(covariances)[0] < 1e-12:
        for ramp in np.flatnonzero(needed):
            others = np.flatnonzero(needed & (np.arange(RAMPS) != ramp))
            among = covariances[np.ix_(others, others)] + 1e-13 * np.eye(len(others))
            explained = (
                _non_negative_fit(among, covariances[ramp, others]) @ covariances[ramp, others]
            )
            needed[ramp] = covariances[ramp, ramp] - explained > 1e-11
    return needed


def _non_negative_fit(covariances: Floats, with_outcome: Floats) -> Floats:
    """Return the non-negative least-squares coefficients, given the moments."""
    from scipy.linalg.lapack import dpotrf, dtrtrs  # their checked wrappers take longer than a fit
    from scipy.optimize import nnls

    if not len(with_outcome):
        return with_outcome
    root = dpotrf(covariances)[0]
    coefficients: Floats = nnls(root, dtrtrs(root, with_outcome, trans=1)[0], maxiter=10_000)[0]
    return coefficients
