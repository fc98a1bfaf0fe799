"""One party's rows, and what each model makes of them.

mean      x ~ N(θ, C)                 J = m C⁻¹      h = C⁻¹ Σ x
linear    y ~ N(x'θ, s)               J = X'X / s    h = X'y / s
logistic  P(y = 1) = sigmoid(x'θ)     no closed form: see `logistic`
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.matrices import is_singular
from bbshare_core.valuation.votes import sigmoid

Model = Literal["mean", "linear", "logistic"]
Estimator = Literal["model", "scores"]

MODELS: dict[Model, str] = {
    "mean": "Gaussian mean",
    "linear": "Linear regression",
    "logistic": "Logistic regression",
}


@dataclass(frozen=True, eq=False)
class PartySample:
    """One party's rows under one model."""

    party: str
    model: Model
    x: Floats  # (rows, k): the features, or for a mean the measurements
    y: Floats  # (rows,): the targets, which a mean does not use
    declared_noise: Floats | None = None  # (k, k) for a mean, (1, 1) for linear regression

    def __len__(self) -> int:
        return len(self.x)

    def first(self, rows: int) -> "PartySample":
        """Return the sample of only the first `rows` rows."""
        return replace(self, x=self.x[:rows], y=self.y[:rows])

    @cached_property
    def noise(self) -> Floats:
        """The noise covariance as declared, or else from the residuals of the party's own fit."""
        if self.declared_noise is not None:
            return self.declared_noise
        return _measurement_noise(self) if self.model == "mean" else _residual_noise(self)

    @cached_property
    def evidence(self) -> tuple[Floats, Floats]:
        """The sufficient statistics J (k, k) and h (k,) of a mean or a linear regression."""
        inverse = np.asarray(np.linalg.inv(self.noise), dtype=np.float64)
        if self.model == "mean":
            return len(self) * inverse, inverse @ self.x.sum(axis=0)
        return self.x.T @ self.x * inverse, self.x.T @ self.y * inverse[0]


def fisher_information(
    sample: PartySample, theta: Floats, estimator: Estimator = "model"
) -> Floats:
    """Return the information (k, k) in one row at `theta`.

    The `estimator` "model" gives the model's own, and "scores" the mean outer product of the
    scores.
    """
    rows = max(len(sample), 1)
    if estimator == "scores":
        scores = _scores(sample, theta)
        return scores.T @ scores / rows
    if sample.model == "logistic":
        chance = sigmoid(sample.x @ theta)
        weighted: Floats = (sample.x.T * (chance * (1 - chance))) @ sample.x
        return weighted / rows
    return sample.evidence[0] / rows


def _scores(sample: PartySample, theta: Floats) -> Floats:
    """Return the gradient (rows, k) of each row's log-likelihood."""
    if sample.model == "mean":
        return np.asarray((sample.x - theta) @ np.linalg.inv(sample.noise), dtype=np.float64)
    fitted = sample.x @ theta
    if sample.model == "linear":
        slopes = (sample.y - fitted) / sample.noise[0]
    else:
        slopes = sample.y - sigmoid(fitted)
    scores: Floats = sample.x * slopes[:, None]
    return scores


def _measurement_noise(sample: PartySample) -> Floats:
    _check_rows(sample, sample.x.shape[1] + 1)
    covariance = np.atleast_2d(np.cov(sample.x - sample.x[0], rowvar=False))
    if is_singular(covariance):
        raise InputError(
            f"party '{sample.party}'",
            "one of its measurements is constant or follows from the others, which would make it "
            "infinitely precise.",
            "Leave that column out, or declare the party's noise.",
        )
    return covariance


def _residual_noise(sample: PartySample) -> Floats:
    scale = np.linalg.norm(sample.x, axis=0)
    x = sample.x / np.where(scale > 0, scale, 1)
    slopes, _, rank, _ = np.linalg.lstsq(x, sample.y)
    _check_rows(sample, sample.x.shape[1] + 1 if len(sample) <= rank else 0)
    squares = float(((sample.y - x @ slopes) ** 2).sum())
    if squares <= 1e-24 * float(sample.y @ sample.y):
        raise InputError(
            f"party '{sample.party}'",
            "its features give its target exactly, which would make it infinitely precise.",
            "Leave out any feature that is made from the target, or declare the party's noise.",
        )
    return np.array([[squares / (len(sample) - rank)]])


def _check_rows(sample: PartySample, least: int) -> None:
    if len(sample) < least:
        raise InputError(
            f"party '{sample.party}'",
            f"it has too few rows ({len(sample)}) to estimate its noise.",
            f"Give it {least} rows or more, choose fewer features, or declare its noise.",
        )
