"""Simulated future rows, and the limit on how much one simulation may cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.samples import Model, PartySample, fisher_information
from bbshare_core.rates.bayes.valuation import joint_posterior
from bbshare_core.valuation.votes import sigmoid

# Work is estimated from sizes, in rough nanoseconds, so results do not depend on the machine.
WORK_LIMIT = 5e9


@dataclass(frozen=True, eq=False)
class Forecast:
    """A source of future rows with today's features and noise, and targets that follow θ."""

    samples: tuple[PartySample, ...]
    prior: Normal
    theta: Floats

    @property
    def model(self) -> Model:
        return self.samples[0].model

    @property
    def fisher(self) -> Floats:
        """The true information (parties, k, k) in one future row."""
        return np.array([fisher_information(sample, self.theta) for sample in self.samples])

    def draw(self, rows: int, rng: np.random.Generator) -> list[PartySample]:
        """Return `rows` new rows per party. Noise that was not declared is estimated from them."""
        drawn = []
        for sample in self.samples:
            features = sample.x[rng.integers(len(sample), size=rows)]
            noise = np.ones((1, 1)) if sample.model == "logistic" else sample.noise
            x, y = observe(sample.model, features, noise, self.theta, rng)
            drawn.append(replace(sample, x=x, y=y))
        return drawn


def forecast_from(samples: Sequence[PartySample], prior: Normal) -> Forecast:
    """Return the forecast whose true θ is the estimate from all of today's rows."""
    return Forecast(tuple(samples), prior, joint_posterior(samples, prior).mean)


def observe(
    model: Model, x: Floats, noise: Floats, theta: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw the x and y of rows with the features `x` (rows, k). A mean uses only their shape."""
    if model == "mean":
        return theta + rng.normal(size=x.shape) @ np.linalg.cholesky(noise).T, np.zeros(len(x))
    if model == "linear":
        return x, x @ theta + np.sqrt(noise[0]) * rng.normal(size=len(x))
    return x, (rng.random(len(x)) < sigmoid(x @ theta)).astype(np.float64)


def game_work(parties: int, parameters: int) -> float:
    """Estimate the work of factorising one matrix per coalition."""
    return 2.0**parties * 30 * (parameters**2 + 10) + 50_000


def valuation_work(model: Model, parties: int, parameters: int, rows: float) -> float:
    """Estimate the work of `value_samples` on `rows` rows in all."""
    games = 5 * game_work(parties, parameters)
    if model == "logistic":
        return 5 * games + rows * (2.0**parties * (60 + parameters**2 / 4) + 30 * parameters**2)
    return games + rows * (50 + 3 * parameters**2)
