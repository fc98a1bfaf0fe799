"""The spread of Shapley values that 50 online rounds leave, for two alike parties and one other.

Their Fisher information is diag(10, 0.1) twice and diag(0.1, 10) once. Run with
`python -m benchmarks.rates_fairness`.
"""

from dataclasses import replace

import numpy as np

from bbshare_core.rates.bayes.forecast import Forecast
from bbshare_core.rates.bayes.normal import standard_prior
from bbshare_core.rates.bayes.online import RULES, Rule, Schedule, run_online
from bbshare_core.rates.bayes.samples import Estimator, Model, Sample

FISHER = np.array([np.diag([10, 0.1]), np.diag([10, 0.1]), np.diag([0.1, 10])])
THETA = np.array([1.0, -0.5])
SEEDS = 20


def example(model: Model, *, declared: bool) -> Forecast:
    """Rows whose second moments are exactly those that give `FISHER`."""
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(2_000, 3))
    white = np.linalg.qr(draws - draws.mean(axis=0))[0] * np.sqrt(len(draws))
    samples = []
    for party, fisher in enumerate(FISHER):
        noise = np.diag(1 / np.diag(fisher)) if model == "mean" else np.eye(1)
        x = white[:, :2] @ np.sqrt(noise if model == "mean" else fisher)
        sample = Sample(f"Party {party + 1}", model, x, x @ THETA + white[:, 2])
        samples.append(replace(sample, declared_noise=noise) if declared else sample)
    return Forecast(tuple(samples), standard_prior(2), THETA)


def mean_spreads(forecast: Forecast, estimator: Estimator) -> dict[Rule, float]:
    runs = [run_online(forecast, Schedule(), estimator, seed) for seed in range(SEEDS)]
    return {rule: float(np.mean([r.courses[rule].final_spread for r in runs])) for rule in RULES}


def main() -> None:
    print(f"Final spread in nats, mean of {SEEDS} seeds: {', '.join(RULES.values())}")
    settings: tuple[tuple[Model, bool, Estimator], ...] = (
        ("linear", False, "model"),
        ("linear", True, "scores"),
        ("mean", False, "model"),
        ("mean", True, "model"),
    )
    for model, declared, estimator in settings:
        spreads = mean_spreads(example(model, declared=declared), estimator).values()
        setting = f"{model}, noise {'declared' if declared else 'estimated'}, {estimator}"
        print(f"{setting:<32}", *(f"{spread:.3f}" for spread in spreads))


if __name__ == "__main__":
    main()
