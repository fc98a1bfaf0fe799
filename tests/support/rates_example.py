"""A data-rates example with known Fisher information: two alike parties and one other."""

from dataclasses import replace

import numpy as np

from bbshare_core.rates.bayes.forecast import Forecast
from bbshare_core.rates.bayes.normal import standard_prior
from bbshare_core.rates.bayes.online import RULES, Rule, Schedule, run_online
from bbshare_core.rates.bayes.samples import Estimator, Model, PartySample

FISHER = np.array([np.diag([10, 0.1]), np.diag([10, 0.1]), np.diag([0.1, 10])])
THETA = np.array([1.0, -0.5])
SEEDS = 20


def example(model: Model, *, declared: bool) -> Forecast:
    """Return a forecast from rows whose second moments are exactly those that give `FISHER`."""
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(2_000, 3))
    white = np.linalg.qr(draws - draws.mean(axis=0))[0] * np.sqrt(len(draws))
    samples = []
    for party, fisher in enumerate(FISHER):
        noise = np.diag(1 / np.diag(fisher)) if model == "mean" else np.eye(1)
        x = white[:, :2] @ np.sqrt(noise if model == "mean" else fisher)
        sample = PartySample(f"Party {party + 1}", model, x, x @ THETA + white[:, 2])
        samples.append(replace(sample, declared_noise=noise) if declared else sample)
    return Forecast(tuple(samples), standard_prior(2), THETA)


def mean_spreads(forecast: Forecast, estimator: Estimator) -> dict[Rule, float]:
    """Return each rule's final spread of Shapley values, averaged over `SEEDS` runs."""
    runs = [run_online(forecast, Schedule(), estimator, seed) for seed in range(SEEDS)]
    return {rule: float(np.mean([r.histories[rule].final_spread for r in runs])) for rule in RULES}
