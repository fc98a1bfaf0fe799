"""How long a data-rates plan takes, from rows in memory. The target is 1 s at 8 parties × 10.

Run with `python -m benchmarks.rates_plan`.
"""

import statistics
import sys
import time

import numpy as np

from bbshare_core.rates.bayes.plan import make_plan
from bbshare_core.rates.bayes.samples import MODELS, Model
from bbshare_core.rates.generator import generate
from bbshare_core.rates.setup import DataGenerator, GeneratedParty

TARGET_SECONDS = 1.0
ROWS = 500  # per party
REPEATS = 5


def random_generator(model: Model, parties: int, parameters: int, seed: int = 0) -> DataGenerator:
    rng = np.random.default_rng(seed)
    members = [
        GeneratedParty(
            name=f"Party {number}",
            rows=ROWS,
            noise=rng.uniform(0.5, 2),
            design=tuple(rng.uniform(0.3, 2, parameters)),
        )
        for number in range(1, parties + 1)
    ]
    names = tuple(f"x{number}" for number in range(parameters))
    return DataGenerator(model=model, parameters=names, parties=tuple(members), seed=seed)


def seconds(model: Model, parties: int, parameters: int, *, chosen: bool) -> float:
    """Return the median time over new studies, so that no estimate is cached."""
    times = []
    for seed in range(REPEATS):
        study = generate(random_generator(model, parties, parameters, seed))
        shares = dict(zip(study.parties, np.linspace(1, 1.3, parties).tolist(), strict=True))
        start = time.perf_counter()
        plan = make_plan(study.standing, *((shares, 10**7) if chosen else (None, None)))
        times.append(time.perf_counter() - start)
        if np.abs(plan.shares_after - plan.targets).max() > 1e-3:
            raise RuntimeError("the plan misses its targets")
    return statistics.median(times)


def main() -> None:
    print(f"{'model':<20} parties  parameters  equal, fewest rows  chosen, set total")
    slowest = 0.0
    for parties, parameters in ((8, 10), (12, 10), (12, 20)):
        for model, title in MODELS.items():
            equal, chosen = (seconds(model, parties, parameters, chosen=c) for c in (False, True))
            print(
                f"{title:<20} {parties:>7}  {parameters:>10}  {equal:>16.3f} s  {chosen:>15.3f} s"
            )
            if parties == 8:
                slowest = max(slowest, equal, chosen)
    print(f"slowest at 8 parties and 10 parameters: {slowest:.3f} s (target {TARGET_SECONDS} s)")
    sys.exit(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    main()
