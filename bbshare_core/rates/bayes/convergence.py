"""Simulate how the gaps between Shapley values approach their limit as the rows grow."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.forecast import WORK_LIMIT, Forecast, valuation_work
from bbshare_core.rates.bayes.limiting_game import gaps, has_limit, limiting_gaps
from bbshare_core.rates.bayes.planning_game import planning_values
from bbshare_core.rates.bayes.valuation import value_samples

_COUNTS = (10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000)
_REPEATS = (30, 20, 10, 5, 3)


@dataclass(frozen=True, eq=False)
class Convergence:
    """The simulated gaps at each number of rows, and where they are expected to be."""

    counts: Ints  # (steps,): the rows of each party
    gaps: Floats  # (repeats, steps, parties): Shapley values minus their mean, in nats
    reference: Floats  # (steps, parties): the limit if there is one, else the expected gaps
    has_limit: bool

    @property
    def band(self) -> Floats:
        """The 10th, 50th and 90th percentiles over the repeats: (3, steps, parties)."""
        return np.percentile(self.gaps, [10, 50, 90], axis=0)


def simulate_convergence(forecast: Forecast, seed: int = 0) -> Convergence:
    """Simulate equal numbers of rows from every party. Large games get fewer repeats and rows."""
    counts, repeats = _affordable(forecast)
    rng, fisher = np.random.default_rng(seed), forecast.fisher
    ones = np.ones(len(fisher))
    values = np.empty((repeats, len(counts), len(fisher)))
    for repeat in range(repeats):
        streams = forecast.draw(counts[-1], rng)
        for step, count in enumerate(counts):
            samples = [stream.first(count) for stream in streams]
            values[repeat, step] = value_samples(samples, forecast.prior).shapley
    if regular := has_limit(fisher):
        reference = np.tile(limiting_gaps(fisher, ones), (len(counts), 1))
    else:
        expected = [planning_values(fisher, forecast.prior, count * ones) for count in counts]
        reference = gaps(np.array(expected))
    return Convergence(np.array(counts), gaps(values), reference, regular)


def _affordable(forecast: Forecast) -> tuple[list[int], int]:
    """Return the row counts and repeats that fit within `WORK_LIMIT`, preferring more counts."""
    parties, k = len(forecast.samples), len(forecast.theta)
    usable = [count for count in _COUNTS if count > k + 1]
    for least in _REPEATS[2:]:
        for counts in [usable[:length] for length in range(len(usable), 2, -1)] + [usable[:7:3]]:
            work = sum(valuation_work(forecast.model, parties, k, parties * m) for m in counts)
            if least * work <= WORK_LIMIT:
                return counts, next(count for count in _REPEATS if count * work <= WORK_LIMIT)
    raise InputError(
        "convergence",
        f"repeating this model for every group of {parties} parties would take too long.",
        "Try it with fewer parties or features; the plan does not depend on it.",
    )
