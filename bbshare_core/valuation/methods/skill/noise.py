"""How much the worth of groups would change with other cases, or with the missing labels.

A group that predicts f explains 2·y·f − f² of a case's centred outcome y. A weighted sum of groups,
such as a Shapley value, is thus a mean over cases, and changes by 2·Σ weight·f per unit of y. The
error of each estimated label is carried through that slope as if the stack had learnt everything
from the labels alone, which does not rely on its prior or its form being right. With very few
labels of a class that is far too cautious, so the stack's own doubt, enlarged, is a ceiling.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.valuation.methods.skill.game import Game
from bbshare_core.valuation.votes import normalised

_DISTRUST = 2.5  # times the stack's posterior variance, since its form may be wrong


@dataclass(frozen=True, eq=False)
class Noise:
    """Covariances (sums, sums) of weighted sums of worths."""

    per_case: Floats
    per_label: Floats
    ceiling: Floats | None  # on what all missing labels add together

    def of(self, slopes: Floats, labels: int, cases: int) -> tuple[Floats, Floats, Floats]:
        """Return the covariances of `slopes` @ sums: from the cases, the labels, and one label."""
        per_label = slopes @ self.per_label @ slopes.T
        from_labels = per_label * (1 / labels - 1 / cases)
        if self.ceiling is not None and (total := np.trace(from_labels)) > 0:
            from_labels *= min(1, np.trace(slopes @ self.ceiling @ slopes.T) / total)
        return slopes @ self.per_case @ slopes.T / cases, from_labels, per_label


@dataclass(frozen=True, eq=False)
class SampledCases:
    """The bounded sample of cases on which noise is measured."""

    ranks: Floats  # (regressed classes, cases, players)
    outcomes: Floats  # (regressed classes, cases): the label or, without one, its chance
    chances: Floats  # (regressed classes, cases): the stack, which has not seen the case's label
    labelled: Bools
    factors: Floats | None  # (labelled,): see `variance_factors`
    doubt: Callable[[Floats], Floats] | None  # the stack's covariance of sums over these cases

    def play(self, game: Game, groups: Bools, weights: Floats) -> tuple[Floats, Noise]:
        """Return the worth of `groups` by class (groups, classes), and the noise of their sums.

        `weights` is (sums, groups).
        """
        classes, cases, _ = self.ranks.shape
        total = game.variances.sum()
        explained = np.empty((len(groups), classes))
        slopes, parts = np.empty((classes, len(weights), cases)), np.zeros((len(weights), cases))
        for k, regression in enumerate(game.regressions):
            explained[:, k], coefficients = regression.fit(groups)
            slopes[k] = 2 * regression.predict(self.ranks[k], weights @ coefficients) / total
            squares = regression.predict(self.ranks[k], coefficients) ** 2
            squares = weights.astype(squares.dtype) @ squares / total
            parts += slopes[k] * (self.outcomes[k] - self.outcomes[k].mean()) - squares
        expected = _expected_errors(slopes, self.chances)
        errors = np.einsum("ksc,kc->sc", slopes, self.outcomes - self.chances)[:, self.labelled]
        of_labels = expected
        if self.factors is not None:
            errors = errors * np.sqrt(self.factors)
            scaled = slopes[..., self.labelled] * np.sqrt(self.factors)
            of_labels = _expected_errors(scaled, self.chances[:, self.labelled])
        seen = errors @ errors.T / errors.shape[1]
        # An estimated label stands still where a true one would vary.
        per_case = np.atleast_2d(np.cov(parts)) + expected * (1 - self.labelled.mean())
        ceiling = _DISTRUST * self.doubt(slopes[0] / cases) if self.doubt else None
        return explained / total, Noise(per_case, (of_labels + seen) / 2, ceiling)


def _expected_errors(slopes: Floats, chances: Floats) -> Floats:
    """Return the covariance that one label causes if the stack's chances are right."""
    chances = normalised(chances, axis=0) if len(chances) > 1 else chances
    means = np.einsum("ksc,kc->sc", slopes, chances)
    squares = np.tensordot(slopes * chances[:, None], slopes, ((0, 2), (0, 2)))
    covariance: Floats = (squares - means @ means.T) / chances.shape[1]
    return covariance
