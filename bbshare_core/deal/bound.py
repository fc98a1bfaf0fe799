"""The bound ε(α) on how much retraining can raise a party's error (the paper's Proposition 2).

With m own rows, T reward rows, VC dimension d, divergence D, ensemble error L and confidence δ:

    B    = 4 sqrt(2 d log(2 (T + m + 1)) + 2 log(8/δ))
    ε(α) = B sqrt(α²/T + (1 − α)²/m)  +  (1 − α) D  +  2 α L

α* is the true minimum, not the paper's Eq. 2, which drops the sign of 2L − D. Errors lie in
[0, 1], so ε ≥ 1 promises nothing; for real networks it is far above 1.
"""

from dataclasses import dataclass
from math import isfinite, log, sqrt

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError

DEFAULT_DELTA = 0.05
MOST_ROWS = 10**15


@dataclass(frozen=True)
class Bound:
    """The bound for one party. α is the weight of its reward rows in the training loss."""

    own_rows: int
    reward_rows: int
    vc_dim: float
    divergence: float
    ensemble_error: float
    delta: float = DEFAULT_DELTA

    def __post_init__(self) -> None:
        for name, valid, wanted in (
            ("own_rows", 0 <= self.own_rows <= MOST_ROWS, "a count from 0 to 10¹⁵"),
            ("reward_rows", 0 <= self.reward_rows <= MOST_ROWS, "a count from 0 to 10¹⁵"),
            ("vc_dim", isfinite(self.vc_dim) and 0 < self.vc_dim <= 1e30, "a number above 0"),
            ("divergence", 0 <= self.divergence <= 2, "a number from 0 to 2"),
            ("ensemble_error", 0 <= self.ensemble_error <= 1, "a number from 0 to 1"),
            ("delta", 0 < self.delta < 1, "a number above 0 and below 1"),
        ):
            if not valid:
                place = name.replace("_", " ")
                raise InputError(place, f"it is {getattr(self, name)}.", f"Give {wanted}.")
        if self.own_rows == self.reward_rows == 0:
            cause = "both are 0, so there is nothing to train on."
            raise InputError("own rows and reward rows", cause, "Give at least one row of either.")

    @property
    def _capacity(self) -> float:
        """The factor B in the formula."""
        rows = self.own_rows + self.reward_rows
        return 4 * sqrt(2 * self.vc_dim * log(2 * (rows + 1)) + 2 * (log(8) - log(self.delta)))

    @property
    def alpha_star(self) -> float:
        """The α that minimises ε."""
        own, reward = self.own_rows, self.reward_rows
        if own == 0 or reward == 0:
            return float(own == 0)
        slope = (2 * self.ensemble_error - self.divergence) / self._capacity
        radicand = own + reward - slope**2 * reward * own
        if radicand <= 0:
            return float(slope < 0)
        return min(1.0, max(0.0, reward / (own + reward) * (1 - own * slope / sqrt(radicand))))

    @property
    def epsilon(self) -> float:
        """The bound ε at α*."""
        return float(self.terms(np.array([self.alpha_star])).sum())

    @property
    def vacuous(self) -> bool:
        """Whether the bound is 1 or more, and so promises nothing."""
        return self.epsilon >= 1

    def alphas(self) -> Floats:
        """Return the values of α at which to plot ε: a grid on [0, 1] that includes α*.

        If the party has only one kind of rows, α* is the only value.
        """
        grid = np.linspace(0, 1, 101 if self.own_rows and self.reward_rows else 0)
        return np.union1d(grid, [self.alpha_star])

    def terms(self, alphas: Floats) -> Floats:
        """Return the sampling, divergence and ensemble-error terms of ε: (3, alphas).

        If one kind of rows is missing, its part is left out and the result is valid only at α*.
        """
        variance = np.zeros(len(alphas))
        for weight, rows in ((alphas, self.reward_rows), (1 - alphas, self.own_rows)):
            if rows:
                variance += weight**2 / rows
        sampling = self._capacity * np.sqrt(variance)
        divergence = (1 - alphas) * self.divergence
        return np.array([sampling, divergence, 2 * alphas * self.ensemble_error])
