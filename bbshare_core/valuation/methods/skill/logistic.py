"""Bayesian logistic regression, averaged over several priors by their evidence.

The posterior is Laplace's approximation. The fit without one label is one Newton step away.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.votes import sigmoid, softmax


@dataclass(frozen=True, eq=False)
class Normal:
    """A normal distribution of the coefficients."""

    mean: Floats
    covariance: Floats

    def log_odds(self, design: Floats) -> tuple[Floats, Floats]:
        """Return the mean and the variance of the log-odds of each row of `design`."""
        return design @ self.mean, np.einsum("cf,cf->c", design @ self.covariance, design)


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """The posterior under each prior, and the chances of the fitted cases without their labels."""

    posteriors: tuple[Normal, ...]
    weights: Floats  # (priors,): how probable each prior is, given the labels
    held_out: Floats  # (labels,)
    # The same, but with the base rate of all labels. Leaving out a rare label lowers the base rate,
    # so in `held_out` its case ranks lower than it should among the others.
    comparable: Floats

    def predict(self, design: Floats) -> Floats:
        """Return the chance of the outcome for each row of `design`."""
        chances: Floats = self.weights @ [mean_chance(*p.log_odds(design)) for p in self.posteriors]
        return chances

    def log_odds(self, design: Floats) -> tuple[Floats, Floats]:
        """Return the mean and the variance of the log-odds of each row, over all the priors."""
        means, variances = np.array([p.log_odds(design) for p in self.posteriors]).swapaxes(0, 1)
        mean = self.weights @ means
        return mean, self.weights @ (variances + (means - mean) ** 2)

    def doubt(self, design: Floats, slopes: Floats) -> Floats:
        """Return the posterior covariance of the sums `slopes` (sums, rows) @ chances."""
        covariance, centre = np.zeros((len(slopes), len(slopes))), self.predict(design)
        for weight, posterior in zip(self.weights, self.posteriors, strict=True):
            chances = mean_chance(*posterior.log_odds(design))
            gradients, shift = (
                slopes * chances * (1 - chances) @ design,
                slopes @ (chances - centre),
            )
            within = gradients @ posterior.covariance @ gradients.T
            covariance += weight * (within + np.outer(shift, shift))
        return covariance


def fit_logistic(
    design: Floats, outcome: Floats, priors: Sequence[Normal], positive: Sequence[int] = ()
) -> LogisticFit:
    """Fit `outcome` (labels,) on `design`, whose first column is the intercept.

    The coefficients at `positive` cannot be negative.
    """
    posteriors, evidences, held_out, comparable = [], [], [], []
    mode = priors[0].mean
    for prior in priors:
        posterior, evidence = _laplace(design, outcome, prior, mode)
        mode, fitted = posterior.mean, sigmoid(design @ posterior.mean)
        posterior = _truncated(posterior, positive)
        mean, variance = posterior.log_odds(design)
        # Take out the normal factor that stands for each label in the approximation.
        curvature = fitted * (1 - fitted)
        widening = 1 / np.maximum(1 - curvature * variance, 1e-6)
        variance = variance * widening
        pull = outcome - fitted - curvature * (mean - design @ mode)
        held_out.append(mean_chance(mean - variance * pull, variance))
        of_base_rate = widening / (curvature.sum() + 1 / prior.covariance[0, 0])
        comparable.append(mean_chance(mean - (variance - of_base_rate) * pull, variance))
        posteriors.append(posterior)
        evidences.append(evidence)
    chances = np.array(held_out).T
    without_each = evidences - np.log(
        np.where(outcome[:, None] == 1, chances, 1 - chances) + 1e-300
    )
    averaged = (softmax(without_each).T * np.array([held_out, comparable])).sum(axis=1)
    return LogisticFit(tuple(posteriors), softmax(np.array(evidences)), *averaged)


def _laplace(design: Floats, outcome: Floats, prior: Normal, start: Floats) -> tuple[Normal, float]:
    """Return the posterior and the log evidence, by Newton's method."""
    precision = np.linalg.inv(prior.covariance)

    def loss(coefficients: Floats) -> float:
        log_odds, shift = design @ coefficients, coefficients - prior.mean
        misfit = np.logaddexp(0, log_odds).sum() - outcome @ log_odds
        return float(misfit + shift @ precision @ shift / 2)

    mode = start
    for _ in range(50):
        fitted = sigmoid(design @ mode)
        weighted = design * np.sqrt(fitted * (1 - fitted))[:, None]
        hessian = weighted.T @ weighted + precision
        gradient = (fitted - outcome) @ design + precision @ (mode - prior.mean)
        step = np.linalg.solve(hessian, gradient)
        before = loss(mode)
        while loss(mode - step) > before + 1e-6:
            step /= 2
        mode = mode - step
        if np.abs(step).max() < 1e-6:
            break
    volume = np.linalg.slogdet(hessian)[1] - np.linalg.slogdet(precision)[1]
    return Normal(mode, np.linalg.inv(hessian)), -loss(mode) - float(volume) / 2


def _truncated(normal: Normal, positive: Sequence[int]) -> Normal:
    """Cut off the negative values of each coefficient in turn, keeping the first two moments."""
    from scipy.special import erfcx

    mean, covariance = normal.mean, normal.covariance
    for at in positive:
        spread = np.sqrt(covariance[at, at])
        score, direction = mean[at] / spread, covariance[at] / spread
        lift = np.sqrt(2 / np.pi) / erfcx(-score / np.sqrt(2))
        mean = mean + lift * direction
        covariance = covariance - lift * (lift + score) * np.outer(direction, direction)
    return Normal(mean, covariance)


def mean_chance(mean: Floats, variance: Floats) -> Floats:
    """Return the mean chance under normal log-odds, by MacKay's approximation."""
    return sigmoid(mean / np.sqrt(1 + np.pi * variance / 8))
